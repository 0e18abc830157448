package tql

import (
	"context"

	"tensormorph/internal/model"
)

// Plan is a query whose names have been found in one model. Its methods may be called from many goroutines.
type Plan struct {
	*Query
	from   Source
	found  resolved
	pinned []*model.Node
	// slicesMany says that found is a set whose tensors are yet to be sliced.
	slicesMany bool
}

// Bind checks the query's names and shapes against a model. It reads only headers. The error is an *Error.
func (q *Query) Bind(source Source) (plan *Plan, err error) {
	if q.awaitsPlugins && source.Plugins != nil {
		if q, err = compileFor(source.Plugins, q.text); err != nil {
			return nil, err
		}
	}
	defer catch(q.text, &err)
	if q.compared != nil {
		requireComparison(source, *q.compared)
	}
	for _, check := range q.sourceChecks {
		check(source)
	}
	if q.analysed != nil {
		requireAnalyses(source, *q.analysed)
	}
	bound := &Plan{Query: q, from: source}
	if each := q.source.each; each != nil {
		bound.found = each.set.resolve(source)
		bound.slicesMany = !each.isOfOne(bound.found)
	}
	if !bound.slicesMany {
		bound.found = q.source.resolve(source)
	}
	for _, one := range q.pinned {
		bound.pinned = append(bound.pinned, one.resolve(source).nodes[0])
	}
	return bound, nil
}

// Run answers the query in full, and has the reader bring what that takes.
func (p *Plan) Run(ctx context.Context, reader *Reader) (*Result, error) {
	r := p.newRun(ctx, reader)
	r.unreadable = map[*model.Node]bool{}
	rows, err := r.sourceRows()
	if err != nil {
		return nil, err
	}
	if rows, err = r.through(rows, p.stages); err != nil {
		return nil, err
	}
	return r.result(rows)
}

func (p *Plan) newRun(ctx context.Context, reader *Reader) *run {
	return &run{plan: p, ctx: ctx, reader: reader, frame: frame{source: p.from, pinned: p.pinned}}
}

func rowsOf(nodes []*model.Node) []row {
	rows := make([]row, len(nodes))
	for i, node := range nodes {
		rows[i].node = node
	}
	return rows
}

// run is one pass of rows through a plan.
type run struct {
	frame
	plan *Plan
	ctx  context.Context
	// reader is nil for a filter, which drops the rows that it cannot judge and counts them as undecided.
	reader    *Reader
	undecided int
	// remaining is the stages after the one under way.
	remaining []stage
	// places has the slices of a plan that slicesMany.
	places map[*model.Node]resolved
	// wasCut says that there were more values than rows could be made of.
	wasCut bool
	// searchesLater is set while the rows are tensors whose values will be read.
	searchesLater bool
	// allowed and analysisAllowed say that the cost of reading, and that of measurements, have been stated.
	allowed, analysisAllowed bool
	notes                    []string
}

func (r *run) through(rows []row, stages []stage) (_ []row, err error) {
	for i, next := range stages {
		r.remaining = stages[i+1:]
		switch next.kind {
		case whereStage:
			rows, err = r.where(rows, connect(false, next.terms))
		case sortStage:
			wanted := len(rows)
			if len(r.remaining) > 0 && r.remaining[0].kind == topStage {
				wanted = r.remaining[0].count
			}
			rows, err = r.sort(rows, next.terms, next.descending, wanted)
		case topStage:
			rows = rows[:min(len(rows), next.count)]
		case groupStage:
			rows, err = r.group(rows, next.terms)
		}
		if err != nil {
			return nil, err
		}
	}
	r.remaining = nil
	return rows, nil
}

// interrupted looks at the context only now and then, since that costs as much as a row.
func (r *run) interrupted(rowNumber int) bool { return rowNumber%256 == 0 && r.ctx.Err() != nil }

func (r *run) leaveUndecided() {
	r.undecided, r.lacking, r.unmeasured = r.undecided+1, r.lacking[:0], r.unmeasured[:0]
}

// supply brings what the last pass over the rows found lacking. Profiles come first, since they may spare analysis.
func (r *run) supply(rows []row) error {
	if len(r.lacking) == 0 {
		return r.measureLacking(rows)
	}
	r.unmeasured = nil
	return r.indexLacking(rows)
}

// where may reuse the rows' slice.
func (r *run) where(rows []row, condition *expression) ([]row, error) {
	for {
		kept, unsettled := rows[:0], false
		for i, one := range rows {
			if r.interrupted(i) {
				return nil, r.ctx.Err()
			}
			verdict := r.evaluate(condition, one)
			switch isPending := verdict.kind == pendingKind; {
			case isPending && r.reader == nil:
				r.leaveUndecided()
			case isPending || verdict.isTrue():
				kept, unsettled = append(kept, one), unsettled || isPending
			}
		}
		// With nothing lacking, a pending row is a tensor whose values have yet to be searched.
		if rows = kept; !unsettled || !r.lacks() {
			return rows, nil
		}
		if err := r.supply(rows); err != nil {
			return nil, err
		}
	}
}

// tabulate takes each term of each row. A filter drops the rows for which one is pending. It may reuse their slice.
func (r *run) tabulate(rows []row, terms []*expression) (kept []row, table [][]Value, err error) {
	for {
		// Only a filter drops rows, and it makes one pass, so they can stay where they are.
		kept, table = rows[:0], make([][]Value, 0, len(rows))
		cells := make([]Value, 0, len(rows)*len(terms))
		for i, one := range rows {
			if r.interrupted(i) {
				return nil, nil, r.ctx.Err()
			}
			for _, term := range terms {
				cells = append(cells, r.evaluate(term, one))
			}
			if r.reader == nil && r.lacks() {
				r.leaveUndecided()
				continue
			}
			kept, table = append(kept, one), append(table, cells[len(cells)-len(terms):])
		}
		if !r.lacks() {
			return kept, table, nil
		}
		if err := r.supply(rows); err != nil {
			return nil, nil, err
		}
	}
}
