package tql

import (
	"context"
	"runtime"
	"slices"

	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
)

// shareSize is how many tensors one core judges at a time.
const shareSize = 2048

// Matches is the outcome of a filter.
type Matches struct {
	Nodes []*model.Node
	// Undecided counts the tensors that are left out because their figures are not known yet.
	Undecided int
}

// Filter judges the tensors by what is known now, and reads nothing. The query must be a filter.
func (p *Plan) Filter(ctx context.Context) (Matches, error) {
	comparesTensors := slices.ContainsFunc(p.stages, func(s stage) bool { return s.kind != whereStage })
	if comparesTensors || len(p.found.nodes) <= shareSize {
		return p.filterAmong(ctx, p.found.nodes)
	}
	shares := slices.Collect(slices.Chunk(p.found.nodes, shareSize))
	outcomes := make([]Matches, len(shares))
	err := schedule.ForEach(ctx, runtime.GOMAXPROCS(0), len(shares), func(ctx context.Context, i int) (err error) {
		outcomes[i], err = p.filterAmong(ctx, shares[i])
		return err
	})
	var whole Matches
	for _, outcome := range outcomes {
		whole.Nodes = append(whole.Nodes, outcome.Nodes...)
		whole.Undecided += outcome.Undecided
	}
	return whole, err
}

func (p *Plan) filterAmong(ctx context.Context, nodes []*model.Node) (Matches, error) {
	r := p.newRun(ctx, nil)
	r.isFilter = true
	rows, err := r.through(rowsOf(nodes), p.stages)
	return Matches{Nodes: nodesOf(rows), Undecided: r.undecided}, err
}
