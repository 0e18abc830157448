package workspace

import (
	"context"
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/fault"
	"tensormorph/internal/tql"
)

// mostRowsOfSteps bounds the result of a query over all the steps of a run.
const mostRowsOfSteps = 1_000_000

// QuerySteps runs a query on each step of a run in turn, and joins the results. One step is open at a time.
func (m *Model) QuerySteps(ctx context.Context, text string, allow func(tql.Cost) error) (*tql.Result, error) {
	if err := m.needRun(); err != nil {
		return nil, err
	}
	all, steps := &tql.Result{}, m.Run().Probe.Steps()
	// A name may be missing from some steps, as a gradient is from those that had no backward pass.
	var misfit error
	misfits := 0
	for _, step := range steps {
		result, err := m.queryStep(ctx, step, text, allow)
		if _, isMistake := errors.AsType[*tql.Error](err); isMistake {
			misfit, misfits = err, misfits+1
			continue
		}
		if err != nil {
			return nil, err
		}
		if all.AddStep(step, result); len(all.Rows) > mostRowsOfSteps {
			return nil, fault.New(m.Label, "the query gives over %s rows by step %d", humanize.Comma(mostRowsOfSteps), step).
				WithCure("narrow it, or end it with | top 10")
		}
	}
	if misfits == len(steps) {
		return nil, misfit
	}
	if misfits > 0 {
		all.Notes = append(all.Notes, fmt.Sprintf("The query does not fit %s: %v", english.Plural(misfits, "step", ""), misfit))
	}
	return all, nil
}

func (m *Model) queryStep(ctx context.Context, step int64, text string, allow func(tql.Cost) error) (*tql.Result, error) {
	at, err := m.OpenStep(ctx, step)
	if err != nil {
		return nil, err
	}
	defer at.Close()
	return at.Query(ctx, text, allow)
}
