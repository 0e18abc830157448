package ops

import "tensormorph/internal/tensor"

func init() {
	register(Operation{
		ID: "set", Title: "Set values", Group: Editing, Least: 1, Most: 1,
		Summary: "Gives one number to every value in the scope.",
		Params:  []Param{{Name: "value", Summary: "The new value.", Required: true, Slider: [2]float64{-1, 1}}},
		Tensor: func(c Call) (tensor.Tensor, error) {
			value := float32(c.Params.Number("value"))
			return c.elementwise("value, in place of x", func(dst []float32, _ *run) {
				for i := range dst {
					dst[i] = value
				}
			}), nil
		},
	})
}
