package flow

import (
	"fmt"
	"path"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
)

// experts adds the first products of the experts that one token was sent to. It is for those that run as one fused
// module, whose inner results no probe sees.
func (b *builder) experts(s stage, choices *Capture) error {
	input := b.beside(choices, "input")
	isExperts := func(output *Capture) bool { return output.Node.Enclosing(model.KindExpert) != nil }
	if input == nil || !hasValues(input.Node) || !hasValues(choices.Node) || slices.ContainsFunc(s.outputs, isExperts) {
		return nil
	}
	x, routed := b.activation(input, "x"), b.activation(choices, "")
	if x.rows.Length != routed.rows.Length {
		return nil
	}
	token := b.request.Token
	if token < 0 || token >= x.rows.Length {
		token = x.rows.Length - 1
	}
	chosen, err := b.ReadRow(choices.Node, routed.Matrix*choices.Node.Layout.Rows+routed.firstRow+token)
	if err != nil {
		return err
	}
	x = x.cut(token, 1, 0, x.cols.Length)
	band := bandOf(s, choices.Node)
	router := b.lastStepOf(band)
	for _, number := range chosen {
		for _, weight := range weightsOfExpert(choices.Node.Parent, int64(number)) {
			role, w := path.Base(path.Dir(weight.Address)), weightOf(weight, weight.StoredInOut())
			if role == "down" || w.rows.Length != x.cols.Length {
				continue
			}
			label := fmt.Sprintf("expert %d %s", int64(number), role)
			product := api.Product{Label: label, Address: weight.Address, Band: band, Group: "the token’s experts", From: router}
			b.add(product, x, w, x.times(w, "H"))
			b.note("The experts are those of the selected token, or else of the last. They ran as one module, " +
				"so their first products are computed here from the captured input.")
		}
	}
	return nil
}

// weightsOfExpert lists the matrices of one expert of a block, whether they are stored apart or in stacks.
func weightsOfExpert(block *model.Node, number int64) (weights []*model.Node) {
	block.Walk(func(node *model.Node) bool {
		if node.Number == model.Unnumbered || node.Kind == model.KindLayer {
			return true
		}
		if node.Number == number {
			node.Walk(func(within *model.Node) bool {
				isWeight := within.Values != nil && path.Base(within.Address) == "weight" && len(within.Tensor.Shape()) == 2
				if isWeight {
					weights = append(weights, within)
				}
				return !isWeight
			})
		}
		return false
	})
	return weights
}
