package align

import (
	"fmt"
	"slices"
	"strings"

	"tensormorph/internal/model"
)

// doubtOfAddress says why one address may not mean the same weights on both sides, or nothing.
func (m *matcher) doubtOfAddress(a, b *model.Node) string {
	sameWord := moduleWord(a) == moduleWord(b)
	switch {
	case m.a.hasRival(a) || m.b.hasRival(b):
		return "several tensors of one model claim the address " + a.Address
	case sameWord:
		return ""
	case strings.Contains(a.Address, "/classifier/") && m.a.Format != formatGGUF && m.b.Format != formatGGUF:
		return "both are the output of a task, but their names suggest different tasks"
	case hidesItsOrder(a, b) || hidesItsOrder(b, a):
		return "both are fused, and without a config the order of one's parts is unknown"
	}
	return ""
}

// hasRival is true if the adapter had to tell the tensor from another, which is no copy of it, by a mark.
func (l *ledger) hasRival(node *model.Node) bool {
	if node.TiedTo != nil {
		return false
	}
	rival := l.at(node.Address + "~2")
	return strings.Contains(node.Address, "~") || rival != nil && rival.TiedTo == nil
}

// moduleWord is the last word but one of a name: "q_proj".
func moduleWord(node *model.Node) string {
	name := originalName(node)
	module := name[:max(strings.LastIndexByte(name, '.'), 0)]
	return module[strings.LastIndexByte(module, '.')+1:]
}

func hidesItsOrder(node, other *model.Node) bool {
	return len(partsOf(node)) == 0 && slices.ContainsFunc(partsOf(other), isShare)
}

// doubtOfValues says why tensors of one role may not hold the same thing, or nothing.
func (m *matcher) doubtOfValues(a, b *model.Node, fit bool) string {
	if hasNativeRows(a) != hasNativeRows(b) && m.pairedHeads(a)+m.pairedHeads(b) == 0 {
		return "their rows are in different orders within each head, and no config gives the size of a head"
	}
	a, b = a.StoredTensor(), b.StoredTensor()
	if a.Inferred && b.Inferred && a.ReadAs == b.ReadAs {
		return ""
	}
	for _, node := range []*model.Node{a, b} {
		// A quantiser only adds to the end of a name.
		if !node.Inferred || strings.HasPrefix(node.Name, node.ReadAs) {
			continue
		}
		switch rank := len(node.Tensor.Shape()); {
		case !fit:
			return fmt.Sprintf("the name %s is only inferred, and the shapes differ", node.ReadAs)
		case rank > 2 && !node.StoredInOut():
			return "the exporter renamed this convolution, as it does when it folds a norm into the values"
		case rank < 2 && !strings.HasSuffix(node.ReadAs, ".bias"):
			return "the exporter renamed this vector, as it does when it computes one from a parameter"
		}
	}
	return ""
}

// proposeTranspose offers to turn a matrix whose shape is the reverse of its counterpart's, for no known reason.
func (m *matcher) proposeTranspose(a, b *model.Node) {
	if shape := b.Tensor.Shape(); len(shape) >= 2 && slices.Equal(a.Tensor.Shape(), swapped(shape)) {
		m.proposals = append(m.proposals, Proposal{
			A: a, B: b, Undone: []Transform{Transposed},
			Reason: "one shape is the other's reversed, but nothing says that either is stored transposed",
		})
	}
}

// slot is a shape, either way round, in a layer and an expert.
type slot struct {
	layer, expert int64
	shape         string
}

func slotOf(node *model.Node) slot {
	s := slot{layer: model.Unnumbered, expert: model.Unnumbered, shape: unoriented(node)}
	for above := node.Parent; above != nil; above = above.Parent {
		switch above.Kind {
		case model.KindLayer:
			s.layer = above.Number
		case model.KindExpert:
			s.expert = above.Number
		}
	}
	return s
}

// unoriented is the same for a shape and its transpose.
func unoriented(node *model.Node) string {
	shape := squeezed(node.Tensor.Shape())
	if turned := swapped(shape); slices.Compare(turned, shape) < 0 {
		shape = turned
	}
	return shape.String()
}

// loneTensors holds the unmatched weights that have a slot to themselves, and nil for a slot with several.
func (l *ledger) loneTensors() map[slot]*model.Node {
	lone := map[slot]*model.Node{}
	for _, node := range l.freeTensors() {
		if node.Buffer || node.Tensor.Shape().Count() < 2 {
			continue
		}
		s := slotOf(node)
		if _, crowded := lone[s]; crowded {
			node = nil
		}
		lone[s] = node
	}
	return lone
}

// proposeByShape pairs what nothing but its shape speaks for, unless the roles are known to differ.
func (m *matcher) proposeByShape() {
	loneB := m.b.loneTensors()
	if len(loneB) == 0 {
		return
	}
	loneA := m.a.loneTensors()
	m.forEachFree(func(a *model.Node) {
		s := slotOf(a)
		b := loneB[s]
		if loneA[s] != a || b == nil || a.Axes != nil && b.Axes != nil && a.Role != b.Role {
			return
		}
		read := m.conform(a, b, false)
		if !read.fits(a) {
			read = m.conform(a, b, true)
		}
		if read.fits(a) {
			reason := fmt.Sprintf("only their shape, %v, speaks for it: no other unmatched tensor there has it", a.Tensor.Shape())
			m.propose(Proposal{A: a, B: b, Undone: read.undone, Reason: reason})
		}
	})
}
