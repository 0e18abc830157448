// Package quantloss measures what a real quantiser did: it sets the quantised side of a pair against the other.
package quantloss

import (
	"context"
	"fmt"

	"tensormorph/internal/analysis"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

const (
	// methodVersion is part of every cached result's key.
	methodVersion = 1
	// longestRow bounds a step's memory, since a step holds whole rows.
	longestRow = 1 << 20
	// workPerValue is about the multiply-adds of one pass, decoding included.
	workPerValue = 16
)

// Weights is a tensor before and after quantisation, in the same coordinates.
type Weights struct {
	Original, Quantised tensor.Tensor
	Layout              tensor.Layout
	// InA says that the quantised side is A.
	InA bool
}

// WeightsOf finds the quantised side of a change. Of two that are quantised differently it is the one in fewer bits.
// It is false if there is none.
func WeightsOf(a, b tensor.Tensor, layout tensor.Layout) (Weights, bool) {
	inA, inB := isQuantised(a), isQuantised(b)
	if !inA && !inB || inA && inB && a.DType() == b.DType() || a.Shape().Count() == 0 || layout.Cols > longestRow {
		return Weights{}, false
	}
	if !inB || inA && a.Cost().Bytes < b.Cost().Bytes {
		return Weights{Original: b, Quantised: a, Layout: layout, InA: true}, true
	}
	return Weights{Original: a, Quantised: b, Layout: layout}, true
}

// isQuantised also knows a scheme by its type, since a view that cuts across the groups has none.
func isQuantised(t tensor.Tensor) bool { return tensor.GroupingOf(t) != nil || t.DType().Bits() == 0 }

// GroupSides is the size of the groups that share a scale. It is false if they are no rectangles of several weights.
func (w Weights) GroupSides() (rows, cols int64, found bool) {
	rows, cols, found = tensor.GroupSides(w.Quantised, w.Layout)
	return rows, cols, found && rows*cols > 1
}

// Work is about the multiply-adds that Measure takes where no channel is scaled.
func (w Weights) Work() float64 { return workPerValue * float64(w.Original.Shape().Count()) }

func (w Weights) key(what string) string {
	return fmt.Sprintf("quantloss %d %s %v of %q", methodVersion, what, w.Layout, w.Original.Identity())
}

// Loss is all that is known of the error of some weights. Losses merge.
type Loss struct {
	stats.Quantisation
	Spread Spread
	// Worst holds the groups of one tensor with the largest relative errors, largest first. Merging leaves it alone.
	Worst []Group
}

// Merge adds other weights.
func (l *Loss) Merge(other *Loss) {
	l.Quantisation.Merge(&other.Quantisation)
	l.Spread.merge(&other.Spread)
}

// Recall returns what Measure has found, and reads no values.
func Recall(env *analysis.Env, w Weights) (*Loss, bool) {
	return analysis.Recall[*Loss](env, w.Quantised.Identity(), w.key("loss"))
}

// Keep takes over what Measure found on another machine.
func Keep(ctx context.Context, env *analysis.Env, w Weights, loss *Loss) error {
	_, err := analysis.Cached(ctx, env, w.Quantised.Identity(), w.key("loss"), func(context.Context) (*Loss, error) {
		return loss, nil
	})
	return err
}

// Measure reads both sides once, and a few times more where channels were scaled. advance, which may be nil, is told of
// values done. The caller must not change the result.
func Measure(ctx context.Context, env *analysis.Env, w Weights, advance func(values int64)) (*Loss, error) {
	return analysis.Cached(ctx, env, w.Quantised.Identity(), w.key("loss"), func(ctx context.Context) (*Loss, error) {
		env.Backend.NoteCPUOnly(ctx, "the error in each group of a stored quantisation")
		total, scales := &Loss{}, make([]Scales, w.Layout.Matrices)
		for number := range w.Layout.Matrices {
			loss, found, err := measureMatrix(ctx, matrix{w, env, number}, advance)
			if err != nil {
				return nil, err
			}
			total.Merge(loss)
			for _, group := range loss.Worst {
				total.consider(group)
			}
			scales[number] = found
		}
		total.Bytes = w.Quantised.Cost().Bytes
		if total.Scaled == 0 {
			return total, nil
		}
		// They are kept apart, since a table of many tensors needs none of them.
		_, err := keepScales(ctx, env, w, func(context.Context) ([]Scales, error) { return scales, nil })
		return total, err
	})
}

func measureMatrix(ctx context.Context, m matrix, advance func(values int64)) (*Loss, Scales, error) {
	stored, lines, err := m.tally(ctx, Scales{}, advance)
	if err != nil {
		return nil, Scales{}, err
	}
	stored.StoredErrorSquares = stored.ErrorSquares
	scales, err := m.fit(ctx, lines)
	if err != nil || !scales.Exist() {
		return stored, scales, err
	}
	undone, _, err := m.tally(ctx, scales, nil)
	undone.StoredErrorSquares, undone.Scaled = stored.ErrorSquares, undone.Values
	return undone, scales, err
}

// ScalesOf measures the weights if need be, and gives the channel scales of each matrix. It is nil if none has any.
func ScalesOf(ctx context.Context, env *analysis.Env, w Weights) ([]Scales, error) {
	loss, err := Measure(ctx, env, w, nil)
	if err != nil || loss.Scaled == 0 {
		return nil, err
	}
	return keepScales(ctx, env, w, func(ctx context.Context) ([]Scales, error) {
		scales := make([]Scales, w.Layout.Matrices)
		for number := range w.Layout.Matrices {
			if _, scales[number], err = measureMatrix(ctx, matrix{w, env, number}, nil); err != nil {
				return nil, err
			}
		}
		return scales, nil
	})
}

func keepScales(ctx context.Context, env *analysis.Env, w Weights, work func(context.Context) ([]Scales, error)) ([]Scales, error) {
	return analysis.Cached(ctx, env, w.Quantised.Identity(), w.key("scales"), work)
}
