package ops

import (
	"context"
	"fmt"

	"tensormorph/internal/analysis/spectral"
	"tensormorph/internal/compute"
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

// loraFactors gives A as [rank, in] and B as [out, rank], whose product is nearest to the task vector of a matrix.
func (c Call) loraFactors(storedInOut bool) (a, b tensor.Tensor, err error) {
	factors, err := c.factorise()
	if err != nil {
		return nil, nil, err
	}
	ins, outs := c.Layout.Cols, c.Layout.Rows
	// The product as [out, in], which for a matrix stored the other way round is Rightᵀ × Leftᵀ.
	usual := func() spectral.Product { return factors.result()[0] }
	if storedInOut {
		ins, outs = outs, ins
		usual = func() spectral.Product {
			stored := factors.result()[0]
			return spectral.Product{Left: stored.Right.T(), Right: stored.Left.T()}
		}
	}
	a = c.loraFactor("A", tensor.Shape{factors.rank, ins}, factors, func() compute.Matrix[float32] { return usual().Right })
	b = c.loraFactor("B", tensor.Shape{outs, factors.rank}, factors, func() compute.Matrix[float32] { return usual().Left })
	return a, b, nil
}

func (c Call) loraFactor(name string, shape tensor.Shape, factors factorisation, matrix func() compute.Matrix[float32]) tensor.Tensor {
	return tensor.NewComputed(tensor.Recipe{
		Shape: shape, DType: tensor.F32, Inputs: c.planes(), Sealed: true, Pass: factors,
		Key: fmt.Sprintf("%s of %s, in and out %t", name, c.key(), c.Node.StoredInOut()),
		Fill: func(_ context.Context, box tensor.Box, dst []float32) error {
			if factors.Work() > 0 {
				return fmt.Errorf("%s was read before its pass over the whole tensor", c.Op)
			}
			if count := factors.result()[0].NonFinite; count > 0 {
				return c.refuse("%d of its changes are NaN or ±Inf, which factors cannot hold", count).
					WithCure("put replace_nonfinite before %s, or leave the tensor out of the scope", c.Op)
			}
			values := matrix()
			for i := range box.Count() {
				dst[i] = values.At(int(box.Row+i/box.Cols), int(box.Col+i%box.Cols))
			}
			return nil
		},
	})
}
