package nodeset

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"tensormorph/internal/grid"
	"tensormorph/internal/model"
)

const (
	separator = ";"
	anyNumber = "*"
	rangeMark = ".."
	// slot stands for a number in a skeleton. An address would spell it %23.
	slot = "#"
)

// span is a range of numbers, with both ends included.
type span struct{ first, last int64 }

// pattern is an address in which each number is a range.
type pattern struct {
	skeleton string
	spans    []span
}

func spanIn(step string) (span, bool) {
	if step == anyNumber {
		return span{0, math.MaxInt64}, true
	}
	from, to, isRange := strings.Cut(step, rangeMark)
	if !isRange {
		to = from
	}
	first, hasFirst := grid.NumberIn(from)
	last, hasLast := grid.NumberIn(to)
	return span{first, last}, hasFirst && hasLast
}

func parsePattern(text string) pattern {
	var spans []span
	steps := strings.Split(text, "/")
	for i, step := range steps {
		if found, ok := spanIn(step); ok {
			steps[i], spans = slot, append(spans, found)
		}
	}
	return pattern{strings.Join(steps, "/"), spans}
}

func (p pattern) String() string {
	text := p.skeleton
	for _, each := range p.spans {
		written := strconv.FormatInt(each.first, 10)
		if each.last != each.first {
			written += rangeMark + strconv.FormatInt(each.last, 10)
		}
		text = strings.Replace(text, slot, written, 1)
	}
	return text
}

// String spells the set as its outermost addresses, joined by ";", with runs of numbers as ranges:
// /layer/0..11/attn/q/weight;/head/weight.
func (s *Set) String() string {
	var skeletons []string
	alike := map[string][]pattern{}
	for _, node := range s.outermost {
		p := parsePattern(node.Address)
		if alike[p.skeleton] == nil {
			skeletons = append(skeletons, p.skeleton)
		}
		alike[p.skeleton] = append(alike[p.skeleton], p)
	}
	var terms []string
	for _, skeleton := range skeletons {
		patterns := alike[skeleton]
		for axis := len(patterns[0].spans) - 1; axis >= 0; axis-- {
			patterns = mergeAlong(patterns, axis)
		}
		for _, p := range patterns {
			terms = append(terms, p.String())
		}
	}
	return strings.Join(terms, separator)
}

// mergeAlong joins the patterns that are neighbours along one number, and equal in the others.
func mergeAlong(patterns []pattern, axis int) []pattern {
	compareOthers := func(a, b pattern) int {
		for i := range a.spans {
			order := cmp.Or(cmp.Compare(a.spans[i].first, b.spans[i].first), cmp.Compare(a.spans[i].last, b.spans[i].last))
			if i != axis && order != 0 {
				return order
			}
		}
		return 0
	}
	slices.SortFunc(patterns, func(a, b pattern) int {
		return cmp.Or(compareOthers(a, b), cmp.Compare(a.spans[axis].first, b.spans[axis].first))
	})
	merged := patterns[:1]
	for _, next := range patterns[1:] {
		last := merged[len(merged)-1]
		if compareOthers(last, next) == 0 && last.spans[axis].last+1 == next.spans[axis].first {
			last.spans[axis].last = next.spans[axis].last
		} else {
			merged = append(merged, next)
		}
	}
	return merged
}

// numbered is a node under the numbers in its address.
type numbered struct {
	node    *model.Node
	numbers []span
}

// Reader finds the nodes that a set's text names in one graph.
type Reader struct {
	graph *model.Graph
	// bySkeleton is made when the first range is read.
	bySkeleton func() map[string][]numbered
}

// NewReader returns the reader of a graph.
func NewReader(graph *model.Graph) *Reader {
	return &Reader{graph, sync.OnceValue(func() map[string][]numbered { return indexBySkeleton(graph.Root) })}
}

func indexBySkeleton(root *model.Node) map[string][]numbered {
	index := map[string][]numbered{}
	add := func(address string, node *model.Node) {
		if p := parsePattern(address); len(p.spans) > 0 {
			index[p.skeleton] = append(index[p.skeleton], numbered{node, p.spans})
		}
	}
	root.Walk(func(node *model.Node) bool {
		add(node.Address, node)
		if node.Kind == model.KindPart && node.Number != model.Unnumbered {
			// An expert of a stack has no node, so its address stands for its parts.
			step := "/expert/" + strconv.FormatInt(node.Number, 10)
			if before, _, found := strings.Cut(node.Address, step+"/"); found {
				add(before+step, node)
			}
		}
		return true
	})
	return index
}

// IsSet tells a set's text from a query's.
func IsSet(text string) bool { return text == "" || text[0] == '/' }

// Nodes reads what String writes, where "*" is also any number. What the model lacks is left out, so that one text
// serves several models.
func (r *Reader) Nodes(text string) []*model.Node {
	var nodes []*model.Node
	for term := range strings.SplitSeq(text, separator) {
		if node, found := r.graph.Find(term); found && term != "" {
			nodes = append(nodes, node)
		} else if p := parsePattern(term); len(p.spans) > 0 {
			nodes = r.appendMatches(nodes, p)
		}
	}
	return nodes
}

func (r *Reader) appendMatches(nodes []*model.Node, p pattern) []*model.Node {
	// A module with a single tensor has no node.
	for _, skeleton := range []string{p.skeleton, p.skeleton + "/weight"} {
		for _, candidate := range r.bySkeleton()[skeleton] {
			if slices.EqualFunc(p.spans, candidate.numbers, span.holds) {
				nodes = append(nodes, candidate.node)
			}
		}
	}
	return nodes
}

func (s span) holds(other span) bool { return s.first <= other.first && other.last <= s.last }
