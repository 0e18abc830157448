package tql

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"tensormorph/internal/lazy"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// subscript is what stands between two commas: one position, or else a range.
type subscript struct {
	position *int64
	index    lazy.Index
}

func (c *compiler) subscript(s *syntax) subscript {
	if s.value.kind == textKind {
		panic(mistake(s.span, "only model takes a name in brackets").cure("write .tensor(%q)", brief(s.value.text)))
	}
	if s.form != sliceForm {
		position := c.whole(s)
		return subscript{position: &position, index: lazy.At(position)}
	}
	var bounds [3]*int64
	for i, part := range s.parts {
		if part != nil {
			bounds[i] = new(c.whole(part))
		}
	}
	return subscript{index: lazy.Index{Start: bounds[0], Stop: bounds[1], Step: bounds[2]}}
}

// walk is where the subscript begins on an axis of the given length, and how it steps.
func (s subscript) walk(length int64) (first, step int64) {
	start, step := s.index.Start, int64(1)
	if s.position != nil {
		start = s.position
	} else if s.index.Step != nil {
		step = *s.index.Step
	}
	switch {
	case start == nil && step < 0:
		first = length - 1
	case start == nil:
	case *start < 0:
		first = *start + length
	default:
		first = *start
	}
	return max(0, min(first, length-1)), step
}

// sliceOfEach is the same slice of every tensor of a set. It is taken only once the set's conditions have chosen them.
type sliceOfEach struct {
	set *selection
	cut func(from Source, base resolved) resolved
	// brackets is the slice as it is written after the set.
	brackets string
}

// isOfOne reports whether the set, as it was found, stands for one tensor. One that is empty is then a mistake.
func (e *sliceOfEach) isOfOne(found resolved) bool {
	return len(e.set.conditions) == 0 && (found.weight != nil || len(found.nodes) <= 1)
}

func (c *compiler) slice(s *syntax) *selection {
	base, cut := c.selection(s.parts[0]), c.cut(s)
	if base.computed && len(base.conditions) > 0 {
		panic(mistake(s.span, "where gives a set of computed tensors, which cannot be sliced").cure("slice first, and then write where"))
	}
	one := base.sole(s.parts[0])
	sliced := &selection{computed: true, sliced: true, resolve: func(from Source) resolved { return cut(from, one.resolve(from)) }}
	brackets := strings.TrimPrefix(s.String(), s.parts[0].String())
	if !base.computed {
		sliced.each = &sliceOfEach{base, cut, brackets}
	} else if earlier := base.each; earlier != nil {
		both := func(from Source, whole resolved) resolved { return cut(from, earlier.cut(from, whole)) }
		sliced.each = &sliceOfEach{earlier.set, both, earlier.brackets + brackets}
	}
	return sliced
}

// cut compiles what stands in a slice's brackets.
func (c *compiler) cut(s *syntax) func(Source, resolved) resolved {
	var leading, trailing []subscript // on either side of an ellipsis
	side := &leading
	for _, part := range s.parts[1:] {
		switch {
		case part.form != ellipsisForm:
			*side = append(*side, c.subscript(part))
		case side == &trailing:
			panic(mistake(part.span, "a slice takes one ... at most").cure("write : for each other whole axis"))
		default:
			side = &trailing
		}
	}
	return func(from Source, base resolved) resolved {
		whole := base.nodes[0].Tensor
		skipped := make([]subscript, max(0, len(whole.Shape())-len(leading)-len(trailing)))
		subscripts := slices.Concat(leading, skipped, trailing)
		indices := make([]lazy.Index, len(subscripts))
		for i, one := range subscripts {
			indices[i] = one.index
		}
		result, err := lazy.Slice(whole, indices...)
		node := computedNode(from.Graph, s, must(Span{s.parts[0].span.To, s.span.To}, result, err))
		describeSlice(node.Values, base.nodes[0].Values, subscripts)
		return base.rearranged(node, func(index []int64) []int64 { return unslice(index, subscripts, whole.Shape()) })
	}
}

// sliceEach replaces the tensors of a set by the slices of those that meet its conditions.
func (r *run) sliceEach(tensors []row) (sliced []row, err error) {
	each := r.plan.source.each
	if tensors, err = r.where(tensors, connect(false, each.set.conditions)); err != nil {
		return nil, err
	}
	r.places = map[*model.Node]resolved{}
	for _, one := range tensors {
		if !r.canRead(one.node) {
			continue
		}
		place, err := r.sliceOf(one.node)
		if misfit, isMistake := errors.AsType[*Error](err); isMistake {
			misfit.Cause = nameOf(one.node) + ": " + misfit.Cause
			return nil, misfit.cure("slice only the tensors that it fits, as in model.where(tensor.rank == 2)[:, 17]")
		}
		r.places[place.nodes[0]] = place
		sliced = append(sliced, row{node: place.nodes[0]})
	}
	return sliced, nil
}

func (r *run) sliceOf(node *model.Node) (place resolved, err error) {
	defer catch(r.plan.text, &err)
	each := r.plan.source.each
	place = each.cut(r.source, resolved{nodes: []*model.Node{node}})
	// What is known of a node is kept by its address, so each slice needs its own.
	slice := place.nodes[0]
	slice.Label = fmt.Sprintf("%s[%q]%s", modelName, node.Address, each.brackets)
	slice.Address = ReferencePrefix + "(" + slice.Label + ")"
	slice.Path = slice.Address
	return place, nil
}

// placeOf tells where the values of a tensor that the query reads lie, if it is a slice or a transpose.
func (r *run) placeOf(node *model.Node) resolved {
	if r.plan.slicesMany {
		return r.places[node]
	}
	return r.plan.found
}

// unslice turns coordinates in a slice into those in the whole.
func unslice(index []int64, subscripts []subscript, whole tensor.Shape) []int64 {
	place := make([]int64, 0, len(whole))
	for axis, one := range subscripts {
		coordinate, step := one.walk(whole[axis])
		if one.position == nil {
			coordinate, index = coordinate+step*index[0], index[1:]
		}
		place = append(place, coordinate)
	}
	return append(place, index...)
}
