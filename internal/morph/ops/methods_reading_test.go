package ops_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/analysis"
	"tensormorph/internal/morph/ops"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

func TestAnyRegionOfAMergeEqualsTheSameCellsOfTheWhole(t *testing.T) {
	cases := recordedMethods(t).Cases
	shapes := []tensor.Shape{{}, {1}, {37}, {5000}, {9, 1}, {70, 90}, {3, 2500}, {4, 5, 3}, {2, 3, 3, 3}}
	for _, shape := range shapes {
		parents := coarseParents(3, shape)
		results, wholes := make([]tensor.Tensor, len(cases)), make([][]float32, len(cases))
		for i, method := range cases {
			results[i] = merged(t, method.call(parents))
			wholes[i] = tensortest.Float32s(t, results[i])
			if at := slices.IndexFunc(wholes[i], isNotFinite); at >= 0 {
				t.Errorf("%v of %v gives %v", method, shape, wholes[i][at])
			}
		}
		rapid.Check(t, func(r *rapid.T) {
			i, region := rapid.IntRange(0, len(cases)-1).Draw(r, "case"), drawRegion(r, shape)
			got := make([]float32, region.Count())
			testkit.Check(t, results[i].Read32(t.Context(), region, got))
			for row := range region.Rows {
				wantBits(r, cases[i], got[row*region.Cols:], wholes[i][region.Start+row*region.Stride:][:region.Cols])
			}
		})
	}
}

func isNotFinite(value float32) bool {
	return math.IsNaN(float64(value)) || math.IsInf(float64(value), 0)
}

// drawRegion gives boxes of the tensor's rows, and regions that ignore them.
func drawRegion(t *rapid.T, shape tensor.Shape) tensor.Region {
	count := shape.Count()
	stride := rapid.OneOf(rapid.Just(tensor.LayoutOf(shape).Cols), rapid.Int64Range(1, count)).Draw(t, "stride")
	start := rapid.Int64Range(0, count-1).Draw(t, "start")
	cols := rapid.Int64Range(1, min(stride, count-start)).Draw(t, "cols")
	rows := rapid.Int64Range(1, min(20, (count-start-cols)/stride+1)).Draw(t, "rows")
	return tensor.Region{Start: start, Rows: rows, Cols: cols, Stride: stride}
}

// passCases has a case for each kind of pass.
var passCases = []methodCase{
	{Op: "slerp", Base: true, Of: []ops.Params{{}}, Params: ops.Params{"t": 0.3}},
	{Op: "nuslerp", Of: eachWeighing(1, 2), Params: ops.Params{"nuslerp_flatten": false, "nuslerp_row_wise": true}},
	{Op: "ties", Base: true, Of: []ops.Params{{"density": 0.4}}, Params: ops.Params{"rescale": true}},
	{Op: "della", Base: true, Of: []ops.Params{{"density": 0.4}}},
	{Op: "sce", Base: true, Of: []ops.Params{{}, {}}, Params: ops.Params{"select_topk": 0.5}},
	{Op: "arcee_fusion", Base: true, Of: []ops.Params{{}}},
	{Op: "ramplus_tl", Base: true, Of: []ops.Params{{}, {}}},
}

// A tensor of many steps, whose rows are one tensor's repeated, has that tensor's angles, quantiles and ratios.
func TestPassesOfManyStepsGiveTheSameBitsOnAnyNumberOfCores(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	const rows, cols, repeats = 8, 17_000, 8
	small, large := coarseParents(5, tensor.Shape{rows, cols}), make([]tensor.Tensor, 3)
	for i := range large {
		large[i] = parentOf(slices.Repeat(tensortest.Float32s(t, small[i]), repeats), rows*repeats, cols)
	}
	// The first step and the last both have a part of it.
	tail := tensor.Run((repeats-1)*rows*cols, rows*cols)
	for _, method := range passCases {
		var tails [2][]float32
		for i, workers := range []int{1, 5} {
			call := method.call(large)
			call.Env.Scheduler = schedule.New(workers, 64<<20)
			tails[i] = make([]float32, tail.Count())
			testkit.Check(t, merged(t, call).Read32(t.Context(), tail, tails[i]))
		}
		wantBits(t, method, tails[1], tails[0])
		if dependsOnPosition := slices.Contains([]string{"ties", "della", "sce"}, method.Op); dependsOnPosition {
			continue
		}
		if distance := relativeDistance(tails[0], mergedValues(t, method.call(small))); distance > 1e-6 {
			t.Errorf("%v is off by %v", method, distance)
		}
	}
}

func TestPassesAreKeptForLaterRuns(t *testing.T) {
	parents, folder := coarseParents(1, tensor.Shape{256, 256}), t.TempDir()
	for _, method := range passCases {
		call := method.call(parents)
		call.Env.Cache = analysis.NewCache(folder, call.Env.Scheduler)
		want := mergedValues(t, call)

		call.Env.Cache = analysis.NewCache(folder, call.Env.Scheduler)
		again, err := ops.Find(method.Op).Tensor(call)
		testkit.Check(t, err)
		if work := tensor.PendingWork(again); work != 0 {
			t.Fatalf("%v has %v work left", method, work)
		}
		wantBits(t, method, tensortest.Float32s(t, again), want)
	}
}

