package align

import (
	"fmt"
	"slices"
	"strings"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// reading is values of B with their differences of storage undone. Its shape may still not be A's.
type reading struct {
	values tensor.Tensor
	undone []Transform
}

func (r *reading) undo(transform Transform, values tensor.Tensor) {
	r.values = values
	r.note(transform)
}

func (r *reading) note(transforms ...Transform) {
	for _, transform := range transforms {
		if !slices.Contains(r.undone, transform) {
			r.undone = append(r.undone, transform)
		}
	}
}

func (r *reading) fits(a *model.Node) bool {
	return r.values != nil && slices.Equal(r.values.Shape(), a.Tensor.Shape())
}

// conform stores b's values as a's are stored.
func (m *matcher) conform(a, b *model.Node, transpose bool) reading {
	read := reading{values: b.Tensor}
	pairedA, pairedB := m.pairedHeads(a), m.pairedHeads(b)
	if pairedB > 0 && pairedB != pairedA {
		read.undo(RowsPermuted, transposedInHeads(read.values, pairedB/2, 2))
	}
	if len(b.Tensor.Shape()) >= 2 && (transpose || isTurned(a, b)) {
		read.undo(Transposed, transposed(read.values))
	}
	if shape := a.Tensor.Shape(); !read.fits(a) && slices.Equal(squeezed(shape), squeezed(read.values.Shape())) {
		read.undo(Reshaped, reshaped(read.values, shape))
	}
	if !read.fits(a) {
		return read
	}
	if pairedA > 0 && pairedA != pairedB {
		read.undo(RowsPermuted, transposedInHeads(read.values, 2, pairedA/2))
	}
	if a.PlusOne != b.PlusOne {
		read.undo(NormOffset, withoutOffset(a.Tensor, read.values, b.PlusOne))
	}
	return read
}

// isTurned goes by what the axes mean, since a square matrix shows nothing in its shape.
func isTurned(a, b *model.Node) bool {
	shapeA, shapeB := a.Tensor.Shape(), b.Tensor.Shape()
	if len(shapeA) != len(shapeB) || a.StoredInOut() == b.StoredInOut() {
		return false
	}
	if !slices.Equal(shapeA, shapeB) {
		return true
	}
	if !slices.Equal(shapeA, swapped(shapeB)) {
		return false
	}
	// Where no table knows the original, an exporter that kept a parameter's name kept its values too.
	known := a.Axes != nil && b.Axes != nil
	return known || a.Inferred || b.Inferred
}

// pairedHeads is the size of the heads within which the rows of a q or k are in llama.cpp's order, or 0.
func (m *matcher) pairedHeads(node *model.Node) int64 {
	if !hasNativeRows(node) {
		return node.PairedHeads
	}
	size := max(m.a.Graph.Architecture.HeadSize, m.b.Graph.Architecture.HeadSize)
	if size == 0 || size%2 != 0 || node.Tensor.Shape()[0]%size != 0 {
		return 0
	}
	return size
}

// hasNativeRows recognises q and k as Meta and Mistral save them, in the order that llama.cpp restores.
func hasNativeRows(node *model.Node) bool {
	named := strings.HasSuffix(node.Name, ".attention.wq.weight") || strings.HasSuffix(node.Name, ".attention.wk.weight")
	return named && len(node.Axes) == 2 && !node.StoredInOut() && strings.HasPrefix(node.Address, "/layer/")
}

// pair matches a stored tensor of A with one tensor or part of B.
func (m *matcher) pair(a, b *model.Node, method Method, transpose bool) *Match {
	match := &Match{A: a, B: []*model.Node{b}, Method: method}
	if !transpose && isFusedOtherwise(a, b) {
		m.settle(match, m.assemble(a, targetsOf(partsOf(b))))
		return match
	}
	read := m.conform(a, b, transpose)
	read.note(regrouping(a, b)...)
	m.settle(match, read)
	return match
}

// settle gives a match its status and its values.
func (m *matcher) settle(match *Match, read reading) {
	a := match.A.Tensor
	match.Status = statusOfTypes(match)
	if !read.fits(match.A) && !hasLostShape(match) {
		match.Status, match.grown = ShapeChanged, read.values != nil && m.differsInVocabulary(match.A, read.values.Shape())
	}
	if match.Remark = whyUnreadable(match); match.Remark != "" {
		match.grown = false
		return
	}
	switch {
	case match.Status != ShapeChanged:
		match.ValuesA, match.ValuesB, match.Undone, match.Remark = a, read.values, read.undone, caveat(match)
	case match.grown && m.sharedRows:
		shape, axis := slices.Clone(a.Shape()), differingAxis(a.Shape(), read.values.Shape())
		shape[axis] = min(shape[axis], read.values.Shape()[axis])
		match.ValuesA, match.ValuesB, match.Undone = corner(a, shape), corner(read.values, shape), read.undone
		match.Remark = fmt.Sprintf("only the first %d tokens, which both have, are compared", shape[axis])
	case match.grown:
		match.Remark = "only the size of the vocabulary differs"
	}
}

func statusOfTypes(match *Match) Status {
	quantisedA := isQuantised(match.A)
	quantisedB := slices.ContainsFunc(match.B, isQuantised)
	switch {
	case quantisedB && !quantisedA:
		return Quantized
	case quantisedA && !quantisedB:
		return Dequantized
	case slices.ContainsFunc(match.B, func(b *model.Node) bool { return b.Tensor.DType() != match.A.Tensor.DType() }):
		return DTypeChanged
	}
	return Identical
}

func isQuantised(node *model.Node) bool { return tensor.GroupingOf(node.StoredTensor().Tensor) != nil }

// hasLostShape is true where a lost shard has left only a name, which is no change of shape.
func hasLostShape(match *Match) bool {
	isLost := func(node *model.Node) bool { return node.Tensor.DType() == tensor.Unknown }
	return isLost(match.A) || slices.ContainsFunc(match.B, isLost)
}

func whyUnreadable(match *Match) string {
	isLight := func(node *model.Node) bool { return tensor.RecordOf(node.Tensor) != nil }
	if isLight(match.A) || slices.ContainsFunc(match.B, isLight) {
		return "only statistics were captured"
	}
	if why := tensor.WhyUnreadable(match.A.Tensor); why != nil {
		return "A's values cannot be read: " + why.Error()
	}
	for _, b := range match.B {
		if why := tensor.WhyUnreadable(b.Tensor); why != nil {
			return "B's values cannot be read: " + why.Error()
		}
	}
	return ""
}

func caveat(match *Match) string {
	switch b := match.B[0]; {
	case match.A.Tensor.DType() == tensor.C64 || b.Tensor.DType() == tensor.C64:
		return "complex values are compared by magnitude"
	case match.Method == ByName || match.Method == ByMapping:
		return ""
	case match.A.Inferred:
		return "A's name is inferred from its graph"
	case b.Inferred:
		return "B's name is inferred from its graph"
	}
	return ""
}

// differsInVocabulary reports whether a shape of B, in A's orientation, is a's but for the number of tokens.
func (m *matcher) differsInVocabulary(a *model.Node, shape tensor.Shape) bool {
	own := a.Tensor.Shape()
	axis := differingAxis(own, shape)
	switch {
	case axis < 0 || own.Count() == 0 || shape.Count() == 0:
		return false
	case a.Axes != nil && a.Axes[axis].Meaning == "vocabulary":
		return true
	}
	return own[axis] == vocabularyOf(m.a.Side) && shape[axis] == vocabularyOf(m.b.Side)
}

func vocabularyOf(side Side) int64 {
	if size := side.Graph.Architecture.Vocabulary; size > 0 {
		return size
	}
	size, _ := side.Config["vocab_size"].(float64)
	return int64(size)
}

// differingAxis is -1 unless the shapes differ along exactly one.
func differingAxis(a, b tensor.Shape) int {
	found := -1
	if len(a) != len(b) {
		return -1
	}
	for axis := range a {
		if a[axis] == b[axis] {
			continue
		}
		if found >= 0 {
			return -1
		}
		found = axis
	}
	return found
}
