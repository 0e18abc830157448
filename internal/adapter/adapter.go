// Package adapter turns a checkpoint's names, shapes and config into a Semantic Model Graph.
//
// Names are grouped into patterns. Each list of layers is matched against the tables of the families, whose rows
// lead to addresses made of roles. Whatever no table knows, the fallback places by its words.
package adapter

import (
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// Build returns the graph of any inventory. It reads no values.
func Build(inventory model.Inventory) *model.Graph {
	patterns := patternsOf(inventory.Entries)
	s := surveyOf(patterns, inventory.Config)
	builder := model.NewBuilder(inventory.Name, len(inventory.Entries))
	var words []word
	var levels []model.Level
	for _, p := range patterns {
		for _, entry := range p.entries {
			words = splitName(words, entry.Name)
			levels = p.appendLevels(levels[:0], entry.Name, words)
			builder.Add(entry.Name, p.place(*entry, words[len(words)-1], levels))
		}
	}
	graph := builder.Finish(s.architecture(), s.ties(inventory.Metadata, inventory.Entries), s.warnings)
	if graph.Architecture.Layers == 0 {
		graph.Architecture.Layers = countLayers(graph.Root)
	}
	return graph
}

func (p *pattern) place(entry model.Entry, last word, levels []model.Level) model.Placement {
	shape := entry.Tensor.Shape()
	values := &model.Values{Tensor: entry.Tensor, Layout: tensor.LayoutOf(shape)}
	placement := model.Placement{Levels: levels, Values: values}
	own := &levels[len(levels)-1]
	if p.leaf == "" {
		values.Axes, values.Buffer = guessAxes(*own, shape), looksLikeBuffer(last.text, shape)
		return placement
	}
	values.Buffer = p.rule.role.buffer
	if p.rule.role.block == model.BlockNorm && p.tower.gainFromOne && p.tower.claims(p.tower.config) {
		own.Role += " (the gain is 1 + the stored value)"
	}
	if f := p.stack.formOf(p, entry); f != nil {
		f.describe(&placement, p.stack.heads)
	}
	return placement
}

func countLayers(root *model.Node) int64 {
	var layers int64
	root.Walk(func(node *model.Node) bool {
		if node.Kind == model.KindLayer {
			layers++
		}
		return node.Kind != model.KindLayer
	})
	return layers
}
