package verdict

import (
	"context"
	"fmt"

	"tensormorph/internal/analysis"
	"tensormorph/internal/tensor"
)

// RoundingFloor bounds the singular values of the noise that storing a matrix in its type adds to it, and so to a
// change that ends in it. It is 0 for a type that is no floating-point one.
func RoundingFloor(ctx context.Context, env *analysis.Env, stored tensor.Matrix) (float64, error) {
	numbers := gridOf(stored.Tensor.DType())
	if numbers.dtype != stored.Tensor.DType() || stored.Whole().Count() == 0 {
		return 0, nil
	}
	key := fmt.Sprintf("rounding floor 1 of matrix %d in %v", stored.Number, stored.Layout)
	return analysis.Cached(ctx, env, stored.Tensor.Identity(), key, func(ctx context.Context) (float64, error) {
		type tally struct {
			tensor.Box
			variances
		}
		all := newVariances(stored.Layout.Rows, stored.Layout.Cols)
		err := scan(ctx, engineOf(env), &sheet{a: stored, b: stored}, func(p *piece) tally {
			t := tally{p.Box, newVariances(p.Rows, p.Cols)}
			for i := range p.Rows {
				_, values := p.row(i)
				for j, value := range values {
					variance := numbers.variance(value)
					t.variances[rows][i] += variance
					t.variances[columns][j] += variance
				}
			}
			return t
		}, func(t tally) { all.merge(t.variances, t.Box) })
		return all.noise().edge, err
	})
}
