package linalg

import (
	"context"
	"math"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/cpu"
)

const (
	// A round on fewer rows than this is too short to share among cores, and roundsPerStep of them make a step.
	sharedRows, roundsPerStep = 1536, 16
	// shareValues is about how many values of a larger round one step takes.
	shareValues = 512 << 10
	// negligible is far below rounding, and keeps the noise of a singular matrix from shrinking into subnormals.
	negligible = 1e-50
)

// tridiagonal is Qᵀ A Q ÷ scale for a symmetric A, where Q is a product of Householder reflections I − uuᵀ.
type tridiagonal struct {
	diagonal []float64
	beside   []float64 // beside[i] joins i and i+1
	scale    float64
	// Row i holds, before its diagonal, the u that cleared it.
	reflectors compute.Matrix[float64]
}

// reduction clears one row in each round, from the last. A round's update is left for the next one to apply.
type reduction struct {
	tridiagonal
	pending cpu.Reflection
	shares  [][]float64 // of the product, one for each step of a round
}

// tridiagonalise reads and overwrites the lower triangle of a.
func (e Engine) tridiagonalise(ctx context.Context, a compute.Matrix[float64]) (tridiagonal, error) {
	vector := func() []float64 { return make([]float64, a.Rows) }
	r := reduction{
		tridiagonal: tridiagonal{diagonal: vector(), beside: vector(), reflectors: a},
		pending:     cpu.Reflection{V: vector(), W: vector(), Next: vector(), Product: vector()},
	}
	err := e.step(ctx, r.normalise)
	row := a.Rows - 1
	for ; row >= sharedRows && err == nil; row-- {
		r.begin(row)
		err = r.sweepOnAllCores(ctx, e, row)
		r.end(e, row)
	}
	for row >= 0 && err == nil {
		err = e.step(ctx, func() {
			for last := max(0, row-roundsPerStep); row >= last; row-- {
				r.begin(row)
				r.sweep(r.pending, 0, row)
				r.end(e, row)
			}
		})
	}
	return r.tridiagonal, err
}

func (r *reduction) normalise() {
	a := r.reflectors
	for row := range a.Rows {
		for _, value := range a.Row(row)[:row+1] {
			if size := math.Abs(value); size > r.scale {
				r.scale = size
			}
		}
	}
	if r.scale == 0 {
		return
	}
	for row := range a.Rows {
		Scale(a.Row(row)[:row+1], 1/r.scale)
	}
}

// begin brings a row up to date, and turns it into the reflector that clears it.
func (r *reduction) begin(row int) {
	values, v, w := r.reflectors.Row(row)[:row+1], r.pending.V[:row+1], r.pending.W[:row+1]
	addScaled(values, -v[row], w)
	addScaled(values, -w[row], v)
	r.diagonal[row] = values[row]
	if row > 0 {
		r.beside[row-1] = makeReflector(values[:row])
	}
	copy(r.pending.Next, values[:row])
	clear(r.pending.Product)
}

// makeReflector replaces x by the u for which (I − uuᵀ)x is zero but for its last value, which it returns.
func makeReflector(x []float64) float64 {
	end := len(x) - 1
	last, others := x[end], dot(x[:end], x[:end])
	if others < negligible {
		clear(x)
		return last
	}
	length := math.Copysign(math.Sqrt(others+last*last), last)
	x[end] += length
	Scale(x, 1/math.Sqrt(length*x[end]))
	return -length
}

func (r *reduction) sweep(reflection cpu.Reflection, first, end int) {
	for row := first; row < end; row++ {
		reflection.ReflectRow(r.reflectors.Row(row)[:row+1])
	}
}

func (r *reduction) sweepOnAllCores(ctx context.Context, e Engine, rows int) error {
	// An even number of bands of equal area, which two cores finish together.
	count := 2 * max(1, rows*rows/4/shareValues)
	edge := func(band int) int { return int(float64(rows) * math.Sqrt(float64(band)/float64(count))) }
	for len(r.shares) < count {
		r.shares = append(r.shares, make([]float64, rows))
	}
	err := e.steps(ctx, count, 0, func(band int) error {
		reflection := r.pending
		reflection.Product = r.shares[band]
		clear(reflection.Product)
		r.sweep(reflection, edge(band), edge(band+1))
		return nil
	})
	for band := range count {
		addScaled(r.pending.Product, 1, r.shares[band][:edge(band+1)])
	}
	return err
}

// end finds the w for which reflecting both sides of A subtracts uwᵀ + wuᵀ.
func (r *reduction) end(e Engine, rows int) {
	p := &r.pending
	addScaled(p.Product, -dot(p.Next[:rows], p.Product)/2, p.Next[:rows])
	p.V, p.Next = p.Next, p.V
	p.W, p.Product = p.Product, p.W
	e.Task.Add(reductionWeight * int64(rows) * int64(rows))
}

// reductionWeight is what the square of a round's rows counts for in multiply-adds of a product, which wait less for
// memory.
const reductionWeight = 4

// EigenWork is about how many multiply-adds Decompose and that many Vectors take.
func EigenWork(size, vectors int) float64 {
	return float64(size) * float64(size) * (reductionWeight*float64(size)/3 + float64(vectors))
}
