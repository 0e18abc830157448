package ops

import (
	"tensormorph/internal/compute/vector"
	"tensormorph/internal/tensor"
)

func init() {
	register(Operation{
		ID: "subtract", Title: "Subtract", Group: Arithmetic, Least: 2, Most: 2,
		Summary: "The first operand minus the second.",
		Tensor: func(c Call) (tensor.Tensor, error) {
			return c.elementwise("x₁ − x₂", func(dst []float32, in *run) {
				vector.Subtract(dst, in.operands[0], in.operands[1])
			}), nil
		},
	})
}
