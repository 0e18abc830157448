package workspace

import (
	"context"
	"errors"

	"tensormorph/internal/analysis"
	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/tql"
)

// queryMemos keeps a model's latest answers, so that paging, sorting and redrawing repeat no work.
type queryMemos struct {
	results     *schedule.Memo[string, *tql.Result]
	orders      *schedule.Memo[orderKey, []int]
	filters     *schedule.Memo[filterKey, *Filter]
	expressions *schedule.Memo[string, placedNode]
	readings    *schedule.Shared[*model.Node, stats.Profile]
}

type orderKey struct {
	text string
	Order
}

// placedNode is a node, with the coordinates that its reference ended in.
type placedNode struct {
	node  *model.Node
	index []int64
}

func newQueryMemos(s *schedule.Scheduler) queryMemos {
	const name = "Query results"
	// An expression may come to hold the result of a pass, such as the factors of a reconstruction.
	const expressionBytes = 256 << 10
	const rowBytes, cellBytes, leastBytes = 128, 64, 64 << 10
	return queryMemos{
		results: schedule.NewMemo[string](s, name, func(result *tql.Result) int64 {
			return leastBytes + int64(len(result.Rows)*(rowBytes+cellBytes*len(result.Columns)))
		}),
		orders: schedule.NewMemo[orderKey](s, name, func(order []int) int64 { return leastBytes + 8*int64(len(order)) }),
		filters: schedule.NewMemo[filterKey](s, "Filters and sets", func(filter *Filter) int64 {
			return leastBytes + filter.bytes
		}),
		expressions: schedule.NewMemo[string](s, "Derived tensors", func(placedNode) int64 { return expressionBytes }),
		readings:    new(schedule.Shared[*model.Node, stats.Profile]),
	}
}

func (q queryMemos) close() {
	q.results.Close()
	q.orders.Close()
	q.filters.Close()
	q.expressions.Close()
}

// Source is the model as TQL sees it.
func (m *Model) Source() tql.Source {
	source := tql.Source{Graph: m.Graph, Profile: m.recall, Analyses: m.workspace.analyses, Plugins: m.workspace.plugged}
	if m.pair != nil {
		source.Comparison = queriedPair{m.pair.Pair, m}
	}
	if known := m.ancestry(); known != nil {
		source.Morph = known.Tree()
	}
	return source
}

func (m *Model) plan(text string) (*tql.Plan, error) {
	query, err := tql.Compile(text)
	if err != nil {
		return nil, err
	}
	return query.Bind(m.Source())
}

// Query runs TQL. Before anything is read, allow is told the most that it can cost, and may refuse.
// A mistake in the query is a *tql.Error.
func (m *Model) Query(ctx context.Context, text string, allow func(tql.Cost) error) (*tql.Result, error) {
	ctx = schedule.WithPriority(ctx, schedule.Analysis)
	allow = m.refusingLargeDownloads(allow)
	return m.memos.results.Do(ctx, text, func(ctx context.Context) (*tql.Result, error) {
		plan, err := m.plan(text)
		if err != nil {
			return nil, err
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(m.lifetime, cancel)()
		searcher := analysis.Searcher{Index: m.workspace.index, Scheduler: m.workspace.scheduler}
		return plan.Run(ctx, &tql.Reader{
			Allow: allow, Index: m.Index, Fetch: m.bring, Measure: m.Measure, Explain: m.Explain, Searcher: searcher,
		})
	})
}

// unconfirmedError stops a query whose cost the user has yet to see.
type unconfirmedError struct{ cost tql.Cost }

func (e unconfirmedError) Error() string { return "This needs " + e.cost.String() + "." }

// allowIf refuses any cost that is worth stating, until the user has confirmed it.
func allowIf(confirmed bool) func(tql.Cost) error {
	return func(cost tql.Cost) error {
		if needsConsent(cost, confirmed) {
			return unconfirmedError{cost}
		}
		return nil
	}
}

func needsConsent(cost tql.Cost, confirmed bool) bool { return !confirmed && cost.String() != "" }

// QueryPage runs TQL for the workbench, and returns one page of the result.
func (m *Model) QueryPage(ctx context.Context, request api.QueryRequest) (api.QueryResult, error) {
	page := api.QueryResult{Columns: []api.QueryColumn{}, Rows: []api.QueryRow{}, Notes: []string{}}
	if request.Saved {
		ctx = schedule.WithPriority(ctx, schedule.SavedQuery)
	}
	result, err := m.Query(ctx, request.Text, allowIf(request.Confirmed))
	if unconfirmed, is := errors.AsType[unconfirmedError](err); is {
		page.Cost = unconfirmed.Error()
		return page, nil
	}
	if err != nil {
		page.Problem, err = queryProblemOf(err)
		return page, err
	}
	key := orderKey{request.Text, Order{By: request.Sort, Descending: request.Descending}}
	order, err := m.memos.orders.Do(ctx, key, func(context.Context) ([]int, error) {
		return result.Order(request.Sort, request.Descending), nil
	})
	page.Total, page.Notes = len(result.Rows), result.Notes
	if result.Tensor != nil {
		page.Tensor = result.Tensor.Address
	}
	for _, column := range result.Columns {
		shown := api.QueryColumn{ID: column.ID, Numeric: column.Type == tql.Number, Metric: column.Metric}
		page.Columns = append(page.Columns, shown)
	}
	first := min(max(request.Offset, 0), page.Total)
	for place := first; place < min(page.Total, first+min(request.Limit, mostTableRows)); place++ {
		row := result.Rows[place]
		if order != nil {
			row = result.Rows[order[place]]
		}
		cells := result.Texts(row)
		for i, cell := range row.Cells {
			if request.Plain {
				cells[i] = cell.String()
			}
		}
		page.Rows = append(page.Rows, api.QueryRow{Reference: row.Reference(), Cells: cells})
	}
	return page, err
}