func TestASliderReadsOnlyWhatItChanges(t *testing.T) {
	parents, cache := coarseParents(1, tensor.Shape{256, 256}), analysis.NewCache(t.TempDir(), schedule.New(1, 1<<30))
	ties := func(weight, density float64) methodCase {
		return methodCase{Op: "ties", Base: true, Of: []ops.Params{{"weight": weight, "density": 0.5}, {"density": density}}}
	}
	slerp := func(t float64) methodCase {
		return methodCase{Op: "slerp", Base: true, Of: []ops.Params{{}}, Params: ops.Params{"t": t}}
	}
	// Finding the last tie reads one step, which here is all.
	for _, step := range []struct {
		method methodCase
		reads  [2]int64
	}{
		{slerp(0.2), [2]int64{1, 0}}, {slerp(0.7), [2]int64{0, 0}},
		{ties(1, 0.5), [2]int64{3, 3}}, {ties(0.2, 0.5), [2]int64{0, 0}}, {ties(0.2, 0.3), [2]int64{0, 2}},
	} {
		call := step.method.call(parents)
		call.Env.Cache = cache
		merged(t, call)
		for i, want := range step.reads {
			if got := parents[1+i].(*parent).read.Swap(0); got != want*256*256 {
				t.Errorf("%v read %d values of model %d, want %d times all", step.method, got, i+1, want)
			}
		}
	}
}

func TestAKeptPassServesOnlyItsOwnSettings(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	parents, cache := coarseParents(1, tensor.Shape{256, 256}), analysis.NewCache(t.TempDir(), schedule.New(1, 1<<30))
	for seed, method := range recordedMethods(t).Cases {
		call := method.call(parents)
		call.Seed = uint64(seed)
		want := mergedValues(t, call)
		call.Env.Cache = cache
		wantBits(t, method, mergedValues(t, call), want)
	}
}

func TestMergesWithOtherValuesHaveOtherIdentities(t *testing.T) {
	record, seen := recordedMethods(t), map[tensor.Identity][]float32{}
	for _, method := range record.Cases {
		for seed := range uint64(2) {
			for _, parents := range [][]tensor.Tensor{record.parents("matrix"), record.parents("vector")} {
				call := method.call(parents)
				call.Seed = seed
				result := merged(t, call)
				if earlier, found := seen[result.Identity()]; found {
					wantBits(t, method, tensortest.Float32s(t, result), earlier)
				}
				seen[result.Identity()] = tensortest.Float32s(t, result)
			}
		}
	}
}

func TestACancelledPassCanBeRunAgain(t *testing.T) {
	parents := coarseParents(1, tensor.Shape{6, 7})
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, method := range passCases {
		result, err := ops.Find(method.Op).Tensor(method.call(parents))
		testkit.Check(t, err)
		if err := tensor.Prepare(cancelled, result); !errors.Is(err, context.Canceled) {
			t.Errorf("%v ended with %v", method, err)
		}
		if _, err := result.Scalar(t.Context(), 0); err == nil {
			t.Errorf("%v was read without its pass", method)
		}
		testkit.Check(t, tensor.Prepare(t.Context(), result))
		wantBits(t, method, tensortest.Float32s(t, result), mergedValues(t, method.call(parents)))
	}
}

func TestAMergedValueExplainsItself(t *testing.T) {
	parents := []tensor.Tensor{parentOf([]float32{1, 1}), parentOf([]float32{2, 5}), parentOf([]float32{1, 3})}
	method := methodCase{Op: "ties", Base: true, Of: []ops.Params{{"weight": 0.25, "density": 0.5}, {"weight": 0.75}}}
	scalar, err := merged(t, method.call(parents)).Scalar(t.Context(), 1)
	testkit.Check(t, err)
	want := []tensor.Term{
		{Label: "base", Value: 1},
		{Label: "x₁", Value: 5},
		{Label: "weight₁", Value: 0.25},
		{Label: "x₂", Value: 3},
		{Label: "weight₂", Value: 0.75},
		{Label: "lambda", Value: 1},
		{Label: "cut-off₁", Value: 4},
	}
	if scalar.Value != 3.5 || !slices.Equal(scalar.Terms, want) {
		t.Errorf("got %+v", scalar)
	}
	record := recordedMethods(t)
	for _, method := range record.Cases {
		result := merged(t, method.call(record.parents("matrix")))
		scalar, err := result.Scalar(t.Context(), 33)
		testkit.Check(t, err)
		if scalar.Value != float64(tensortest.Float32s(t, result)[33]) || scalar.Computed && (scalar.Formula == "" || len(scalar.Terms) < 2) {
			t.Errorf("%v gives %+v", method, scalar)
		}
	}
}
