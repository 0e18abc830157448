package spectral

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"tensormorph/internal/analysis"
	"tensormorph/internal/fault"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

// mostHeld bounds the float32 values, or their like, that one lazy tensor or comparison holds.
const mostHeld = 64 << 20

var errNotRun = errors.New("a lazy tensor was read before its analysis had run")

// pass is a tensor.Pass of one job for each matrix of a stack. It holds their results, so that reads need no cache.
type pass[T any] struct {
	env *analysis.Env
	job func(matrix int64) job[T]
	// keep cuts a result down to what reads need. It may be nil.
	keep    func(T) T
	results []atomic.Pointer[T]
}

// newPass refuses a stack whose results, of about size float32 values each, cannot be held.
func newPass[T any](env *analysis.Env, matrices, size int64, jobFor func(matrix int64) job[T]) (*pass[T], error) {
	// Even the smallest result has a file of its own in the cache.
	const overhead = 4096
	if matrices > mostHeld/(size+overhead) {
		return nil, fault.New("", "the analyses of %d matrices are too large to hold at once", matrices).
			WithCure("take some of them, as in [0]")
	}
	return &pass[T]{env: env, job: jobFor, results: make([]atomic.Pointer[T], matrices)}, nil
}

func (p *pass[T]) hold(matrix int, result T) {
	if p.keep != nil {
		result = p.keep(result)
	}
	p.results[matrix].Store(&result)
}

// isDone also takes up a result that the cache has.
func (p *pass[T]) isDone(matrix int) bool {
	if p.results[matrix].Load() != nil {
		return true
	}
	result, found := p.job(int64(matrix)).recall(p.env)
	if found {
		p.hold(matrix, result)
	}
	return found
}

func (p *pass[T]) Work() (work float64) {
	for matrix := range p.results {
		if !p.isDone(matrix) {
			work += p.job(int64(matrix)).work
		}
	}
	return work
}

func (p *pass[T]) Run(ctx context.Context) error {
	return schedule.ForEach(ctx, 1, len(p.results), func(ctx context.Context, matrix int) error {
		if p.results[matrix].Load() != nil {
			return nil
		}
		result, err := p.job(int64(matrix)).do(ctx, p.env)
		if err == nil {
			p.hold(matrix, result)
		}
		return err
	})
}

// stack describes a lazy tensor with one matrix of rows × cols for each result of a pass.
type stack[T any] struct {
	key        string
	shape      tensor.Shape
	rows, cols int64
	inputs     []tensor.Plane
	pass       *pass[T]
	// workPerValue is that of fill, where it is much.
	workPerValue float64
	fill         func(ctx context.Context, matrix int64, result T, box tensor.Box, dst []float32) error
}

func (s stack[T]) tensor() *tensor.Computed {
	return tensor.NewComputed(tensor.Recipe{
		Shape: s.shape, DType: tensor.F32, Key: s.key, Inputs: s.inputs, Width: s.cols, Pass: s.pass, Fill: s.fillMatrices,
		WorkPerValue: s.workPerValue,
	})
}

func (s stack[T]) fillMatrices(ctx context.Context, box tensor.Box, dst []float32) error {
	for row, end := box.Row, box.Row+box.Rows; row < end; {
		matrix := row / s.rows
		if !s.pass.isDone(int(matrix)) {
			return errNotRun
		}
		part := tensor.Box{Row: row % s.rows, Col: box.Col, Rows: min(end-row, s.rows-row%s.rows), Cols: box.Cols}
		if err := s.fill(ctx, matrix, *s.pass.results[matrix].Load(), part, dst[:part.Count()]); err != nil {
			return err
		}
		row, dst = row+part.Rows, dst[part.Count():]
	}
	return nil
}

func inputOf(t tensor.Tensor) []tensor.Plane { return []tensor.Plane{{Role: "input", Tensor: t}} }

// stacked is the axes that choose a tensor's matrix, and then the given ones.
func stacked(t tensor.Tensor, layout tensor.Layout, axes ...int64) tensor.Shape {
	return slices.Concat(t.Shape()[:layout.RowAxis], axes)
}
