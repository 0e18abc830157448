package ops

import (
	"tensormorph/internal/compute/vector"
	"tensormorph/internal/tensor"
)

func init() {
	register(Operation{
		ID: "move_delta", Title: "Move a delta", Group: Arithmetic, Base: RequiredBase, Least: 2, Most: 2,
		Summary: "Gives the base the change that tuning made to another. " +
			"The first operand is the tuned model, and the second the model that it was tuned from.",
		Params: []Param{{Name: "factor", Summary: "How much of the change is added.", Default: 1, Slider: [2]float64{-1, 2}}},
		Tensor: func(c Call) (tensor.Tensor, error) {
			factor := float32(c.Params.Number("factor"))
			return c.elementwise("base + factor × (x₁ − x₂)", func(dst []float32, in *run) {
				vector.Subtract(dst, in.operands[0], in.operands[1])
				vector.AddScaled(dst, in.base, dst, factor)
			}), nil
		},
	})
}
