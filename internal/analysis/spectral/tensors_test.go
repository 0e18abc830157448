package spectral

import (
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"testing"

	"tensormorph/internal/analysis"
	"tensormorph/internal/compute"
	"tensormorph/internal/linalg"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func lazyTensors(env *analysis.Env, t tensor.Tensor, layout tensor.Layout) map[string]*tensor.Computed {
	return map[string]*tensor.Computed{
		"low_rank":   testkit.Must(LowRank(env, t, layout, recordedRank)),
		"components": testkit.Must(Components(env, t, layout, recordedRank)),
		"scores":     testkit.Must(Scores(env, t, layout, recordedRank)),
		"row_corr":   testkit.Must(Correlation(env, t, layout, Rows)),
		"col_corr":   testkit.Must(Correlation(env, t, layout, Cols)),
	}
}

func TestLazyTensorsAgreeWithNumPy(t *testing.T) {
	for _, name := range []string{"tall", "wide", "graded", "holed"} {
		env, want := newEnv(t), recordings(t)[name]
		m := want.matrix()
		for kind, lazy := range lazyTensors(env, m.Tensor, m.Layout) {
			cells := want.Tensors[kind]
			if !slices.Equal(lazy.Shape(), cells.Shape) {
				t.Fatalf("%s of %s has the shape %v, want %v", kind, name, lazy.Shape(), cells.Shape)
			}
			testkit.Check(t, tensor.Prepare(t.Context(), lazy))
			var got []float64
			for _, position := range cells.Positions {
				got = append(got, testkit.Must(lazy.Scalar(t.Context(), int64(position))).Value)
			}
			near(t, kind+" of "+name, got, cells.Values, 0, 1e-5)
		}
		pca := testkit.Must(PrincipalComponents(t.Context(), env, m, recordedRank))
		near(t, name+", variances", pca.Variances, want.Variances, 1e-6, 0)
		near(t, name+", explained", pca.Explained, want.Explained, 1e-6, 0)
	}
}

func TestACellIsTheSameInWhateverBoxItIsRead(t *testing.T) {
	for _, m := range []tensor.Matrix{noiseMatrix(2100, 30), noiseMatrix(9, 2100)} {
		for kind, lazy := range lazyTensors(newEnv(t), m.Tensor, m.Layout) {
			testkit.Check(t, tensor.Prepare(t.Context(), lazy))
			shape := lazy.Shape()
			box := tensor.Box{Row: 1, Col: 2, Rows: min(shape[0]-1, 1100), Cols: min(shape[1]-2, 600)}
			values := make([]float32, box.Count())
			testkit.Check(t, lazy.Read32(t.Context(), box.Within(shape[1]), values))
			for i := box.Count() - 1; i >= 0; i -= box.Count()/7 + 1 {
				alone := testkit.Must(lazy.Scalar(t.Context(), (box.Row+i/box.Cols)*shape[1]+box.Col+i%box.Cols)).Value
				if alone != float64(values[i]) {
					t.Errorf("%s of %v: %v alone, and %v in a box", kind, m.Tensor.Shape(), alone, values[i])
				}
			}
		}
	}
}

func TestCoordinatesThatAreNotKeptAreComputedAgain(t *testing.T) {
	for _, m := range []tensor.Matrix{noiseMatrix(300, 20), noiseMatrix(20, 300)} {
		for _, centred := range []bool{false, true} {
			var results [2][]float32
			for i := range results {
				f := testkit.Must(newFactored(newEnv(t), m.Tensor, m.Layout, 7, centred))
				found := testkit.Must(f.pass.job(0).do(t.Context(), f.env))
				if i == 1 {
					found = found.truncated(7)
				}
				results[i] = make([]float32, 15*12)
				testkit.Check(t, f.reconstruct(t.Context(), 0, found, tensor.Box{Row: 3, Col: 4, Rows: 15, Cols: 12}, results[i]))
			}
			if !slices.Equal(results[0], results[1]) || results[0][0] == 0 {
				t.Errorf("%v: kept and recomputed coordinates disagree", m.Tensor.Shape())
			}
		}
	}
}

// By Eckart and Young, no other matrix of that rank leaves so little.
func TestAResidualHoldsTheEnergyOfTheOtherValues(t *testing.T) {
	env, m := newEnv(t), recordings(t)["graded"].matrix()
	stored, values := readAll(t, m.Tensor), readAll(t, testkit.Must(Values(env, m.Tensor, m.Layout, 0)))
	for _, k := range []int{1, 64, 65, 150, 1000} {
		var got, want float64
		for i, value := range readAll(t, testkit.Must(LowRank(env, m.Tensor, m.Layout, k))) {
			got = math.Hypot(got, value-stored[i])
		}
		for _, value := range values[min(k, len(values)):] {
			want = math.Hypot(want, value)
		}
		if math.Abs(got-want) > 3e-6*values[0] {
			t.Errorf("rank %d leaves %v, want %v", k, got, want)
		}
	}
}

func TestRanksOfOneTierShareAFactorisation(t *testing.T) {
	env, m := newEnv(t), noiseMatrix(100, 90)
	var reads atomic.Int64
	counted := interrupted{m.Tensor, func(context.Context) { reads.Add(1) }}
	first := testkit.Must(LowRank(env, counted, m.Layout, 3))
	if _, err := first.Scalar(t.Context(), 0); !errors.Is(err, errNotRun) || tensor.PendingWork(first) == 0 || reads.Load() > 0 {
		t.Errorf("before the pass, a read gave %v", err)
	}
	readAll(t, first)
	reads.Store(0)
	second := testkit.Must(LowRank(env, counted, m.Layout, 64))
	if work := tensor.PendingWork(second); work > 0 || second.Identity() == first.Identity() {
		t.Errorf("rank 64 has %v to do, and the identity %v", work, second.Identity())
	}
	if readAll(t, second); reads.Load() > 0 {
		t.Errorf("rank 64 read the matrix %d times", reads.Load())
	}
}

func TestEachMatrixOfAStackStandsAlone(t *testing.T) {
	env, shape := newEnv(t), tensor.Shape{2, 3, 8, 11}
	values := testkit.Normal(1, shape.Count())
	for kind, lazy := range lazyTensors(env, tensorOf(shape, values), tensor.StackLayout(shape)) {
		var want []float64
		for matrix := range slices.Chunk(values, 8*11) {
			want = append(want, readAll(t, lazyTensors(env, tensorOf(shape[2:], matrix), tensor.StackLayout(shape[2:]))[kind])...)
		}
		if !slices.Equal(readAll(t, lazy), want) || !slices.Equal(lazy.Shape()[:2], shape[:2]) {
			t.Errorf("%s, of shape %v, differs from that of each matrix", kind, lazy.Shape())
		}
	}
}

func TestConstantRowsHaveNoCorrelationAndNoVariance(t *testing.T) {
	env, nan := newEnv(t), math.NaN()
	mixed := tensorOf(tensor.Shape{3, 3}, []float32{1e7, 1e7 + 1, 1e7 + 2, 0.1, 0.1, 0.1, 3e-30, 2e-30, 1e-30})
	got := readAll(t, testkit.Must(Correlation(env, mixed, tensor.LayoutOf(mixed.Shape()), Rows)))
	near(t, "correlation", got, []float64{1, nan, -1, nan, nan, nan, -1, nan, 1}, 1e-6, 0)

	equal := matrixFrom(2, 3, func(_, col int64) float64 { return float64(col) })
	near(t, "scores", readAll(t, testkit.Must(Scores(env, equal.Tensor, equal.Layout, 2))), make([]float64, 4), 0, 0)
	near(t, "components", readAll(t, testkit.Must(Components(env, equal.Tensor, equal.Layout, 2))), make([]float64, 6), 0, 0)
	near(t, "explained", testkit.Must(PrincipalComponents(t.Context(), env, equal, 1)).Explained, []float64{nan}, 0, 0)
}

func TestALargeMatrixIsEstimatedAndSaysSo(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	const side, k = alwaysExact + 1, 3
	// A diagonal matrix with its columns shuffled.
	colOf := func(row int64) int64 { return row * 5 % side }
	env, m := newEnv(t), matrixFrom(side, side, func(row, col int64) float64 {
		if col != colOf(row) {
			return 0
		}
		return 1 / float64(1+row)
	})
	lazy := testkit.Must(LowRank(env, m.Tensor, m.Layout, k))
	testkit.Check(t, tensor.Prepare(t.Context(), lazy))
	var got []float64
	for row := range int64(k + 1) {
		got = append(got, testkit.Must(lazy.Scalar(t.Context(), row*side+colOf(row))).Value)
	}
	near(t, "cells", got, []float64{1, 1.0 / 2, 1.0 / 3, 0}, 0, 1e-5)
	if found, _ := methodFor(m.Layout, k).factorsJob(m).recall(env); !found.Spectrum.Estimate {
		t.Error("it is not marked as an estimate")
	}
}

func TestCorrelationsComputedAsTheyAreReadEqualKeptOnes(t *testing.T) {
	const lines, length = correlatedLines + 3, correlatedDepth + 5
	for side, m := range map[Side]tensor.Matrix{Rows: noiseMatrix(lines, length), Cols: noiseMatrix(length, lines)} {
		env, box := newEnv(t), tensor.Box{Row: 1, Col: 2, Rows: lines - 1, Cols: lines - 2}
		found := testkit.Must(correlationJob(m, side).do(t.Context(), env))
		var results [][]float64
		for _, c := range []correlations{found, {Map: found.Map}} {
			out := compute.NewMatrix[float32](int(box.Rows), int(box.Cols))
			testkit.Check(t, c.fill(t.Context(), env.Backend, m, box, out))
			results = append(results, linalg.Convert[float64](out).Data)
		}
		near(t, side.String(), results[1], results[0], 0, 1e-6)
	}
}
