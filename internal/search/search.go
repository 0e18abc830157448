// Package search finds the nodes of a graph: by a few roughly typed words, or by a glob.
package search

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"tensormorph/internal/model"
	"tensormorph/internal/text"
)

const mostMatches = 500

// Index is a graph made ready for searching.
type Index struct {
	graph  *model.Graph
	shares []*share
}

// New uses every core.
func New(graph *model.Graph) *Index { return &Index{graph, sharesOf(graph.Root)} }

// Among finds admitted nodes by their paths, names and roles, the best match first. One that the query names
// leads. It returns the first of them, and counts all. admits is called from several goroutines.
func (x *Index) Among(query string, admits func(*model.Node) bool) (first []*model.Node, total int) {
	named := x.named(query)
	found := make([]tiers, len(x.shares))
	var workers sync.WaitGroup
	for i, one := range x.shares {
		workers.Go(func() { found[i] = one.match(query, named, admits) })
	}
	workers.Wait()
	tiers := tiers{}
	if named != nil && admits(named) {
		tiers.of(matchRank{cost: -1}).add(1, named)
	}
	for _, ofShare := range found {
		for rank, equals := range ofShare {
			tiers.of(rank).add(equals.count, equals.first...)
		}
	}
	ranks := slices.SortedFunc(maps.Keys(tiers), matchRank.compare)
	for _, rank := range ranks {
		// A word that is found as typed is no typo of another.
		if rank.cost/text.CostOfTypo == ranks[0].cost/text.CostOfTypo {
			first, total = append(first, tiers[rank].first...), total+tiers[rank].count
		}
	}
	return first[:min(len(first), mostMatches)], total
}

// tier is the matches of one rank.
type tier struct {
	first []*model.Node
	count int
}

func (t *tier) add(count int, first ...*model.Node) {
	t.count, t.first = t.count+count, append(t.first, first[:min(len(first), mostMatches-len(t.first))]...)
}

type tiers map[matchRank]*tier

func (t tiers) of(rank matchRank) *tier {
	if t[rank] == nil {
		t[rank] = &tier{}
	}
	return t[rank]
}

// share is the nodes that one core searches, in the tree's order.
type share struct {
	candidates []candidate
	corpus     *text.Corpus
}

type candidate struct {
	node            *model.Node
	depth, children int32
}

func sharesOf(root *model.Node) []*share {
	candidates := make([]candidate, 0, root.Tensors+root.Tensors/2)
	var list func(node *model.Node, depth int32)
	list = func(node *model.Node, depth int32) {
		// The two sides under each tensor of a comparison would say the same again.
		if !node.IsSide() {
			one := candidate{node: node, depth: depth}
			if len(node.Children) > 0 && !node.Children[0].IsSide() {
				one.children = 1
			}
			candidates = append(candidates, one)
		}
		for _, child := range node.Children {
			list(child, depth+1)
		}
	}
	list(root, 0)
	var shares []*share
	var workers sync.WaitGroup
	for chunk := range slices.Chunk(candidates, len(candidates)/runtime.GOMAXPROCS(0)+1) {
		one := &share{candidates: chunk}
		shares = append(shares, one)
		workers.Go(func() {
			one.corpus = text.NewCorpus(len(chunk), func(i int) [3]string {
				return [3]string{chunk[i].node.Path, chunk[i].node.Name, chunk[i].node.Role}
			})
		})
	}
	workers.Wait()
	return shares
}

func (s *share) match(query string, leftOut *model.Node, admits func(*model.Node) bool) tiers {
	found := tiers{}
	var rank matchRank
	var equals *tier
	for i, cost := range s.corpus.Matches(query) {
		one := s.candidates[i]
		if one.node == leftOut || !admits(one.node) {
			continue
		}
		if own := (matchRank{cost, one.depth, one.children}); equals == nil || own != rank {
			rank, equals = own, found.of(own)
		}
		equals.add(1, one.node)
	}
	return found
}

// matchRank orders equally good matches so that a module leads the tensors that match only through it.
// Within one rank the tree's order holds.
type matchRank struct {
	cost     int
	depth    int32
	children int32 // 1 if there are any
}

func (a matchRank) compare(b matchRank) int {
	return cmp.Or(cmp.Compare(a.cost, b.cost), cmp.Compare(a.depth, b.depth), cmp.Compare(b.children, a.children))
}

// named is the node that a query names, with or without coordinates.
func (x *Index) named(query string) *model.Node {
	beforeCoordinates := query
	if open := strings.LastIndexByte(query, '['); open > 0 {
		beforeCoordinates = query[:open]
	}
	for _, reference := range []string{query, strings.TrimSpace(query), strings.TrimSpace(beforeCoordinates)} {
		if node, ok := x.graph.Find(reference); ok {
			return node
		}
	}
	return nil
}
