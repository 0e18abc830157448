package ops

import (
	"context"

	"tensormorph/internal/analysis/spectral"
	"tensormorph/internal/fault"
	"tensormorph/internal/tensor"
)

// rankLimits keeps a rank an int everywhere. What a matrix allows is checked for each.
var rankLimits = &[2]float64{1, 1 << 20}

// factorisation is the pass that finds the best product of some rank for each matrix of a call's task vector.
type factorisation struct {
	*pass[[]spectral.Product]
	rank int64
	work float64
}

// factorise takes the parameter "rank", and lowers it to the full rank.
func (c Call) factorise() (factorisation, error) {
	rank := min(int64(c.Params.Number("rank")), c.Layout.Rows, c.Layout.Cols)
	first := tensor.Matrix{Tensor: c.taskVector(), Layout: c.Layout}
	work, err := spectral.ProductWork(first, int(rank))
	if err != nil {
		refusal := fault.From(err)
		return factorisation{}, c.refuse("%s", refusal.Cause).WithCure("%s", refusal.Cure)
	}
	products := newPass(c, "Factors", func(ctx context.Context) ([]spectral.Product, error) {
		found := make([]spectral.Product, c.Layout.Matrices)
		for matrix := first; matrix.Number < c.Layout.Matrices; matrix.Number++ {
			var err error
			if found[matrix.Number], err = spectral.BestProduct(ctx, c.Env, matrix, int(rank)); err != nil {
				return nil, err
			}
		}
		return found, nil
	}, rank, c.Layout)
	return factorisation{products, rank, work * float64(c.Layout.Matrices)}, nil
}

// Work is far more than the one read that other passes take.
func (f factorisation) Work() float64 {
	if f.pass.Work() == 0 {
		return 0
	}
	return f.work
}
