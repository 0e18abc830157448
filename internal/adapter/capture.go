package adapter

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// Captured is one tensor of a run.
type Captured struct {
	model.Capture
	Tensor tensor.Tensor
}

// Pass is what one step of a run has captured.
type Pass struct {
	Captures []Captured
	// Tokens is [batch, position] of those that the step was given, or nil.
	Tokens tensor.Shape
}

// Ranks of captures, outside those of any weight.
const (
	rankFirst = rankTower - 1
	rankLast  = 2 * rankOutput
)

const (
	paramGrad  = "param_grad"
	gradSuffix = "_grad"
)

type captureKind struct {
	word       string // in addresses, if it is not the kind itself
	text       string
	rank, turn int
	axes       []string // if the kind alone tells them
}

var (
	byHead   = []string{axisBatch, axisHead, axisToken, axisChannel}
	byKVHead = []string{axisBatch, unitKVHead, axisToken, axisChannel}
	cached   = []string{axisBatch, unitKVHead, axisKey, axisChannel}
	attended = []string{axisBatch, axisHead, "query", axisKey}
	routed   = []string{axisBatch, axisToken, "choice"}

	beforeOutputProjection = roles["sinks"].rank
)

var captureKinds = map[string]captureKind{
	"input":       {text: "input", rank: rankFirst},
	"query":       {text: "queries, with their positions applied", rank: beforeOutputProjection, turn: 1, axes: byHead},
	"key":         {text: "keys, with their positions applied", rank: beforeOutputProjection, turn: 2, axes: byKVHead},
	"value":       {text: "values that attention mixes", rank: beforeOutputProjection, turn: 3, axes: byKVHead},
	"cache_key":   {text: "keys in the KV cache", rank: beforeOutputProjection, turn: 4, axes: cached},
	"cache_value": {text: "values in the KV cache", rank: beforeOutputProjection, turn: 5, axes: cached},
	// The word "mask" is that of the causal mask which some checkpoints store.
	"mask":        {word: "probs_mask", text: "attention mask", rank: beforeOutputProjection, turn: 6, axes: attended},
	"probs":       {text: "attention probabilities", rank: beforeOutputProjection, turn: 7, axes: attended},
	"choices":     {text: "experts that the router chose", rank: roles["router"].rank, turn: 1, axes: routed},
	"gates":       {text: "shares of the chosen experts", rank: roles["router"].rank, turn: 2, axes: routed},
	"output":      {text: "output", rank: rankLast},
	"output_grad": {text: "gradient by the output", rank: rankLast, turn: 1},
	"input_grad":  {text: "gradient by the input", rank: rankLast, turn: 2},
}

// CaptureName is the stored name of a capture, unless another tensor has taken it.
func CaptureName(c *model.Capture) string {
	return strings.TrimPrefix(c.Module+"."+leafOfCapture(c, c.Kind), ".")
}

func leafOfCapture(c *model.Capture, leaf string) string {
	switch {
	case c.Kind == paramGrad:
		leaf = c.Part + gradSuffix
	case c.Part != "":
		leaf += "_" + strings.ReplaceAll(c.Part, ".", "_")
	}
	if c.Call > 0 {
		leaf += "_call" + strconv.Itoa(c.Call)
	}
	return leaf
}

// Build returns the graph of a pass, with weights or without them.
func (o *Outline) Build(label string, weights *model.Inventory, pass Pass) *model.Graph {
	claims := map[string]int{} // on each name
	addCaptures := func(builder *model.Builder) {
		for i := range pass.Captures {
			c := &pass.Captures[i]
			name := CaptureName(&c.Capture)
			for claims[name]++; claims[name] > 1; claims[name]++ {
				name += "~" + strconv.Itoa(claims[name])
			}
			builder.Add(name, o.placeCapture(c, pass.Tokens))
		}
	}
	if weights == nil {
		builder := model.NewBuilder(label, len(pass.Captures))
		addCaptures(builder)
		return builder.Finish(o.graph.Architecture, nil, nil)
	}
	inventory := *weights
	inventory.Name = label
	for _, entry := range inventory.Entries {
		claims[entry.Name] = 1
	}
	return build(inventory, isAdapter(inventory), addCaptures)
}

