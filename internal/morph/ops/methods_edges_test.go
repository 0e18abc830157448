package ops_test

import (
	"cmp"
	"context"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/morph/ops"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

var notANumber, infinite = float32(math.NaN()), float32(math.Inf(1))

func TestAtAnEndPointAMergeIsItsParent(t *testing.T) {
	one := []ops.Params{{}}
	for _, end := range []struct {
		method methodCase
		parent int
	}{
		{methodCase{Op: "linear", Of: eachWeighing(0, 0.3)}, 2},
		{methodCase{Op: "linear", Of: eachWeighing(1, 0), Params: ops.Params{"normalize": false}}, 1},
		{methodCase{Op: "slerp", Base: true, Of: one, Params: ops.Params{"t": 0.0}}, 0},
		{methodCase{Op: "slerp", Base: true, Of: one, Params: ops.Params{"t": 1.0}}, 1},
		{methodCase{Op: "nuslerp", Base: true, Of: eachWeighing(0, 2)}, 2},
		{methodCase{Op: "nuslerp", Of: eachWeighing(0.3, 0)}, 1},
		{methodCase{Op: "multislerp", Base: true, Of: eachWeighing(0, 3)}, 2},
		{methodCase{Op: "nearswap", Base: true, Of: one, Params: ops.Params{"t": 0.0}}, 0},
		{methodCase{Op: "task_arithmetic", Base: true, Of: eachWeighing(0, 1)}, 2},
		{methodCase{Op: "task_arithmetic", Base: true, Of: eachWeighing(0, 0)}, 0},
		{methodCase{Op: "ties", Base: true, Of: eachWeighing(0.3, 0)}, 1},
		{methodCase{Op: "ties", Base: true, Of: eachWeighing(1, 1), Params: ops.Params{"lambda": 0.0}}, 0},
		{methodCase{Op: "dare_ties", Base: true, Of: []ops.Params{{"density": 0.0}}}, 0},
		{methodCase{Op: "sce", Base: true, Of: one, Params: ops.Params{"select_topk": 0.0}}, 0},
	} {
		want := []float32{float32(math.Copysign(0, -1)), 1e-30, 0.1, infinite, 7}
		parents := slices.Repeat([]tensor.Tensor{parentOf([]float32{1, 1, 1e9, 1, notANumber})}, 3)
		parents[end.parent] = parentOf(want)
		wantBits(t, end.method, mergedValues(t, end.method.call(parents)), want)
	}
}

func TestAValueThatIsNotFiniteStaysInItsPlace(t *testing.T) {
	record := recordedMethods(t)
	const place = 21
	for _, method := range record.Cases {
		for _, bad := range []float32{notANumber, infinite, -infinite} {
			parents := record.parents("matrix")
			values := tensortest.Float32s(t, parents[1])
			values[place] = bad
			parents[1] = parentOf(values, parents[1].Shape()...)
			for i, value := range mergedValues(t, method.call(parents)) {
				if isNotFinite(value) != (i == place) {
					t.Fatalf("%v with a %v gives %v at %d", method, bad, value, i)
				}
			}
		}
	}
}

func TestAValueThatIsNotFiniteIsLeftOutOfFigures(t *testing.T) {
	record := recordedMethods(t)
	for _, method := range record.Cases {
		parents, longer := record.parents("vector"), make([]tensor.Tensor, 4)
		for i, values := range parents {
			longer[i] = parentOf(append(tensortest.Float32s(t, values), notANumber))
		}
		want := mergedValues(t, method.call(parents))
		// DELLA's NaN still takes up a rank.
		isRanked := method.Random && (method.Op == "della" || method.Op == "della_linear")
		if distance := relativeDistance(mergedValues(t, method.call(longer)), want); !isRanked && distance > 1e-6 {
			t.Errorf("%v is off by %v", method, distance)
		}
	}
}

func TestATensorThatNoModelChangedStaysAsItIs(t *testing.T) {
	for _, values := range [][]float32{testkit.Normal(1, 24), make([]float32, 24)} {
		parents := slices.Repeat([]tensor.Tensor{parentOf(values, 4, 6)}, 4)
		for _, method := range recordedMethods(t).Cases {
			if scales := method.Op == "passthrough" || method.Op == "linear" && len(method.Params) > 0; scales {
				continue
			}
			for i, value := range mergedValues(t, method.call(parents)) {
				if isNotFinite(value) || math.Abs(float64(value-values[i])) > 1e-6 {
					t.Fatalf("%v makes %v of %v", method, value, values[i])
				}
			}
		}
	}
}

func TestDegenerateTensorsHaveAPlainResult(t *testing.T) {
	parents := []tensor.Tensor{
		parentOf([]float32{1, 1}), parentOf([]float32{4, 5}), parentOf([]float32{-2, -3}), parentOf([]float32{1, 1}),
	}
	for _, c := range []struct {
		method methodCase
		want   []float32
	}{
		// The first two deltas are opposite, and the third is zero.
		{methodCase{Op: "nuslerp", Base: true, Of: eachWeighing(3, 1)}, []float32{2.5, 3}},
		{methodCase{Op: "multislerp", Base: true, Of: eachWeighing(1, 1, 2)}, []float32{1, 1}},
		{methodCase{Op: "model_stock", Base: true, Of: []ops.Params{{}, {}}}, []float32{1, 1}},
		// A tied vote goes to the positive side.
		{methodCase{Op: "ties", Base: true, Of: eachWeighing(1, 1)}, []float32{4, 5}},
		// Too few values for the share that is kept, and for the share that is cut off.
		{methodCase{Op: "ties", Base: true, Of: []ops.Params{{"density": 0.4}}}, []float32{1, 5}},
		{methodCase{Op: "breadcrumbs", Base: true, Of: []ops.Params{{"weight": 1.0, "density": 0.5}}}, []float32{1, 5}},
	} {
		wantBits(t, c.method, mergedValues(t, c.method.call(parents)), c.want)
	}
}

func TestParametersThatDoNotGoTogetherAreRefused(t *testing.T) {
	small := coarseParents(1, tensor.Shape{2, 3})
	long := slices.Repeat([]tensor.Tensor{tensor.NewStored(nil, "long", 0, tensor.F32, tensor.Shape{2, 1<<22 + 1})}, 3)
	for _, c := range []struct {
		method  methodCase
		parents []tensor.Tensor
		phrases []string
	}{
		{methodCase{Op: "linear", Of: eachWeighing(0, 0)}, small, []string{"w: ", "sum to zero", "normalize"}},
		{methodCase{Op: "linear", Of: eachWeighing(0.1, 0.2, -0.3)}, small, []string{"[0.1 0.2 -0.3] sum to zero"}},
		{methodCase{Op: "multislerp", Of: eachWeighing(1, -1)}, small, []string{"sum to zero", "normalize_weights"}},
		{methodCase{Op: "nuslerp", Of: eachWeighing(0, 0)}, small, []string{"sum to zero"}},
		{methodCase{Op: "ties", Base: true, Of: eachWeighing(1, -1)}, small, []string{"[1 -1] sum to zero", "normalize"}},
		{methodCase{Op: "task_arithmetic", Base: true, Of: eachWeighing(1, -1), Params: ops.Params{"normalize": true}}, small, []string{"sum to zero"}},
		{methodCase{Op: "della", Base: true, Of: []ops.Params{{"density": 0.9}}}, small, []string{"0.9 ± epsilon 0.15", "less than 0.1"}},
		{methodCase{Op: "della", Base: true, Of: []ops.Params{{"density": 0.5}}}, long, []string{"whole rows", "4194305"}},
		{methodCase{Op: "arcee_fusion", Base: true, Of: []ops.Params{{}}}, long, []string{"whole rows"}},
	} {
		_, err := ops.Find(c.method.Op).Tensor(c.method.call(c.parents))
		testkit.WantError(t, err, c.phrases...)
	}
}

func TestEachOperandHasItsOwnMaskWhateverTheWeights(t *testing.T) {
	const count = 20_000
	ones := parentOf(slices.Repeat([]float32{1}, count))
	draw := func(first, second float64) []float32 {
		method := methodCase{Op: "dare_linear", Base: true, Params: ops.Params{"rescale": false}, Of: []ops.Params{
			{"weight": first, "density": 0.5}, {"weight": second, "density": 0.5},
		}}
		return mergedValues(t, method.call([]tensor.Tensor{parentOf(make([]float32, count)), ones, ones}))
	}
	both, alone := draw(1, 2), draw(0, 2)
	// Both masks at two neighbouring positions have 16 outcomes, which must be equally likely.
	var outcomes [16]float64
	for i := 0; i < count; i += 2 {
		outcomes[int(4*both[i]+both[i+1])]++
		if (both[i] >= 2) != (alone[i] == 2) {
			t.Fatalf("the second mask changed at %d", i)
		}
	}
	if expected := count / 2 / 16.0; slices.Max(outcomes[:]) > 1.15*expected || slices.Min(outcomes[:]) < 0.85*expected {
		t.Errorf("the outcomes are %v", outcomes)
	}
}

func TestDellaFavoursTheLargerChangesOfALongRow(t *testing.T) {
	const count, bands = 40_000, 8
	delta := testkit.Normal(2, count)
	method := methodCase{Op: "della_linear", Base: true, Of: []ops.Params{{"density": 0.5, "epsilon": 0.4}}}
	got := mergedValues(t, method.call([]tensor.Tensor{parentOf(make([]float32, count)), parentOf(delta)}))
	for band, positions := range slices.Collect(slices.Chunk(largestFirst(delta), count/bands)) {
		kept := len(slices.DeleteFunc(positions, func(at int) bool { return got[at] == 0 }))
		if share, want := float64(kept)/(count/bands), 0.85-0.1*float64(band); math.Abs(share-want) > 0.025 {
			t.Errorf("band %d keeps %v, want %v", band, share, want)
		}
	}
}

// largestFirst lists the positions by falling magnitude, and equal ones in their order.
func largestFirst(values []float32) []int {
	positions := make([]int, len(values))
	for i := range positions {
		positions[i] = i
	}
	slices.SortStableFunc(positions, func(a, b int) int {
		return cmp.Compare(math.Abs(float64(values[b])), math.Abs(float64(values[a])))
	})
	return positions
}

func TestExactlyTheWantedRanksSurviveAmongTies(t *testing.T) {
	tied := rapid.SampledFrom([]float32{0, 1e-44, 1, -1, 1.0000001, -1.0000001, 1.004, math.MaxFloat32})
	rapid.Check(t, func(r *rapid.T) {
		delta := rapid.SliceOfN(rapid.OneOf(tied, rapid.Float32Range(-2, 2)), 1, 60).Draw(r, "delta")
		density, gamma := float64(rapid.IntRange(1, 15).Draw(r, "density"))/16, float64(rapid.IntRange(0, 8).Draw(r, "gamma"))/16
		count := int(density * float64(len(delta)))
		skipped := min(int(gamma*float64(len(delta))), len(delta)-count)
		want := make([]float32, len(delta))
		for _, at := range largestFirst(delta)[skipped:][:count] {
			want[at] += delta[at]
		}
		method := methodCase{Op: "breadcrumbs", Base: true, Of: []ops.Params{{"weight": 1.0, "density": density, "gamma": gamma}}}
		parents := []tensor.Tensor{parentOf(make([]float32, len(delta))), parentOf(delta)}
		wantBits(r, method, mergedValues(t, method.call(parents)), want)
	})
}

// repeating is a vector that repeats some values, and so takes no memory.
func repeating(name string, count int64, period []float32) tensor.Tensor {
	return tensor.NewComputed(tensor.Recipe{
		Shape: tensor.Shape{count}, DType: tensor.F32, Key: name, Inputs: []tensor.Plane{{Tensor: parentOf(period)}},
		Fill: func(_ context.Context, box tensor.Box, dst []float32) error {
			for done := copy(dst, period[box.Col%int64(len(period)):]); done < len(dst); {
				done += copy(dst[done:], period)
			}
			return nil
		},
	})
}

func TestTiesAreCutAtTheRightPositionOfALargeTensor(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	// The tensor has more steps than sections. A quarter of it is large, and half is tied.
	const count = 18_000_000
	period := slices.Repeat([]float32{1, 3, -1, 0.5}, 1000)
	parents := []tensor.Tensor{repeating("base", count, make([]float32, 4000)), repeating("model", count, period)}
	method := methodCase{Op: "ties", Base: true, Of: []ops.Params{{"weight": 1.0, "density": 0.5}}}
	result, got := merged(t, method.call(parents)), make([]float32, 8)
	testkit.Check(t, result.Read32(t.Context(), tensor.Run(count/2-4, 8), got))
	wantBits(t, method, got, []float32{1, 3, -1, 0, 0, 3, 0, 0})
}
