package lora

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"tensormorph/internal/adapter"
	"tensormorph/internal/format"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// merger applies one adapter to its own copy of an inventory.
type merger struct {
	*contents
	*matcher
	inventory model.Inventory
	positions map[string]int
	sums      map[*model.Node][]*sum // in the order in which they apply
	claims    map[match]string       // the stored name of the factor that each weight has got
}

// Merge returns the base's inventory with the adapter applied. It reads no values.
func Merge(base model.Inventory, lora Adapter) (model.Inventory, []format.Finding, error) {
	graph := adapter.Build(base)
	c, err := read(lora, graph.Architecture.Hidden)
	if err != nil {
		return base, nil, err
	}
	if len(lora.Tensors) == 0 {
		return base, nil, c.refuse("it holds no tensors").WithCure(saveAgain)
	}
	m := &merger{
		contents: c, matcher: newMatcher(graph, c, base), inventory: base, positions: positionsOf(base.Entries),
		sums: map[*model.Node][]*sum{}, claims: map[match]string{},
	}
	m.inventory.Entries, m.inventory.Config = slices.Clone(base.Entries), maps.Clone(base.Config)
	if err := m.apply(); err != nil {
		return base, nil, err
	}
	m.checkDepth(graph.Architecture.Layers)
	return m.inventory, c.findings, nil
}

func (m *merger) apply() error {
	if err := m.applySaved(); err != nil {
		return err
	}
	for _, trained := range m.tokens {
		if err := m.applyTokens(trained); err != nil {
			return err
		}
	}
	for _, change := range m.changes {
		if err := m.place(change); err != nil {
			return err
		}
	}
	for node, sums := range m.sums {
		entry := m.entry(node)
		for _, sum := range sums {
			entry.Tensor = sum.onto(entry.Tensor)
			for _, p := range sum.patches {
				annotate(entry, p.note())
			}
		}
	}
	return nil
}

// checkDepth catches a base of the same width and more layers, which every factor fits.
func (m *merger) checkDepth(layers int64) {
	deepest := int64(model.Unnumbered)
	for node := range m.sums {
		for _, above := range node.Ancestors() {
			if above.Kind == model.KindLayer {
				deepest = max(deepest, above.Number)
			}
		}
	}
	picksLayers := m.mlx || bytes.ContainsAny(slices.Concat(m.Layers, m.Targets), "0123456789")
	if deepest != model.Unnumbered && deepest+1 < layers && !picksLayers {
		m.warn(m.refuse("it changes only %d of the base's %d layers, though its config picks none out", deepest+1, layers).
			WithCure("check that it was trained on this base"))
	}
}

func (m *merger) entry(node *model.Node) *model.Entry {
	return &m.inventory.Entries[m.positions[node.Name]]
}

// annotate leaves the base's own list of notes as it is.
func annotate(entry *model.Entry, note format.Note) {
	if !slices.Contains(entry.Notes, note) {
		entry.Notes = append(slices.Clip(entry.Notes), note)
	}
}

// locate finds a weight by its name or else by its address, for the stored tensor that wants it.
func (m *merger) locate(target, stored string) (*match, error) {
	if found := cmp.Or(m.named(target), m.at(m.asTrained(target).Address)); found != nil {
		return found, nil
	}
	return nil, m.misfit("%q is for %q, which the base lacks", stored, target)
}

func (m *merger) wrongShape(stored string, shape tensor.Shape, node *model.Node) error {
	return m.misfit("%q needs the shape %v, but the base's %q has %v",
		stored, shape, cmp.Or(node.Name, node.Path), node.Tensor.Shape())
}

