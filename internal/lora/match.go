package lora

import (
	"cmp"
	"strings"

	"tensormorph/internal/adapter"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// matcher finds the base's tensors by the names that they had in the model that was trained.
type matcher struct {
	base *model.Graph
	// trained has only the weights that the adapter touches. It gives them addresses.
	trained *model.Graph
	// byName has stored names, original names and the names of absent tied copies. byEnd has them without their
	// prefixes, and nil for an end that several share.
	byName, byEnd map[string]*match
	tied          map[*model.Node][]*model.Node // by the tensor that the others copy
}

// match is a tensor or a part of the base.
type match struct {
	*model.Node
	alias string // set if what was sought is an absent copy of the node
}

func newMatcher(base *model.Graph, c *contents, of model.Inventory) *matcher {
	m := &matcher{trained: adapter.BuildPartial(model.Inventory{Entries: c.touched(), Config: of.Config, Family: of.Family})}
	m.use(base)
	return m
}

func (m *matcher) use(base *model.Graph) {
	m.base, m.tied = base, map[*model.Node][]*model.Node{}
	m.byName, m.byEnd = map[string]*match{}, map[string]*match{}
	for _, node := range m.base.Tensors() {
		m.tied[originalOf(node)] = append(m.tied[originalOf(node)], node)
		m.index(cmp.Or(node.ReadAs, node.Name), &match{Node: node})
		for _, alias := range node.Aliases {
			m.index(alias, &match{Node: node, alias: alias})
		}
	}
}

// touched lists the shapes of the weights that the adapter touches. A change is Derived, and so known to be [out, in].
func (c *contents) touched() (entries []model.Entry) {
	listed := map[string]bool{}
	list := func(name string, shape tensor.Shape, derived bool) {
		if !listed[name] {
			listed[name] = true
			header := tensor.NewUnreadable(tensor.F32, shape, 0, nil)
			entries = append(entries, model.Entry{Name: name, Tensor: header, Derived: derived})
		}
	}
	for _, s := range c.saved {
		list(s.target, s.Tensor.Shape(), false)
	}
	for _, change := range c.changes {
		list(change.target, change.shape(change.embedding), true)
	}
	for _, trained := range c.tokens {
		list(trained.target, trained.Tensor.Shape(), true)
	}
	return entries
}

func (m *matcher) index(name string, found *match) {
	m.byName[name] = found
	for _, end := range endsOf(name) {
		if _, taken := m.byEnd[end]; taken {
			m.byEnd[end] = nil
		} else {
			m.byEnd[end] = found
		}
	}
}

// endsOf lists a name without its first word, without its second too, and so on. It keeps the last two words, and
// the list of layers with all after it.
func endsOf(name string) (ends []string) {
	for {
		_, name, _ = strings.Cut(name, ".")
		if !strings.Contains(name, ".") || ('0' <= name[0] && name[0] <= '9') {
			return ends
		}
		ends = append(ends, name)
	}
}

// named finds the tensor that has the name, with a longer or a shorter prefix if need be.
func (m *matcher) named(name string) *match {
	found := cmp.Or(m.byName[name], m.byEnd[name])
	for _, end := range endsOf(name) {
		found = cmp.Or(found, m.byName[end])
	}
	return found
}

// at finds the tensor or the part that has the address.
func (m *matcher) at(address string) *match {
	node, found := m.base.Find(address)
	switch {
	case !found || node.Values == nil || node.Kind == model.KindPlane:
		return nil
	case node.Address == address:
		return &match{Node: node}
	case len(node.Aliases) > 0:
		return &match{Node: node, alias: node.Aliases[0]}
	}
	return nil
}

// asTrained is the node of a weight that the adapter touches.
func (m *matcher) asTrained(name string) *model.Node {
	node, _ := m.trained.Find(name)
	return node
}

// sharers lists the tensors that hold the same weights as the node, itself included.
func (m *matcher) sharers(node *model.Node) []*model.Node {
	if node.Kind != model.KindTensor {
		return []*model.Node{node}
	}
	return m.tied[originalOf(node)]
}

func (m *matcher) isTied(node *model.Node) bool {
	return len(m.sharers(node)) > 1 || len(node.Aliases) > 0
}

func originalOf(node *model.Node) *model.Node {
	for node.TiedTo != nil {
		node = node.TiedTo
	}
	return node
}

func partsOf(node *model.Node) (parts []*model.Node) {
	for _, child := range node.Children {
		if child.Kind == model.KindPart {
			parts = append(parts, child)
		}
	}
	return parts
}
