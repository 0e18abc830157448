package architecture

import (
	"slices"
	"strings"

	"tensormorph/internal/model"
)

const (
	// More siblings than mostSiblings are drawn in ranges of rangeStep, or of a power of it.
	mostSiblings = 64
	rangeStep    = 32
	// A longer list of modules is not taken for a sequence.
	longestChain = 24
	shelfAspect  = 1.2
)

// node draws anything that is not the root.
func (s scope) node(node *model.Node) piece {
	if node.Values != nil {
		return s.tensor(node, nameOf(node))
	}
	if weight := weightIn(node); weight != nil && node.Kind == model.KindModule && wordOf(node) != "head" {
		return s.module(node, weight)
	}
	if node.Kind == model.KindArchitecture {
		s = s.within(node)
	}
	group := box{node: node, label: nameOf(node), caption: s.expertsText(node)}
	return s.enclose(group, func() piece { return s.contents(node) })
}

func (s scope) each(nodes []*model.Node) []piece {
	pieces := make([]piece, len(nodes))
	for i, node := range nodes {
		pieces[i] = s.node(node)
	}
	return pieces
}

// contents is what a group shows when it is opened.
func (s scope) contents(node *model.Node) piece {
	children := siblingsOf(node)
	switch {
	case node.Kind == model.KindModel || node.Kind == model.KindArchitecture:
		return s.stack(node)
	case node.Kind == model.KindLayer && hasBlocks(node):
		return s.layer(node)
	case children.hasKind(model.KindExpert) || node.Block == model.BlockMoE && children.has("router", "experts"):
		return s.mixture(children)
	case wordOf(node) == "head":
		return s.head(node)
	case weightIn(node) != nil:
		return s.module(node, weightIn(node))
	case wordOf(node) == "embed":
		return s.embeddings(children)
	case node.Block == model.BlockAttention && children.has("q", "qkv", "q_a", "k", "v", "o"):
		return s.attention(wordOf(node) == "cross_attn", children)
	case children.has("gate", "up", "gate_up", "down"):
		return s.feedForward(children)
	}
	return s.unknown(node)
}

// weightIn finds the weight of a module that is little more than that.
func weightIn(node *model.Node) *model.Node {
	if len(node.Children) > longestChain {
		return nil
	}
	for _, child := range node.Children {
		if child.Values != nil && child.Address == node.Address+"/weight" {
			return child
		}
	}
	return nil
}

// unknown draws a group whose roles no table knows. If its words suggest an order, a faint line follows it.
func (s scope) unknown(node *model.Node) piece {
	children := siblingsOf(node)
	shortcut := children.takeAll(isShortcut)
	inBlock := node.Block == model.BlockMLP && len(children.nodes) <= 3
	ordered := inBlock || !slices.ContainsFunc(children.nodes, func(n *model.Node) bool { return n.Block == node.Block })
	if !ordered || len(node.Children) > longestChain {
		return s.gather(node.Children)
	}
	main := s.series(formGuess, s.each(children.nodes)...)
	return s.bypass(formGuess, main, s.series(formGuess, s.each(shortcut)...))
}

func isShortcut(node *model.Node) bool {
	return slices.Contains([]string{"downsample", "shortcut", "conv_shortcut", "skip_connection"}, wordOf(node))
}

// gather shelves nodes, in ranges if they are many.
func (s scope) gather(nodes []*model.Node) piece {
	size := rangeSize(len(nodes))
	if size == 1 {
		return s.shelf(s.each(nodes), shelfAspect)
	}
	var ranges []piece
	var before []*model.Node
	for members := range slices.Chunk(nodes, size) {
		b, build := box{members: members, label: rangeName(members)}, func() piece { return s.gather(members) }
		if slices.EqualFunc(members, before, areTwinExperts) {
			ranges = append(ranges, s.encloseLike(ranges[len(ranges)-1], b, build))
		} else {
			ranges = append(ranges, s.enclose(b, build))
		}
		before = members
	}
	return s.shelf(ranges, shelfAspect)
}

// areTwinExperts is true of two that are drawn alike, but for their names.
func areTwinExperts(a, b *model.Node) bool {
	return a.Kind == model.KindExpert && b.Kind == model.KindExpert && slices.EqualFunc(a.Children, b.Children, areTwins)
}

func areTwins(a, b *model.Node) bool {
	switch {
	case a.Kind != b.Kind || a.Label != b.Label || a.Role != b.Role || (a.Values == nil) != (b.Values == nil):
		return false
	case a.Values != nil && (a.Layout != b.Layout || a.Buffer != b.Buffer || a.StoredInOut() != b.StoredInOut()):
		return false
	}
	return slices.EqualFunc(a.Children, b.Children, areTwins)
}

func rangeSize(count int) int {
	size := 1
	for count > size*mostSiblings {
		size *= rangeStep
	}
	return size
}

// siblings are the children of a group that have not been given a place yet.
type siblings struct{ nodes []*model.Node }

func siblingsOf(parent *model.Node) *siblings { return &siblings{slices.Clone(parent.Children)} }

func (s *siblings) has(words ...string) bool { return slices.ContainsFunc(s.nodes, called(words...)) }

func (s *siblings) hasKind(kind model.Kind) bool { return slices.ContainsFunc(s.nodes, ofKind(kind)) }

func (s *siblings) takeAll(wanted func(*model.Node) bool) (taken []*model.Node) {
	s.nodes = slices.DeleteFunc(s.nodes, func(node *model.Node) bool {
		if wanted(node) {
			taken = append(taken, node)
			return true
		}
		return false
	})
	return taken
}

// take removes the first child of each of some roles, and returns them in that order.
func (s *siblings) take(words ...string) (taken []*model.Node) {
	for _, word := range words {
		if index := slices.IndexFunc(s.nodes, called(word)); index >= 0 {
			taken = append(taken, s.nodes[index])
			s.nodes = slices.Delete(s.nodes, index, index+1)
		}
	}
	return taken
}

func called(words ...string) func(*model.Node) bool {
	return func(node *model.Node) bool { return slices.Contains(words, wordOf(node)) }
}

func ofKind(kind model.Kind) func(*model.Node) bool {
	return func(node *model.Node) bool { return node.Kind == kind }
}

// guessedWords are the roles that the fallback gives in so many words, while their addresses keep the stored ones.
var guessedWords = map[string]string{
	"query projection": "q", "key projection": "k", "value projection": "v", "output projection": "o",
	"gate projection": "gate", "up projection": "up", "down projection": "down",
	"fused query, key and value projection": "qkv",
}

// wordOf is a node's role among its siblings: the first step of its address below its parent's.
func wordOf(node *model.Node) string {
	if node.Parent == nil {
		return ""
	}
	word := strings.TrimPrefix(strings.TrimPrefix(node.Address, node.Parent.Address), "/")
	if end := strings.IndexAny(word, "/~"); end >= 0 {
		word = word[:end]
	}
	// A role is inherited, and a lonely module's tensor may lie several steps down.
	isOwn := node.Role != node.Parent.Role && strings.Count(strings.TrimSuffix(node.Label, ".weight"), ".") == 0
	if guessed, ok := guessedWords[node.Role]; ok && isOwn {
		return guessed
	}
	return word
}
