package ops

import (
	"tensormorph/internal/morph/form"
	"tensormorph/internal/morph/stacking"
)

func init() {
	register(Operation{
		ID: "stack", Title: "Stack layers", Group: Structure, Least: 1,
		Summary: "Puts ranges of layers one after another. What comes before the layers is the first operand's, " +
			"and what follows them the last's.",
		Params: []Param{{
			Name: "module", Kind: Text,
			Summary: "Which layers, in a model that has several lists of them: encoder, decoder, text, vision.",
		}},
		Model: stackLayers,
	})
}

func stackLayers(call ModelCall) (*form.Model, error) {
	pieces := make([]stacking.Slice, len(call.Operands))
	for i, operand := range call.Node.Of {
		pieces[i] = stacking.Slice{Operand: operand, Model: call.Operands[i]}
	}
	return stacking.Stack(pieces, call.Params.Text("module"), call.Notify)
}
