package align

import (
	"fmt"
	"slices"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// target is the tensor or part of B that one of A is set against. Its node is nil if there is none.
type target struct {
	node      *model.Node
	transpose bool
}

func targetsOf(nodes []*model.Node) []target {
	targets := make([]target, len(nodes))
	for i, node := range nodes {
		targets[i].node = node
	}
	return targets
}

// matchByParts finds a tensor of A among B's parts, or its own parts among B's tensors and parts.
func (m *matcher) matchByParts(a *model.Node) {
	if len(partsOf(a)) > 0 {
		m.joinParts(a, ByParts)
	} else if b := m.b.at(a.Address); m.b.isFree(b) && isPart(b) {
		m.consider(a, b, ByParts)
	}
}

// joinParts takes each part's counterpart from the mapping, or else from its address.
func (m *matcher) joinParts(a *model.Node, method Method) {
	parts := partsOf(a)
	match, targets := &Match{A: a, Method: method}, make([]target, len(parts))
	var doubts []Proposal
	for i, part := range parts {
		found, isMapped := m.mapped[part]
		if b := m.b.at(part.Address); !isMapped && m.b.isFree(b) {
			read := m.conform(part, b, false)
			if doubt := m.doubtOfValues(part, b, read.fits(part)); doubt != "" {
				doubts = append(doubts, Proposal{A: part, B: b, Undone: read.undone, Reason: doubt})
				continue
			}
			found.node = b
		}
		if targets[i] = found; found.node != nil {
			match.B = append(match.B, found.node)
		}
	}
	for _, doubt := range doubts {
		m.propose(doubt)
	}
	if len(match.B) == 0 {
		return
	}
	m.settle(match, m.assemble(a, targets))
	if len(match.B) < len(parts) {
		match.Remark = fmt.Sprintf("only %d of its %d parts have a counterpart", len(match.B), len(parts))
	}
	m.record(match)
}

// assemble fuses and stacks a target for each of a's parts as a does. It has no values unless they all fit.
func (m *matcher) assemble(a *model.Node, targets []target) reading {
	var whole reading
	var matrices [][]piece
	var count int64
	for i, part := range partsOf(a) {
		b := targets[i].node
		if b == nil {
			return reading{}
		}
		read := m.conform(part, b, targets[i].transpose)
		if !read.fits(part) {
			return reading{}
		}
		whole.note(regrouping(part, b)...)
		whole.note(read.undone...)
		if part.Share == (model.Share{}) {
			whole.values = cutIntoHeads(a, read.values)
			return whole
		}
		if matrix := max(part.Number, 0); matrix == int64(len(matrices)) {
			matrices = append(matrices, nil)
		}
		matrices[len(matrices)-1] = append(matrices[len(matrices)-1], pieceAt(part, read.values))
		count += read.values.Shape().Count()
	}
	if shape := a.Tensor.Shape(); count == shape.Count() {
		whole.values = join(shape, matrices)
	}
	return whole
}

// pieceAt puts values where a part lies in its matrix.
func pieceAt(part *model.Node, values tensor.Tensor) piece {
	shape, whole := values.Shape(), part.Parent.Tensor.Shape()
	cols := shape[len(shape)-1]
	p := piece{values: values, rows: all(shape.Count() / cols), cols: all(cols)}
	switch {
	case cols != whole[len(whole)-1]:
		p.cols = lines(part.Share)
	case isShare(part):
		p.rows = lines(part.Share)
	}
	return p
}

// cutIntoHeads stores an [out, in] matrix as a does, which has a matrix for each head.
func cutIntoHeads(a *model.Node, values tensor.Tensor) tensor.Tensor {
	if shape := a.Tensor.Shape(); a.StoredInOut() {
		return transposed(reshaped(values, swapped(shape)))
	}
	return reshaped(values, a.Tensor.Shape())
}

// isShare is true for a part that has only some of the outputs of its matrix.
func isShare(node *model.Node) bool { return node.Share.Length < node.Share.Period }

func isStacked(node *model.Node) bool { return isPart(node) && node.Number != model.Unnumbered }

// regrouping says how B's fusing and stacking differ from A's.
func regrouping(a, b *model.Node) (transforms []Transform) {
	switch {
	case isStacked(b) && !isStacked(a):
		transforms = append(transforms, Stacked)
	case isStacked(a) && !isStacked(b):
		transforms = append(transforms, Unstacked)
	}
	switch {
	case isShare(b) && !isShare(a):
		transforms = append(transforms, Fused)
	case isShare(a) && !isShare(b):
		transforms = append(transforms, Split)
	case isShare(a) && a.Share != b.Share:
		transforms = append(transforms, Interleaved)
	}
	return transforms
}

// isFusedOtherwise is true for tensors with the same parts in different orders, such as GPT-NeoX's qkv and GGUF's.
func isFusedOtherwise(a, b *model.Node) bool {
	partsA, partsB := partsOf(a), partsOf(b)
	if len(partsA) == 0 {
		return false
	}
	alike := slices.EqualFunc(partsA, partsB, func(a, b *model.Node) bool {
		return a.Number == b.Number && a.Role == b.Role && a.Tensor.Shape().Count() == b.Tensor.Shape().Count()
	})
	// Where both alternate by head, another count of heads in a config is no reason to move rows.
	return alike && isAlternating(partsA[0]) != isAlternating(partsB[0])
}

// isAlternating is true for a part whose outputs come in several runs.
func isAlternating(part *model.Node) bool {
	if !isShare(part) {
		return false
	}
	shape := part.UsualShape()
	return shape[max(len(shape)-2, 0)] > part.Share.Length
}
