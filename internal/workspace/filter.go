package workspace

import (
	"context"
	"slices"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/tql"
)

// Filter is the tensors that pass a query, by what was indexed when it was made. A nil Filter passes everything.
type Filter struct {
	matches, undecided int
	bytes              int64
	// counts has the number of matches at or under each node.
	counts *model.ByNode[tally]
}

type tally struct {
	count   int32
	isMatch bool
}

type filterKey struct {
	text string
	// indexed is the number of profiles and analyses known, or 0 for a filter that needs none.
	indexed int
}

// Filter applies a query to what is known now. It never downloads or indexes. An empty text gives nil.
func (m *Model) Filter(ctx context.Context, text string) (*Filter, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	query, key, err := m.compileFilter(text)
	if err != nil {
		return nil, err
	}
	return m.memos.filters.Do(ctx, key, func(ctx context.Context) (*Filter, error) {
		matches, err := m.matches(ctx, query)
		return newFilter(m.Graph, matches), err
	})
}

func (m *Model) compileFilter(text string) (*tql.Query, filterKey, error) {
	query, err := tql.CompileFilter(text)
	key := filterKey{text: text}
	if err == nil && query.NeedsIndex() {
		key.indexed = m.known.profileCount() + m.workspace.analyses.Cache.Computed()
	}
	return query, key, err
}

func (m *Model) matches(ctx context.Context, query *tql.Query) (tql.Matches, error) {
	plan, err := query.Bind(m.Source())
	if err != nil {
		return tql.Matches{}, err
	}
	return plan.Filter(ctx)
}

func newFilter(graph *model.Graph, matches tql.Matches) *Filter {
	f := &Filter{matches: len(matches.Nodes), undecided: matches.Undecided, bytes: 8 * int64(graph.Size())}
	f.counts = model.NewByNode[tally](graph)
	for _, node := range matches.Nodes {
		for above := node; above != nil; above = above.Parent {
			found := f.counts.At(above)
			*found = tally{count: found.count + 1, isMatch: found.isMatch || above == node}
		}
	}
	return f
}

func (f *Filter) countUnder(node *model.Node) int {
	if f == nil {
		return 0
	}
	return int(f.counts.Get(node).count)
}

// holds reports whether a node is a match, has one under it, or is a part or a plane of one.
func (f *Filter) holds(node *model.Node) bool {
	if f == nil || f.counts.Get(node).count > 0 {
		return true
	}
	for above := node.Parent; above != nil && above.Values != nil; above = above.Parent {
		if f.counts.Get(above).isMatch {
			return true
		}
	}
	return false
}

func (f *Filter) narrow(nodes []*model.Node) []*model.Node {
	if f == nil {
		return nodes
	}
	return slices.DeleteFunc(slices.Clone(nodes), func(node *model.Node) bool { return !f.holds(node) })
}

func (m *Model) filteredRows(nodes []*model.Node, filter *Filter) []api.Node {
	rows := m.rows(nodes)
	for i, node := range nodes {
		rows[i].Matches = filter.countUnder(node)
	}
	return rows
}

// SearchWithin is Search among the nodes that the filter holds.
func (m *Model) SearchWithin(query string, filter *Filter) api.Matches {
	nodes, total := m.searchable().Among(query, filter.holds)
	return api.Matches{Nodes: m.filteredRows(nodes, filter), Total: total}
}

// FilterState says how a filter stands to the model, and to one node.
func (m *Model) FilterState(ctx context.Context, text string, node *model.Node) (api.FilterState, error) {
	filter, err := m.Filter(ctx, text)
	if err != nil {
		problem, err := queryProblemOf(err)
		return api.FilterState{Problem: problem, Holds: true}, err
	}
	if filter == nil {
		return api.FilterState{Matches: m.Graph.Root.Tensors, Holds: true}, nil
	}
	return api.FilterState{Matches: filter.matches, Undecided: filter.undecided, Holds: filter.holds(node)}, nil
}
