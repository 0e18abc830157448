package adapter

import (
	"testing"

	"tensormorph/internal/grid"
	"tensormorph/internal/model"
)

func TestTheAddressGridNumbersEveryRole(t *testing.T) {
	isNumbered := func(c grid.Coordinate) bool { return c.Number != grid.None && c.Number < grid.FirstHashed }
	for word := range roles {
		atRoot, inBlock := grid.At("/"+word), grid.At("/layer/0/attn/"+word)
		isStack := atRoot.Stack.Word == word
		if !isStack && !isNumbered(atRoot.Block) && !isNumbered(inBlock.Role) && !isNumbered(inBlock.Tensor) {
			t.Errorf("%s has no number in internal/grid", word)
		}
	}
}

func TestTheAddressGridHasALayersBlocksInTheOrderOfTheTree(t *testing.T) {
	forEachFixture(t, func(t *testing.T, _ string, f *fixture) {
		f.build().Root.Walk(func(node *model.Node) bool {
			if node.Kind != model.KindLayer {
				return true
			}
			var last int64
			for _, child := range node.Children {
				place := grid.Of(child)
				expect(t, "the layer of "+child.Address, place.Layer.Number, node.Number)
				if block := place.Block.Number; block < last {
					t.Errorf("%s is in block %d, after block %d", child.Address, block, last)
				} else if block < grid.FirstHashed {
					last = block
				}
			}
			return false
		})
	})
}
