package lora

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tensormorph/internal/adapter"
	"tensormorph/internal/format"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

var savedNote = format.Note{Label: "Saved", Text: "from the adapter, whole"}

// applySaved goes in the order in which PEFT loads: shared weights before copies, and a head after the embedding.
func (m *merger) applySaved() error {
	if len(m.saved) == 0 {
		return nil
	}
	isHead := func(s saved) bool { return m.asTrained(s.target).Block == model.BlockHead }
	slices.SortFunc(m.saved, func(a, b saved) int {
		return cmp.Or(firstIf(!a.ownCopy, !b.ownCopy), firstIf(!isHead(a), !isHead(b)), strings.Compare(a.Name, b.Name))
	})
	for _, s := range m.saved {
		found, err := m.locate(s.target, s.Name)
		switch {
		case err != nil && s.ownCopy && !inLayer(m.asTrained(s.target)):
			m.put(model.Entry{Name: s.target, Tensor: s.Tensor, Notes: []format.Note{savedNote}}) // a new task's head
		case err != nil:
			return err
		default:
			if err := m.replace(s, found); err != nil {
				return err
			}
		}
	}
	m.use(adapter.Build(m.inventory))
	return nil
}

func inLayer(node *model.Node) bool {
	return slices.ContainsFunc(node.Ancestors(), func(above *model.Node) bool { return above.Kind == model.KindLayer })
}

func (m *merger) put(entry model.Entry) {
	if _, present := m.positions[entry.Name]; !present {
		m.positions[entry.Name] = len(m.inventory.Entries)
		m.inventory.Entries = append(m.inventory.Entries, model.Entry{})
	}
	m.inventory.Entries[m.positions[entry.Name]] = entry
}

func (m *merger) replace(s saved, found *match) error {
	trained := m.asTrained(s.target)
	if found.Kind != model.KindTensor || (m.named(s.target) == nil && !sameParts(trained, found.Node)) {
		return m.refuse("%q replaces %s, which the base has fused otherwise", s.Name, found.Address).
			WithCure("merge it into the model as it was before conversion")
	}
	nodes, name := m.sharers(found.Node), ""
	if s.ownCopy && !m.KeepTies && m.isTied(found.Node) {
		nodes, name = []*model.Node{found.Node}, found.alias
		m.untie(found.Node)
	}
	for _, node := range nodes {
		entry := m.inventory.Entries[m.positions[cmp.Or(name, node.Name)]]
		if entry.Tensor = asStored(s.Tensor, trained, node, entry.PairedHeads); !m.mayReplace(node, entry.Tensor) {
			return m.wrongShape(s.Name, entry.Tensor.Shape(), node)
		}
		entry.Notes = []format.Note{savedNote}
		m.put(entry)
	}
	return nil
}

// sameParts is false if both are fused, and not in the same way.
func sameParts(a, b *model.Node) bool {
	partsA, partsB := partsOf(a), partsOf(b)
	sameShare := func(a, b *model.Node) bool { return a.Share == b.Share }
	return len(partsA) == 0 || len(partsB) == 0 || slices.EqualFunc(partsA, partsB, sameShare)
}

// untie gives each of the names that share a node's weights an entry of its own.
func (m *merger) untie(node *model.Node) {
	for _, sharer := range m.sharers(node) {
		m.entry(sharer).SameAs = ""
		for _, alias := range sharer.Aliases {
			if _, present := m.positions[alias]; !present {
				entry := *m.entry(sharer)
				entry.Name, entry.ReadAs = alias, ""
				m.put(entry)
			}
		}
	}
	if m.inventory.Config != nil {
		m.inventory.Config["tie_word_embeddings"] = false
	}
}

// mayReplace lets embeddings and heads have another number of rows, and keeps the config's vocabulary in step.
func (m *merger) mayReplace(node *model.Node, replacement tensor.Tensor) bool {
	old, shape := slices.Clone(node.Tensor.Shape()), replacement.Shape()
	if len(old) == len(shape) && len(old) > 0 && (node.Block == model.BlockEmbedding || node.Block == model.BlockHead) {
		rows := 0
		if node.StoredInOut() {
			rows = len(old) - 1
		}
		old[rows] = shape[rows]
		if node.Axes != nil && node.Axes[rows].Meaning == "vocabulary" && m.inventory.Config["vocab_size"] != nil {
			m.inventory.Config["vocab_size"] = float64(shape[rows])
		}
	}
	return slices.Equal(old, shape)
}

// asStored does to a saved tensor what conversion did to the one that it replaces, so that the two can be compared.
func asStored(t tensor.Tensor, trained, node *model.Node, pairedHeads int64) tensor.Tensor {
	shape := t.Shape()
	switch {
	case len(shape) == 2 && isTurned(trained, node):
		return factor{stored: t, row: 1, col: shape[1]}.view(0, shape[1], shape[0])
	case pairedHeads > 0 && len(shape) > 0 && shape[0]%pairedHeads == 0:
		width := shape[1:].Count()
		return tensor.ViewOrUnreadable(t, shape, 0,
			tensor.Step{Count: shape[0] / pairedHeads, Stride: pairedHeads * width},
			tensor.Step{Count: pairedHeads / 2, Stride: width},
			tensor.Step{Count: 2, Stride: pairedHeads / 2 * width},
			tensor.Step{Count: width, Stride: 1})
	case trained.GainFromOne && !node.GainFromOne:
		return plusOne(t)
	}
	return t
}

// isTurned asks the axes only where the shapes cannot tell.
func isTurned(trained, node *model.Node) bool {
	saved, stored := trained.Tensor.Shape(), node.Tensor.Shape()
	switch {
	case saved[0] != saved[1] && slices.Equal(saved, stored):
		return false
	case saved[0] != saved[1] && slices.Equal(tensor.Shape{saved[1], saved[0]}, stored):
		return true
	}
	return trained.StoredInOut() != node.StoredInOut()
}

func plusOne(t tensor.Tensor) tensor.Tensor {
	g := grid{matrices: 1, outs: 1, ins: max(t.Shape().Count(), 1)}
	read := g.reader(t)
	recipe := tensor.Recipe{Shape: t.Shape(), Key: "1 +", Inputs: []tensor.Plane{{Role: "saved", Tensor: t}}}
	return g.computed(recipe, func(ctx context.Context, matrix int64, box tensor.Box, dst []float32) error {
		err := read(ctx, matrix, box, dst)
		for i := range dst {
			dst[i]++
		}
		return err
	})
}
