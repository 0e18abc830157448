package workspace

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/text"
)

const mostMatches = 500

// SearchAmong finds admitted nodes by their paths, names and roles, the best match first. One that the query names
// leads. It returns the first of them, and counts all. admits is called from several goroutines.
func (m *Model) SearchAmong(query string, admits func(*model.Node) bool) (first []*model.Node, total int) {
	named, shares := m.named(query), m.searchable()
	found := make([]tiers, len(shares))
	var workers sync.WaitGroup
	for i, share := range shares {
		workers.Go(func() { found[i] = share.match(query, named, admits) })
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

// searchShare is the nodes that one core searches, in the tree's order.
type searchShare struct {
	candidates []searchCandidate
	corpus     *text.Corpus
}

type searchCandidate struct {
	node            *model.Node
	depth, children int32
}

func searchSharesOf(root *model.Node) []*searchShare {
	candidates := make([]searchCandidate, 0, root.Tensors+root.Tensors/2)
	var list func(node *model.Node, depth int32)
	list = func(node *model.Node, depth int32) {
		// The two sides under each tensor of a comparison would say the same again.
		if !node.IsSide() {
			one := searchCandidate{node: node, depth: depth}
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
	var shares []*searchShare
	var workers sync.WaitGroup
	for chunk := range slices.Chunk(candidates, len(candidates)/runtime.GOMAXPROCS(0)+1) {
		share := &searchShare{candidates: chunk}
		shares = append(shares, share)
		workers.Go(func() {
			share.corpus = text.NewCorpus(len(chunk), func(i int) [3]string {
				return [3]string{chunk[i].node.Path, chunk[i].node.Name, chunk[i].node.Role}
			})
		})
	}
	workers.Wait()
	return shares
}

func (s *searchShare) match(query string, leftOut *model.Node, admits func(*model.Node) bool) tiers {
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

// named is the node that a query names, with or without coordinates. Unlike Node, it spends nothing on suggestions.
func (m *Model) named(query string) *model.Node {
	beforeCoordinates := query
	if open := strings.LastIndexByte(query, '['); open > 0 {
		beforeCoordinates = query[:open]
	}
	for _, reference := range []string{query, strings.TrimSpace(query), strings.TrimSpace(beforeCoordinates)} {
		if node, ok := m.Graph.Find(reference); ok {
			return node
		}
	}
	return nil
}

// Select lists the tensors at or under every node whose name, path or address matches a glob, or all of them for "".
// A part or a plane is listed if it matches and its tensor does not.
func (m *Model) Select(glob string) ([]*model.Node, error) {
	if glob == "" {
		return m.Graph.Root.ValuesUnder(), nil
	}
	if found, err := selectIn(m.Graph, glob); err != nil || len(found) > 0 {
		return found, err
	}
	if _, isEmptyGroup := m.Graph.Find(glob); isEmptyGroup {
		return nil, nil
	}
	if !strings.ContainsAny(glob, "*?[") {
		if _, err := m.Node(glob); err != nil {
			return nil, err
		}
	}
	return nil, fault.New(glob, "no tensor matches").
		WithCure("a pattern must match a whole name, so it may need a * at either end, and `tmorph info` lists the names")
}

// selectIn is Select, but a glob that matches nothing is no error.
func selectIn(graph *model.Graph, glob string) (found []*model.Node, err error) {
	if node, ok := graph.Find(glob); ok {
		return node.ValuesUnder(), nil
	}
	fits, err := text.Matcher(glob)
	if err != nil {
		return nil, fault.New(glob, "not a valid pattern").WithCure("write ranges from low to high, as in [0-3]")
	}
	graph.Root.Walk(func(node *model.Node) bool {
		matches := fits(node.Name) || fits(node.Path) || fits(node.Address)
		if matches {
			found = append(found, node.ValuesUnder()...)
		}
		return !matches
	})
	return found, nil
}
