package metrics_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/analysis"
	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/metrics"
	"tensormorph/internal/plugin/plugintest"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

// counting is a stack whose values are their own positions.
func counting(matrices, rows, cols int64) tensor.Matrix {
	shape := tensor.Shape{matrices, rows, cols}
	values := tensor.NewComputed(tensor.Recipe{
		Shape: shape, DType: tensor.F32, Inputs: []tensor.Plane{{Tensor: nothing{}}},
		Fill: func(_ context.Context, box tensor.Box, dst []float32) error {
			for i := range box.Count() {
				dst[i] = float32((box.Row+i/box.Cols)*cols + box.Col + i%box.Cols)
			}
			return nil
		},
	})
	return tensor.Matrix{Tensor: values, Layout: tensor.StackLayout(shape)}
}

type nothing struct{ tensor.Tensor }

func (nothing) Identity() tensor.Identity { return tensor.Identity{Source: "nothing"} }

func setOf(t *testing.T, workers int, statistic plugintest.Statistic) *metrics.Set {
	return metrics.New([]*plugin.Plugin{statistic.Plugin(t)}, &analysis.Env{Scheduler: schedule.New(workers, 64<<20)})
}

func TestTilesAreMergedInTheirOrderWithTheirPlaces(t *testing.T) {
	const matrices, rows, cols = 2, 130, 2100
	// The state is the first value of the last tile, and a count that only values in their right place and order add to.
	inOrder := plugintest.Statistic{
		Metric: plugin.Metric{ID: "order", State: 2},
		Map: func(tile plugin.Tile) []float64 {
			first, count := int64(tile.Values[0]), len(tile.Values)
			if first%(rows*cols) != tile.FirstRow*tile.MatrixCols+tile.FirstCol || tile.MatrixRows != rows || count != tile.Rows*tile.Cols {
				count = 0
			}
			return []float64{float64(first), float64(count)}
		},
		Merge: func(a, b []float64) []float64 {
			if b[0] <= a[0] {
				return a
			}
			return []float64{b[0], a[1] + b[1]}
		},
		Finish: func(state []float64) float64 { return state[1] },
	}
	for _, workers := range []int{1, 5} {
		got, err := setOf(t, workers, inOrder).Measure(t.Context(), "plugin.order", counting(matrices, rows, cols))
		if err != nil || got.Number != matrices*rows*cols {
			t.Errorf("%d workers counted %v: %v", workers, got.Number, err)
		}
	}
}

func TestNoValuesHaveNoFigure(t *testing.T) {
	for _, empty := range []tensor.Matrix{counting(0, 3, 3), counting(1, 0, 3), counting(1, 3, 0)} {
		if got, err := setOf(t, 2, plugintest.Mean()).Measure(t.Context(), "plugin.average", empty); err != nil || got.Defined {
			t.Errorf("%v gives %v, %v", empty.Layout, got, err)
		}
	}
}

func TestCancellingBlamesNoPlugin(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	statistic := plugintest.Mean()
	statistic.Merge = func(a, b []float64) []float64 {
		cancel()
		return plugintest.Mean().Merge(a, b)
	}
	set, values := setOf(t, 2, statistic), counting(5, 1, 1)
	if _, err := set.Measure(ctx, "plugin.average", values); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled pass gives %v", err)
	}
	if got, err := set.Measure(t.Context(), "plugin.average", values); err != nil || got.Number != 2 {
		t.Errorf("the next gives %v, %v", got, err)
	}
}

func TestARevokedPluginsFigureIsNotLookedUp(t *testing.T) {
	p := plugintest.Mean().Plugin(t)
	p.Native, p.Program = true, func() (plugin.Program, error) { return nil, errors.New("its key is revoked") }
	set := metrics.New([]*plugin.Plugin{p}, &analysis.Env{Scheduler: schedule.New(1, 64<<20)})
	if got, isKnown := set.Recall("plugin.average", counting(1, 2, 2)); !isKnown || got.Defined || p.Problem() == nil {
		t.Errorf("got %v (known: %v), with the problem %v", got, isKnown, p.Problem())
	}
}

func TestAShadingDoesNotDependOnWhatIsRead(t *testing.T) {
	const matrices, rows, cols, side = 2, 131, 135, 128
	shaded, err := setOf(t, 1, plugintest.Mean()).Shade("plugin.average_shade", counting(matrices, rows, cols))
	if err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		// Boxes begin just before an edge of a tile or of a matrix, where the pieces must be joined.
		row, col := rapid.Int64Range(side-2, rows+1).Draw(t, "row"), rapid.Int64Range(side-2, cols-1).Draw(t, "col")
		box := tensor.Box{Row: row, Col: col, Rows: rapid.Int64Range(1, 5).Draw(t, "rows"), Cols: rapid.Int64Range(1, cols-col).Draw(t, "cols")}
		got, want := make([]float32, box.Count()), make([]float32, box.Count())
		for i := range box.Count() {
			want[i] = float32((row+i/box.Cols)%rows%side*cols + (col+i%box.Cols)%side)
		}
		if err := shaded.Read32(t.Context(), box.Within(cols), got); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v: %v", got, want, err)
		}
	})
}
