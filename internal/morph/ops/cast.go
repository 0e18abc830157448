package ops

import (
	"tensormorph/internal/compute/vector"
	"tensormorph/internal/tensor"
)

var castTypes = map[string]tensor.DType{"bfloat16": tensor.BF16, "float16": tensor.F16, "float32": tensor.F32}

func init() {
	register(Operation{
		ID: "cast", Title: "Cast", Group: Editing, Least: 1, Most: 1, Casts: true,
		Summary: "Rounds to the nearest value of a type, ties to even. A tensor that is cast whole is written in that type.",
		Params: []Param{
			{Name: "dtype", Summary: "The type.", Kind: Text, Required: true, Choices: []string{"bfloat16", "float16", "float32"}},
		},
		Tensor: func(c Call) (tensor.Tensor, error) {
			dtype := castTypes[c.Params.Text("dtype")]
			round := func(values []float32) { vector.Round(dtype, values) }
			return tensor.Seal(c.Operands[0].Values, tensor.Sealing{DType: dtype, Round: round}), nil
		},
	})
}
