package form

import (
	"maps"
	"slices"

	"tensormorph/internal/model"
)

const tieKey = "tie_word_embeddings"

// IsHead reports whether a tensor serves one task, so that versions of a model may well differ in having it. In a
// model with layers, that includes a tensor outside them whose role is unknown.
func IsHead(node *model.Node, hasLayers bool) bool {
	if node.Enclosing(model.KindLayer) != nil {
		return false
	}
	isHeadBlock := func(above *model.Node) bool { return above.Block == model.BlockHead }
	return slices.ContainsFunc(append(node.Ancestors(), node), isHeadBlock) || node.Block == "" && hasLayers
}

// Untie makes the contents say that a tensor is no longer the copy of another. It changes no map that they share.
func (c *Contents) Untie(name string) {
	if c.Config != nil {
		c.Config = CloneConfig(c.Config)
		c.Config[tieKey] = false
		TextConfig(c.Config)[tieKey] = false
	}
	c.Metadata = maps.Clone(c.Metadata)
	delete(c.Metadata, name)
}
