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
	// Of equal matches the shallower comes first, so that a module leads the tensors that match only through it.
	type rank struct{ cost, depth int }
	ranked := map[rank][]*model.Node{}
	var visit func(node *model.Node, depth int)
	visit = func(node *model.Node, depth int) {
		cost, matches := fuzzy.Match(node.Path, node.Name, node.Role)
		if node == named {
			cost, matches = -1, true
		}
		if matches && admits(node) {
			total++
			if equals := ranked[rank{cost, depth}]; len(equals) < mostMatches {
				ranked[rank{cost, depth}] = append(equals, node)
			}
		}
		for _, child := range node.Children {
			visit(child, depth+1)
		}
	}
	visit(m.Graph.Root, 0)
	bestFirst := func(a, b rank) int { return cmp.Or(a.cost-b.cost, a.depth-b.depth) }
	for _, next := range slices.SortedFunc(maps.Keys(ranked), bestFirst) {
		first = append(first, ranked[next]...)
	}
	return first[:min(len(first), mostMatches)], total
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
