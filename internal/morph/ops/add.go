package ops

import (
	"tensormorph/internal/compute/vector"
	"tensormorph/internal/tensor"
)

func init() {
	register(Operation{
		ID: "add", Title: "Add", Group: Arithmetic, Least: 2,
		Summary: "The sum of the operands, such as a base and some task vectors.",
		Tensor: func(c Call) (tensor.Tensor, error) {
			return c.elementwise("Σ xᵢ", func(dst []float32, in *run) {
				vector.Add(dst, in.operands[0], in.operands[1])
				for _, values := range in.operands[2:] {
					vector.Add(dst, dst, values)
				}
			}), nil
		},
	})
}
