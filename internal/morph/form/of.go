package form

import (
	"maps"

	"tensormorph/internal/checkpoint"
)

// Of gives an open checkpoint as transformers would store it, with notices for the user. It reads nothing.
func Of(name string, c *checkpoint.Checkpoint) (*Model, []error, error) {
	contents := Contents{Label: name, Config: maps.Clone(c.Config), Metadata: c.Metadata, Files: map[string]File{}}
	delete(contents.Config, "adapter")
	if c.Tokenizer != nil {
		contents.Tokenizer = c.Tokenizer
	}
	for _, entry := range c.Entries() {
		contents.Tensors = append(contents.Tensors,
			Tensor{Entry: entry, WrittenAs: entry.Tensor.DType(), Origins: []Origin{{Input: name, Values: entry.Tensor}}})
	}
	return New(contents), nil, nil
}
