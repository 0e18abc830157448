package adapter

import (
	"slices"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// Stacks of more experts than this get no parts, so that a few bytes of header cannot ask for a huge tree.
const (
	mostStackedExperts = 4096
	// The largest models have about 100,000.
	mostStackedInModel = 1 << 18
)

// keepHugeStacksWhole denies parts to all of a model's stacks if they hold too many experts between them.
func keepHugeStacksWhole(patterns []*pattern) {
	var experts int64
	for _, p := range patterns {
		if p.rule == nil || !p.rule.stacked {
			continue
		}
		for _, entry := range p.entries {
			if f := p.stack.formOf(p, *entry); f != nil && f.shape[0] <= mostStackedExperts {
				experts += f.shape[0]
			}
		}
	}
	for _, p := range patterns {
		p.keptWhole = experts > mostStackedInModel
	}
}

// share is the rows of a tensor that play one role: `length` of them from `start`, in each round of a division.
type share struct {
	role          *role
	start, length int64
	rounds        int64
	rowAxis       model.Axis
}

// parts splits a fused or stacked tensor into the tensors that a checkpoint without fusing would store,
// at the addresses that those would have.
func (f *form) parts(whole model.Placement, rows division) []*model.Node {
	shares := f.shares(rows)
	if f.shape.Count() == 0 {
		return nil
	}
	if f.rule.role.joined != "" && f.colAxis != noAxis {
		return []*model.Node{f.joinHeads(whole)}
	}
	var parts []*model.Node
	if !f.rule.stacked {
		for _, s := range shares {
			parts = append(parts, f.part(whole, s, model.Unnumbered))
		}
		return parts
	}
	if f.keptWhole || f.shape[0] > mostStackedExperts {
		return nil
	}
	if len(shares) == 0 {
		shares = []share{{role: f.rule.role, length: f.rows(), rounds: 1, rowAxis: whole.Values.Axes[f.rowAxis]}}
	}
	for expert := range f.shape[0] {
		for _, s := range shares {
			parts = append(parts, f.part(whole, s, expert))
		}
	}
	return parts
}

func (f *form) shares(rows division) []share {
	var shares []share
	var start int64
	for _, p := range rows.pieces {
		if r := roles[p.label]; r != nil {
			axis := rows.gathered(p).axis(f.meanings[f.rowAxis])
			shares = append(shares, share{role: r, start: start, length: p.length, rounds: rows.rounds, rowAxis: axis})
		}
		start += p.length
	}
	return shares
}

func (f *form) part(whole model.Placement, s share, expert int64) *model.Node {
	axes := slices.Clone(whole.Values.Axes)
	axes[f.rowAxis] = s.rowAxis
	if f.rule.stacked {
		axes = axes[1:]
	}
	part := newPart(whole, s.role, expert, f.view(whole.Values.Tensor, s, expert), axes)
	part.Share = model.Share{Start: s.start, Length: s.length, Period: f.rows() / s.rounds}
	return part
}

// joinHeads sees a stack of one matrix for each head as the [out, in] matrix from which it was cut.
func (f *form) joinHeads(whole model.Placement) *model.Node {
	step := func(meaning string) tensor.Step {
		axis := slices.Index(f.meanings, meaning)
		return tensor.Step{Count: f.shape[axis], Stride: f.shape[axis+1:].Count()}
	}
	head, out, in := step(axisHead), step(axisOut), step(axisIn)
	shape := tensor.Shape{head.Count * out.Count, in.Count}
	rows := once(piece{length: shape[0], unit: unitHead, unitLength: out.Count})
	axes := []model.Axis{rows.axis(axisOut), {Meaning: axisIn}}
	view := tensor.ViewOrUnreadable(whole.Values.Tensor, shape, 0, head, out, in)
	return newPart(whole, roles[f.rule.role.joined], model.Unnumbered, view, axes)
}

func newPart(whole model.Placement, r *role, expert int64, view tensor.Tensor, axes []model.Axis) *model.Node {
	// The levels end in [experts,] role, leaf.
	levels := slices.Clone(whole.Levels)
	changed := len(levels) - 2
	levels[changed] = r.levelWithin(levels[changed].Block)
	roleLevel := levels[changed]
	if expert != model.Unnumbered {
		changed--
		levels[changed] = numbered(model.KindExpert, expert)
	}
	return &model.Node{
		Kind: model.KindPart, Label: model.PathOf(levels[changed:]),
		Path: model.PathOf(levels), Address: model.AddressOf(levels),
		Block: roleLevel.Block, Role: roleLevel.Role, Number: expert,
		Values: &model.Values{Tensor: view, Layout: tensor.LayoutOf(view.Shape()), Axes: axes},
	}
}

func (f *form) view(base tensor.Tensor, s share, expert int64) tensor.Tensor {
	var (
		shape  tensor.Shape
		steps  []tensor.Step
		offset int64
	)
	for axis, length := range f.shape {
		stride := f.shape[axis+1:].Count()
		switch {
		case axis == 0 && f.rule.stacked:
			offset += expert * stride
		case axis == f.rowAxis:
			offset += s.start * stride
			shape = append(shape, s.rounds*s.length)
			steps = append(steps,
				tensor.Step{Count: s.rounds, Stride: length / s.rounds * stride},
				tensor.Step{Count: s.length, Stride: stride})
		default:
			shape, steps = append(shape, length), append(steps, tensor.Step{Count: length, Stride: stride})
		}
	}
	return tensor.ViewOrUnreadable(base, shape, offset, steps...)
}