func (o *Outline) placeCapture(c *Captured, tokens tensor.Shape) model.Placement {
	var placement model.Placement
	if weight, known := o.weights[strings.TrimPrefix(c.Module+"."+c.Part, ".")]; known && c.Kind == paramGrad {
		placement = weight.placeGradient(c)
	} else {
		placement = o.siteOf(c.Module).placeActivation(c, tokens)
	}
	values := placement.Values
	values.Buffer, values.Capture, values.GainFromOne = true, &c.Capture, false
	if recorded := tensor.RecordOf(c.Tensor); recorded != nil {
		placement.Parts = nil // they would have no figures
		if recorded.Tiles != nil {
			values.Layout = layoutOfCapture(c.Tensor.Shape())
		}
	}
	for _, part := range placement.Parts {
		part.Buffer, part.Capture, part.Role = true, &c.Capture, describeCapture(&c.Capture, part.Role)
		if c.Kind != paramGrad {
			part.Layout = layoutOfCapture(part.Tensor.Shape())
		}
	}
	return placement
}

func layoutOfCapture(shape tensor.Shape) tensor.Layout {
	if len(shape) < 2 {
		return tensor.LayoutOf(shape)
	}
	return tensor.StackLayout(shape)
}

// placeGradient puts it after its parameter, with that one's axes and parts.
func (w weightSite) placeGradient(c *Captured) model.Placement {
	levels := slices.Clone(w.levels)
	own := &levels[len(levels)-1]
	owner := own.Role
	suffix := strings.TrimPrefix(leafOfCapture(&c.Capture, c.Kind), c.Part)
	own.Label, own.Path, own.Address, own.Turn = own.Label+suffix, own.Path+suffix, own.Address+suffix, 1
	placement := w.pattern.place(model.Entry{Tensor: c.Tensor}, word{}, levels)
	own.Role = describeCapture(&c.Capture, owner)
	return placement
}

func (s *site) placeActivation(c *Captured, tokens tensor.Shape) model.Placement {
	kind, known := captureKinds[c.Kind]
	if !known {
		kind.rank = rankOther
	}
	var module model.Level
	if len(s.levels) > 0 {
		module = s.levels[len(s.levels)-1]
	}
	level := wordLevel(leafOfCapture(&c.Capture, cmp.Or(kind.word, c.Kind)), hint{block: module.Block, rank: kind.rank})
	level.Turn = kind.turn
	switch {
	case len(s.levels) == 0:
		level.Role = describeCapture(&c.Capture, "model")
	case module.Kind != model.KindModule:
		level.Role = describeCapture(&c.Capture, string(module.Kind))
	default:
		level.Role = describeCapture(&c.Capture, cmp.Or(module.Role, c.Class))
	}
	placement := model.Placement{
		Levels: append(slices.Clip(s.levels), level),
		Values: &model.Values{Tensor: c.Tensor, Layout: layoutOfCapture(c.Tensor.Shape())},
	}
	if kind.axes != nil {
		placement.Values.Axes = s.axesOfKind(kind.axes, c.Tensor.Shape())
	} else {
		s.describeFlow(&placement, c, tokens)
	}
	return placement
}

// describeCapture says in words what a capture is. owner is the role of its module.
func describeCapture(c *model.Capture, owner string) string {
	kind := captureKinds[c.Kind]
	text := cmp.Or(kind.text, c.Kind)
	switch {
	case c.Kind == paramGrad && isLeafWord(c.Part):
		text = "gradient by the " + c.Part
	case c.Kind == paramGrad:
		text = "gradient by the parameter"
	case c.Part != "":
		text += " " + c.Part
	}
	if kind.axes == nil && owner != "" {
		text += " of the " + owner
	}
	if c.Call > 0 {
		text += fmt.Sprintf(" (call %d)", c.Call)
	}
	return text
}
