// Package form holds a model as transformers would store it: the value that flows along a morph's edges.
package form

import (
	"context"
	"sync"

	"tensormorph/internal/adapter"
	"tensormorph/internal/align"
	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tokens"
)

// Model does not change once it is made, and neither do the maps and lists of its Contents.
type Model struct {
	Contents
	graph func() *model.Graph
	memo  sync.Map
}

// Contents is all that a Model is made of.
type Contents struct {
	Label string
	// Tensors have unique names.
	Tensors []Tensor
	// Config is config.json, and nil if there is none.
	Config map[string]any
	// Family is nil unless a plugin reads its names.
	Family *model.Family
	// Metadata holds the ties that the file records.
	Metadata map[string]string
	// Files are those that go beside the weights, by their paths: the tokenizer's, the generation config, the chat
	// template. A config.json among them only says how Config is spelt.
	Files map[string]File
	// Tokenizer goes with Files, and is nil if there is none.
	Tokenizer Tokenizer
	// IsAdapter says that it is written as a PEFT adapter, with adapter_config.json among its Files.
	IsAdapter bool
	// Foreign says that its names and config are our reconstruction, or absent, so another operand's are better.
	Foreign bool
	// Caveat is what the user should be told if a result has this model's names and config. It may be nil.
	Caveat error
}

// Tokenizer knows a model's tokens.
type Tokenizer interface {
	// RemoteBytes is what Fetch would download. Vocabulary fails until it is 0.
	RemoteBytes() int64
	Fetch(ctx context.Context) error
	Vocabulary(ctx context.Context) (*tokens.Vocabulary, error)
}

// Tensor is an entry with the type that it would be written in.
type Tensor struct {
	model.Entry
	// WrittenAs is a plain type. The values may be finer, since they are rounded only once, at the end.
	WrittenAs tensor.DType
	// Origins are the recipe's inputs that the values come from, in this tensor's coordinates.
	Origins []Origin
	// Steps say what each node has done to it, in the order that they work.
	Steps []api.MorphStep
}

// Origin is what one input has in a tensor's place.
type Origin struct {
	Input string
	// Name is that of the input's own tensor.
	Name   string
	Values tensor.Tensor
}

// File gives a small file's content, which it may have to download or compute, or nil if there is none after all.
type File func(ctx context.Context) ([]byte, error)

// New reads nothing.
func New(contents Contents) *Model {
	return &Model{Contents: contents, graph: sync.OnceValue(contents.buildGraph)}
}

func (c Contents) buildGraph() *model.Graph {
	entries := make([]model.Entry, len(c.Tensors))
	for i, t := range c.Tensors {
		entries[i] = t.Entry
	}
	return adapter.Build(model.Inventory{Name: c.Label, Entries: entries, Config: c.Config, Metadata: c.Metadata, Family: c.Family})
}

// Graph is built when it is first wanted.
func (m *Model) Graph() *model.Graph { return m.graph() }

// Side is the model as one side of an alignment.
func (m *Model) Side() align.Side {
	return align.Side{Label: m.Label, Graph: m.Graph(), Format: "safetensors", Config: m.Config, Metadata: m.Metadata}
}

// ByName indexes the tensors.
func (c Contents) ByName() map[string]Tensor {
	named := make(map[string]Tensor, len(c.Tensors))
	for _, t := range c.Tensors {
		named[t.Name] = t
	}
	return named
}

// Memo keeps what others have worked out about the model, for as long as it lives.
func (m *Model) Memo() *sync.Map { return &m.memo }
