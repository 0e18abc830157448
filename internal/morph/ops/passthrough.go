package ops

import (
	"tensormorph/internal/compute/vector"
	"tensormorph/internal/tensor"
)

func init() {
	register(Operation{
		ID: "passthrough", Title: "Passthrough", Group: Structure, Least: 1, Most: 1, Tensor: passthrough,
		Summary: "One model as it is, or scaled. In a stack it can quieten the layers that are repeated.",
		Params: []Param{
			{Name: "scale", PerOperand: true, Default: 1, Slider: [2]float64{0, 2}, Summary: "Multiplies every value."},
		},
	})
}

func passthrough(c Call) (tensor.Tensor, error) {
	factor := c.Operands[0].Params.Number("scale")
	if factor == 1 {
		return c.Operands[0].Values, nil
	}
	return c.elementwise("scale × x", func(dst []float32, in *run) { vector.Scale(dst, in.operands[0], float32(factor)) }), nil
}
