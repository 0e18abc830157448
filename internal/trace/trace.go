// Package trace makes a step of a running model into a graph in the address space of its weights.
package trace

import (
	"context"
	"slices"

	"tensormorph/internal/adapter"
	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// RuntimeProbe is a source of runtime data, which may still be gaining steps. Its methods may be called from many
// goroutines. A tmrun.File is one, whether a probe wrote the file or streamed it.
type RuntimeProbe interface {
	// Name says which run this is, in words fit for an error message.
	Name() string
	Head() *tmrun.Head
	// Refresh takes in the steps that were added since the last call.
	Refresh(ctx context.Context) error
	// Steps lists the numbers of the whole steps, rising.
	Steps() []int64
	// Step gives one step's records and bytes. Its error says why there is no such step.
	Step(ctx context.Context, number int64) (*tmrun.Recorded, error)
	// Tokens gives those of a step, or nil, more cheaply than Step does.
	Tokens(ctx context.Context, number int64) (*tmrun.Tokens, error)
	// Done is nil unless the run has ended in order.
	Done() *tmrun.Done
	Findings() []format.Finding
}

// Placer knows where the modules of one model lie. It serves all the steps of a run, from many goroutines.
type Placer struct {
	Head    *tmrun.Head
	outline *adapter.Outline
	classes map[string]string
}

// NewPlacer reads a model's outline from the HEAD of its run. The adapters are asked about it as about a checkpoint.
func NewPlacer(head *tmrun.Head, adapters ...adapter.ModelAdapter) *Placer {
	p := &Placer{Head: head, classes: map[string]string{}}
	modules := make([]string, len(head.Modules))
	for i, module := range head.Modules {
		modules[i], p.classes[module.Name] = module.Name, module.Class
	}
	parameters, seen := model.Inventory{Config: head.Config}, map[string]bool{}
	for _, parameter := range head.Parameters {
		if !seen[parameter.Name] {
			absent := tensor.NewUnreadable(parameter.DType, parameter.Shape, 0, errNoWeights)
			parameters.Entries = append(parameters.Entries, model.Entry{Name: parameter.Name, Tensor: absent})
		}
		seen[parameter.Name] = true
	}
	// A placer outlives the request that it is made for, and an adapter has a deadline of its own.
	parameters.Family = adapter.Claim(context.Background(), parameters, adapters)
	p.outline = adapter.NewOutline(parameters, modules)
	return p
}

var errNoWeights = fault.New("", "a trace does not hold the weights").WithCure("open MODEL+FILE.tmrun")

// Parameters is the graph of the weights that ran. They have names and shapes, and no values.
func (p *Placer) Parameters() *model.Graph { return p.outline.Graph() }

// AddressOf is that of the group in which a module's captures lie, whether or not a step has any.
func (p *Placer) AddressOf(module string) string { return p.outline.AddressOf(module) }

// Graph places a few captures, quickly. Its tensors are all tensor.Summarised, with the figures of the records.
func (p *Placer) Graph(step int64, captures []tmrun.Capture) *model.Graph {
	pass := adapter.Pass{Captures: make([]adapter.Captured, len(captures))}
	for i := range captures {
		c := &captures[i]
		summarised := tensor.NewSummarised(NameOf(c), c.DType, c.Shape, tensor.Identity{}, tensor.Recorded{Whole: c.Summary()})
		pass.Captures[i] = adapter.Captured{Capture: p.describe(c, step, i), Tensor: summarised}
	}
	return p.outline.Build("", nil, pass)
}

func (p *Placer) describe(c *tmrun.Capture, step int64, order int) model.Capture {
	return model.Capture{
		Module: c.Module, Class: p.classes[c.Module], Kind: string(c.Kind), Part: c.Part, Call: c.Call,
		Order: order, Step: step, Level: c.Level(), Device: c.Device, Strides: slices.Clip(c.Strides),
		View: c.View, Offset: c.Offset,
	}
}

// NameOf is the stored name of a capture in a graph, unless another tensor has taken it.
func NameOf(c *tmrun.Capture) string {
	return adapter.CaptureName(&model.Capture{Module: c.Module, Kind: string(c.Kind), Part: c.Part, Call: c.Call})
}
