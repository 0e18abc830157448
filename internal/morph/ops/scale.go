package ops

import (
	"tensormorph/internal/compute/vector"
	"tensormorph/internal/tensor"
)

func init() {
	register(Operation{
		ID: "scale", Title: "Scale", Group: Arithmetic, Least: 1, Most: 1,
		Summary: "Multiplies the values by a factor.",
		Params: []Param{
			{Name: "factor", Summary: "What each value is multiplied by.", Required: true, Default: 1, Slider: [2]float64{-2, 2}},
		},
		Tensor: func(c Call) (tensor.Tensor, error) {
			factor := float32(c.Params.Number("factor"))
			return c.elementwise("factor × x", func(dst []float32, in *run) {
				vector.Scale(dst, in.operands[0], factor)
			}), nil
		},
	})
}