// place lays a change on the weight that has its name. Failing that, it goes by addresses, and part by part if the
// weight has any, since a converter may fuse, split or stack them anew.
func (m *merger) place(c *change) error {
	trained := m.asTrained(c.target)
	parts := partsOf(trained)
	if m.named(c.target) != nil || len(parts) == 0 || m.at(parts[0].Address) == nil {
		found, err := m.locate(c.target, c.storedB.Name)
		if err != nil {
			return err
		}
		return m.lay(c, nil, found)
	}
	for _, part := range parts {
		found := m.at(part.Address)
		if found == nil {
			return m.misfit("%q is also for %s, which the base lacks", c.storedB.Name, part.Address)
		}
		if err := m.lay(c, part, found); err != nil {
			return err
		}
	}
	return nil
}

// lay puts a part of a change, or for nil all of it, on a weight and on all that are tied to it.
func (m *merger) lay(c *change, part *model.Node, found *match) error {
	if earlier, taken := m.claims[*found]; taken {
		return m.misfit("%q and %q both fall on the base's %s", earlier, c.storedB.Name, found.Address)
	}
	m.claims[*found] = c.storedB.Name
	if m.isTied(found.Node) && !c.isBias() {
		m.warn(m.refuse("%q is tied to other weights, which change with it as they do when PEFT merges", c.target).
			WithCure("to change it alone, use a base in which it is untied"))
	}
	for _, node := range m.sharers(found.Node) {
		if err := m.layOn(c, part, node); err != nil {
			return err
		}
	}
	return nil
}

func (m *merger) layOn(c *change, part, node *model.Node) error {
	piece, from := *c, whole(c.outs, 0)
	if part != nil {
		from = strip{max(part.Number, 0), part.Share}
		piece.stacked, piece.matrices, piece.outs = false, 1, c.outs/part.Share.Period*part.Share.Length
	}
	inOut, fits := m.orientation(&piece, node)
	if !fits {
		return m.wrongShape(c.storedB.Name, piece.shape(inOut), node)
	}
	g, to := grid{matrices: piece.matrices, outs: piece.outs, ins: c.ins, inOut: inOut}, whole(piece.outs, 0)
	if node.Kind == model.KindPart {
		if node.Share.Period == 0 || piece.stacked {
			return m.refuse("%q is for %s, which the base keeps head by head in %q",
				c.storedB.Name, node.Address, node.Parent.Name).
				WithCure("merge it into the model as it was before conversion")
		}
		to, g.outs = strip{max(node.Number, 0), node.Share}, piece.outs/node.Share.Length*node.Share.Period
		node = node.Parent
		g.matrices = node.Tensor.Shape().Count() / g.outs / g.ins
	}
	if node.Tensor.DType().IsInteger() {
		return m.refuse("%q is for %q, which holds integers of no known scheme", c.storedB.Name, node.Name).
			WithCure("merge it into the model as it was before quantisation")
	}
	g.pairedHeads = m.entry(node).PairedHeads
	for range piece.matrices {
		m.addPatch(node, g, patch{change: c, from: from, to: to})
		from.matrix++
		to.matrix++
	}
	return nil
}

// orientation says whether the node is stored as the change's [in, out]. Shapes decide, then axes, then the config,
// whose one fan_in_fan_out cannot speak for a model with both kinds of layer, nor for a converted one.
func (m *merger) orientation(c *change, node *model.Node) (inOut, fits bool) {
	inOut = node.StoredInOut() != c.embedding
	if node.Axes == nil && !c.embedding {
		inOut = m.FanInFanOut
	}
	inOut = inOut && !c.isBias() && len(c.window) == 0
	if shape := node.Tensor.Shape(); !slices.Equal(shape, c.shape(inOut)) {
		fits = slices.Equal(shape, c.shape(!inOut))
		return inOut != fits, fits
	}
	return inOut, true
}

func (m *merger) addPatch(node *model.Node, g grid, p patch) {
	sums := m.sums[node]
	if len(sums) == 0 || !sums[len(sums)-1].hasRoomFor(p, g) {
		sums = append(sums, newSum(g))
		m.sums[node] = sums
	}
	sums[len(sums)-1].add(p)
}
