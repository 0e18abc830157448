package ops

import "tensormorph/internal/tensor"

func init() {
	register(Operation{
		ID: "replace_nonfinite", Title: "Replace non-finite", Group: Editing, Least: 1, Most: 1,
		Summary: "Puts a number in the place of each NaN and ±Inf.",
		Params:  []Param{{Name: "value", Summary: "What takes their place.", Slider: [2]float64{-1, 1}}},
		Tensor: func(c Call) (tensor.Tensor, error) {
			replacement := float32(c.Params.Number("value"))
			return c.elementwise("x if it is finite, or else value", func(dst []float32, in *run) {
				for i, value := range in.operands[0] {
					if !isFiniteValue(value) {
						value = replacement
					}
					dst[i] = value
				}
			}), nil
		},
	})
}
