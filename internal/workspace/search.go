package workspace

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/text"
)

const mostMatches = 500

// Search finds nodes by their paths, names and roles, the best match first. One that the query names leads.
func (m *Model) Search(query string) api.Matches {
	nodes, total := m.SearchAmong(query, func(*model.Node) bool { return true })
	return api.Matches{Nodes: m.rows(nodes), Total: total}
}

// SearchAmong is Search among the nodes that are admitted. It returns the first of them, and counts all.
func (m *Model) SearchAmong(query string, admits func(*model.Node) bool) (first []*model.Node, total int) {
	named, fuzzy := m.named(query), text.NewFuzzy(query)
	ranked, counts := map[matchRank][]*model.Node{}, map[matchRank]int{}
	var visit func(node *model.Node, depth int)
	visit = func(node *model.Node, depth int) {
		cost, matches := fuzzy.Match(node.Path, node.Name, node.Role)
		if node == named {
			cost, matches = -1, true
		}
		if matches && admits(node) {
			rank := matchRank{cost: cost, depth: depth, children: min(len(node.Children), 1)}
			if counts[rank]++; counts[rank] <= mostMatches {
				ranked[rank] = append(ranked[rank], node)
			}
		}
		for _, child := range node.Children {
			visit(child, depth+1)
		}
	}
	visit(m.Graph.Root, 0)
	ranks := slices.SortedFunc(maps.Keys(ranked), matchRank.compare)
	for _, rank := range ranks {
		// A word that is found as typed is no typo of another.
		if rank.cost/text.CostOfTypo == ranks[0].cost/text.CostOfTypo {
			first, total = append(first, ranked[rank]...), total+counts[rank]
		}
	}
	return first[:min(len(first), mostMatches)], total
}

// matchRank orders equally good matches so that a module leads the tensors that match only through it.
// Within one rank the tree's order holds.
type matchRank struct {
	cost, depth int
	children    int // 1 if there are any
}

func (a matchRank) compare(b matchRank) int {
	return cmp.Or(a.cost-b.cost, a.depth-b.depth, b.children-a.children)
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
		return valuesUnder(m.Graph.Root), nil
	}
	if node, ok := m.Graph.Find(glob); ok {
		return valuesUnder(node), nil
	}
	pattern, err := text.Glob(glob)
	if err != nil {
		return nil, fault.New(glob, "not a valid pattern").WithCure("write ranges from low to high, as in [0-3]")
	}
	var found []*model.Node
	m.Graph.Root.Walk(func(node *model.Node) bool {
		matches := pattern.MatchString(node.Name) || pattern.MatchString(node.Path) || pattern.MatchString(node.Address)
		if matches {
			found = append(found, valuesUnder(node)...)
		}
		return !matches
	})
	if len(found) > 0 {
		return found, nil
	}
	if !strings.ContainsAny(glob, "*?[") {
		if _, err := m.Node(glob); err != nil {
			return nil, err
		}
	}
	return nil, fault.New(glob, "no tensor matches").
		WithCure("a pattern must match a whole name, so it may need a * at either end, and `tmorph info` lists the names")
}
