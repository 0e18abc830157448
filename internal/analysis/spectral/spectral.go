// Package spectral finds singular values, principal components, low-rank reconstructions, correlations and the
// similarity of heads, experts and layers. Matrices are streamed as float32, and NaN and ±Inf count as 0.
//
// Nothing here may be called inside a scheduler's step, but for reading a lazy tensor whose pass has run.
package spectral

import (
	"context"
	"fmt"
	"math"

	"tensormorph/internal/analysis"
	"tensormorph/internal/fault"
	"tensormorph/internal/linalg"
	"tensormorph/internal/progress"
	"tensormorph/internal/tensor"
)

// version is part of every key in the cache. Raise it when results change.
const version = 1

// Side is the rows or the columns of a matrix.
type Side int

const (
	Rows Side = iota
	Cols
)

func (s Side) other() Side { return 1 - s }

func (s Side) String() string { return [...]string{"rows", "columns"}[s] }

// countIn is how many rows or columns a matrix has.
func (s Side) countIn(layout tensor.Layout) int64 {
	if s == Rows {
		return layout.Rows
	}
	return layout.Cols
}

// of is the first row or column of a box, and how many there are.
func (s Side) of(box tensor.Box) (first, count int64) {
	if s == Rows {
		return box.Row, box.Rows
	}
	return box.Col, box.Cols
}

// longSide is the rows of a matrix that is at least as tall as it is wide.
func longSide(layout tensor.Layout) Side {
	if layout.Rows >= layout.Cols {
		return Rows
	}
	return Cols
}

// fullRank is how many singular values a matrix has.
func fullRank(layout tensor.Layout) int { return int(min(layout.Rows, layout.Cols)) }

// job is a cached piece of work that shows in the list of jobs.
type job[T any] struct {
	label string
	of    tensor.Identity
	key   string
	work  float64
	run   func(ctx context.Context, engine linalg.Engine) (T, error)
}

func keyOf(m tensor.Matrix, what string, details ...any) string {
	return fmt.Sprintf("spectral %d %s %v of matrix %d, %d by %d", version, what, details, m.Number, m.Layout.Rows, m.Layout.Cols)
}

// outcome is a job's result as it is kept.
type outcome[T any] struct {
	Result T
	// MayBeOfDevice keeps it from those who need the CPU's bits, as morphs do. They keep their own under onCPU.
	MayBeOfDevice bool
}

const onCPU = ", on the CPU"

func (j job[T]) do(ctx context.Context, env *analysis.Env) (T, error) {
	work := func(ctx context.Context) (found outcome[T], err error) {
		total := int64(math.Min(j.work, 1<<62))
		err = env.Job(ctx, j.label, max(total, 1), func(ctx context.Context, task *progress.Task) error {
			found.Result, err = j.run(ctx, linalg.Engine{Scheduler: env.Scheduler, Backend: env.Backend, Task: task})
			return err
		})
		found.MayBeOfDevice = env.Backend.HasUsedDevice()
		return found, err
	}
	found, err := analysis.Cached(ctx, env, j.of, j.key, work)
	if err == nil && found.MayBeOfDevice && env.NeedsCPU {
		found, err = analysis.Cached(ctx, env, j.of, j.key+onCPU, work)
	}
	return found.Result, err
}

func (j job[T]) recall(env *analysis.Env) (T, bool) {
	found, isKnown := analysis.Recall[outcome[T]](env, j.of, j.key)
	if found.MayBeOfDevice && env.NeedsCPU {
		found, isKnown = analysis.Recall[outcome[T]](env, j.of, j.key+onCPU)
	}
	return found.Result, isKnown
}

// checkValues refuses a tensor that has nothing to analyse.
func checkValues(t tensor.Tensor) error {
	if err := tensor.WhyUnreadable(t); err != nil {
		return err
	}
	if t.DType() == tensor.C64 {
		return fault.New("", "complex values are read as magnitudes, so their analysis would mislead").
			WithCure("use a real tensor")
	}
	if t.Shape().Count() == 0 {
		return fault.New("", "a tensor of shape %v has no values to analyse", t.Shape()).WithCure("choose another")
	}
	return nil
}

func checkMatrix(m tensor.Matrix) error {
	if err := checkValues(m.Tensor); err != nil {
		return err
	}
	if m.Number < 0 || m.Number >= m.Layout.Matrices {
		return fault.New("", "there is no matrix %d", m.Number).WithCure("choose one from 0 to %d", m.Layout.Matrices-1)
	}
	return nil
}
