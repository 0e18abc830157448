// Package adapter turns a checkpoint's names, shapes and config into a Semantic Model Graph.
package adapter

import (
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// Build returns the graph of any inventory. It reads no values.
func Build(inventory model.Inventory) *model.Graph {
	builder := model.NewBuilder(inventory.Name, len(inventory.Entries))
	for _, entry := range inventory.Entries {
		words := splitName(nil, entry.Name)
		for len(words) > 1 && wrappers[words[0].text] {
			words = words[1:]
		}
		values := &model.Values{
			Tensor: entry.Tensor,
			Layout: tensor.LayoutOf(entry.Tensor.Shape()),
			Buffer: buffers[words[len(words)-1].text],
		}
		builder.Add(entry.Name, model.Placement{Levels: appendGuessed(nil, entry.Name, words), Values: values})
	}
	return builder.Finish(model.Architecture{Type: "unknown", Family: "generic"}, nil, nil)
}
