package ops

import (
	"tensormorph/internal/compute/vector"
	"tensormorph/internal/tensor"
)

const taskVectorID = "task_vector"

func init() {
	register(Operation{
		ID: taskVectorID, Title: "Task vector", Group: Arithmetic, Base: RequiredBase, Least: 1, Most: 1,
		Summary: "What tuning changed: the operand minus the base.",
		Tensor:  func(c Call) (tensor.Tensor, error) { return c.taskVector(), nil },
	})
}

// taskVector is the first operand minus the base, or without a base the operand. Its identity is the same whichever
// operation asks, and with whichever parameters.
func (c Call) taskVector() tensor.Tensor {
	if c.Base == nil {
		return c.Operands[0].Values
	}
	c.Op, c.Params, c.Seed, c.Operands = taskVectorID, nil, 0, []Operand{{Values: c.Operands[0].Values}}
	return c.elementwise("x − base", func(dst []float32, in *run) { vector.Subtract(dst, in.operands[0], in.base) })
}
