package workspace

import (
	"context"
	"errors"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/nodeset"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tql"
)

// longestSet keeps a link well within what browsers take.
const longestSet = 256 << 10

// nodeSets reads a model's sets of nodes, and keeps the latest.
type nodeSets struct {
	reader *nodeset.Reader
	memo   *schedule.Memo[filterKey, *nodeset.Set]
}

func newNodeSets(s *schedule.Scheduler, graph *model.Graph) nodeSets {
	const entryBytes, leastBytes = 48, 1 << 10
	sizeOf := func(set *nodeset.Set) int64 { return leastBytes + entryBytes*int64(set.Size()) }
	return nodeSets{nodeset.NewReader(graph), schedule.NewMemo[filterKey](s, "Filters and sets", sizeOf)}
}

// set reads the text of a set, or applies a filter.
func (m *Model) set(ctx context.Context, text string) (*nodeset.Set, error) {
	if nodeset.IsSet(text) {
		return m.sets.memo.Do(ctx, filterKey{text: text}, func(context.Context) (*nodeset.Set, error) {
			return nodeset.Of(m.Graph.Root, m.sets.reader.Nodes(text)...), nil
		})
	}
	query, key, err := m.compileFilter(text)
	if err != nil {
		return nil, err
	}
	return m.sets.memo.Do(ctx, key, func(ctx context.Context) (*nodeset.Set, error) {
		matches, err := m.matches(ctx, query)
		return nodeset.Of(m.Graph.Root, matches.Nodes...), err
	})
}

func (m *Model) union(ctx context.Context, texts []string) (*nodeset.Set, error) {
	var nodes []*model.Node
	for _, text := range texts {
		if nodeset.IsSet(text) {
			nodes = append(nodes, m.sets.reader.Nodes(text)...)
			continue
		}
		set, err := m.set(ctx, text)
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, set.Outermost()...)
	}
	return nodeset.Of(m.Graph.Root, nodes...), nil
}

// EditSet gives the result as addresses, so that it stays as it is while the index grows.
func (m *Model) EditSet(ctx context.Context, edit api.SetEdit) (api.EditedSet, error) {
	set, err := m.set(ctx, edit.Set)
	if err != nil {
		return api.EditedSet{}, err
	}
	operand, err := m.union(ctx, edit.Operands)
	if err != nil {
		return api.EditedSet{}, err
	}
	if set, err = m.change(set, edit.Change, operand); err != nil {
		return api.EditedSet{}, err
	}
	edited := api.EditedSet{Set: set.String(), Active: m.activeIn(set, edit.Active), Nodes: len(set.Outermost())}
	if len(edited.Set) > longestSet {
		return api.EditedSet{}, fault.New("", "these %d nodes are too scattered to keep in a link", edited.Nodes).
			WithCure("choose fewer, or narrow the views with a filter")
	}
	return edited, nil
}

func (m *Model) change(set *nodeset.Set, change string, operand *nodeset.Set) (*nodeset.Set, error) {
	switch {
	case change == "replace" && len(operand.Outermost()) == 0:
		return nil, fault.New("", "no tensor of this model is meant, so the selection stays").WithCure("choose others")
	case change == "replace":
		return operand, nil
	case change == "remove", change == "toggle" && set.ShareOfSet(operand) == nodeset.All:
		return set.Minus(operand), nil
	case change == "add", change == "toggle":
		return set.Union(operand), nil
	case change == "invert":
		return nodeset.Of(m.Graph.Root, m.Graph.Root).Minus(set), nil
	}
	return nil, fault.New(change, "no such change of a set").WithCure("use replace, add, remove, toggle or invert")
}

func (m *Model) activeIn(set *nodeset.Set, wanted []string) string {
	for _, address := range wanted {
		if node, found := m.Graph.Find(address); found && set.Share(node) == nodeset.All {
			return node.Address
		}
	}
	if nodes := set.Outermost(); len(nodes) > 0 {
		return nodes[0].Address
	}
	return ""
}

// Standings says how much of each subject is in a set. A filter with a mistake narrows nothing.
func (m *Model) Standings(ctx context.Context, question api.SetQuestion) (api.Standings, error) {
	set, err := m.set(ctx, question.Set)
	var mistake *tql.Error
	if errors.As(err, &mistake) {
		return api.Standings{Standings: slices.Repeat([]string{nodeset.All.String()}, len(question.Subjects))}, nil
	}
	if err != nil {
		return api.Standings{}, err
	}
	standings := make([]string, len(question.Subjects))
	for i, text := range question.Subjects {
		if node, found := m.Graph.Find(text); found && nodeset.IsSet(text) {
			standings[i] = set.Share(node).String()
			continue
		}
		subject, err := m.set(ctx, text)
		if err != nil {
			return api.Standings{}, err
		}
		standings[i] = set.ShareOfSet(subject).String()
	}
	return api.Standings{Standings: standings}, nil
}

// Places gives each address its coordinates on the address grid. One that the model lacks has none.
func (m *Model) Places(addresses []string) [][]api.Coordinate {
	places := make([][]api.Coordinate, len(addresses))
	for i, address := range addresses {
		places[i] = []api.Coordinate{}
		if node, found := m.Graph.Find(address); found {
			places[i] = gridOf(node)
		}
	}
	return places
}
