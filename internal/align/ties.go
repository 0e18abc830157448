package align

import (
	"slices"
	"strings"

	"tensormorph/internal/model"
)

// matchByTie sets a tensor that A stores against the one that stands for it in B, such as a tied head's embedding.
func (m *matcher) matchByTie(a *model.Node) {
	if b := m.b.standIn(a); b != nil {
		m.record(m.pair(a, b, ByTie, false))
	}
}

// proposeRenamedHeads doubts a tie that no config states, where that side has a tensor left that could be the head.
func (m *matcher) proposeRenamedHeads() {
	const reason = "it has the shape of the head, which would otherwise be taken for tied to the embedding"
	m.forEachFree(func(a *model.Node) {
		if b := m.b.renamedHead(a); b != nil {
			m.propose(Proposal{A: a, B: b, Reason: reason})
		}
	})
	for _, b := range m.b.freeTensors() {
		if a := m.a.renamedHead(b); a != nil {
			m.propose(Proposal{A: a, B: b, Reason: reason})
		}
	}
}

// renamedHead is a tensor of no known role that has the shape of the other side's head, or nil.
func (l *ledger) renamedHead(head *model.Node) *model.Node {
	if l.Config["tie_word_embeddings"] == true || l.standIn(head) == nil {
		return nil
	}
	for _, node := range l.freeTensors() {
		if node.Axes == nil && node.IsWeight() && slices.Equal(node.Tensor.Shape(), head.Tensor.Shape()) {
			return node
		}
	}
	return nil
}

// impliedInA matches a tensor that B stores and A only ties, or is nil.
func (m *matcher) impliedInA(b *model.Node) *Match {
	if !m.b.isFree(b) {
		return nil
	}
	original := m.a.standIn(b)
	if original == nil {
		return nil
	}
	absent, turned := *b, m.conform(b, original, false)
	absent.Children, absent.Parent, absent.Values = nil, original.Parent, new(*b.Values)
	absent.Name, absent.ReadAs, absent.Inferred, absent.Notes = original.Name, "", false, nil
	absent.Tensor, absent.TiedTo, absent.Weightless = turned.values, original, true
	if shape := turned.values.Shape(); len(shape) == len(b.Tensor.Shape()) {
		absent.Layout = b.Layout.Reshaped(shape)
	} else {
		absent.Layout, absent.Axes = original.Layout, original.Axes
	}
	match := m.pair(&absent, b, ByTie, false)
	match.Implied = true
	if match.Comparable() {
		match.Undone = turned.undone
	}
	m.b.take(b)
	return match
}

// standIn is the tensor that this side ties to the name or the place of one that the other side stores, or nil.
func (l *ledger) standIn(other *model.Node) *model.Node {
	references := []string{originalName(other), other.Address}
	if plain, _, isRival := strings.Cut(other.Address, "~"); isRival && other.TiedTo != nil {
		references = append(references, plain)
	}
	for _, reference := range references {
		node, found := l.Graph.Find(reference)
		if !found || node.Kind != model.KindTensor || len(node.Aliases) == 0 || l.states[node] == barred {
			continue
		}
		isOwn := reference == node.Name || reference == node.Address
		// A reference also finds the only tensor of a module, which is no tie.
		isModule := strings.HasPrefix(node.Name, reference) || strings.HasPrefix(node.Address, reference)
		if slices.Contains(node.Aliases, reference) || isOwn && other.TiedTo != nil || !isModule {
			return node
		}
	}
	return nil
}
