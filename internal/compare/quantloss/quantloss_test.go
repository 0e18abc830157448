package quantloss

import (
	"context"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/analysis"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func newEnv(workers int) *analysis.Env {
	return &analysis.Env{Scheduler: schedule.New(workers, 64<<20)}
}

func stored(shape tensor.Shape, values []float32) tensor.Tensor {
	return tensor.NewStored(storage.NewMemoryFile("f", testkit.F32("", shape, values...).Data), "f", 0, tensor.F32, shape)
}

func weightsOf(shape tensor.Shape, original, quantised []float32, groups tensor.Grouping) Weights {
	values := stored(shape, quantised)
	coded := tensor.NewComputed(tensor.Recipe{
		Shape: shape, DType: "TEST", Inputs: []tensor.Plane{{Tensor: values}}, Grouping: &groups,
		Fill: func(ctx context.Context, box tensor.Box, dst []float32) error {
			return values.Read32(ctx, box.Within(shape[len(shape)-1]), dst)
		},
	})
	w, _ := WeightsOf(stored(shape, original), coded, tensor.StackLayout(shape))
	return w
}

func mapped(values []float32, change func(i int, value float64) float64) []float32 {
	result := make([]float32, len(values))
	for i, value := range values {
		result[i] = float32(change(i, float64(value)))
	}
	return result
}

func rounded(values []float32, step, limit float64) []float32 {
	return mapped(values, func(_ int, value float64) float64 { return max(-limit, min(limit, step*math.Round(value/step))) })
}

func valuesOf(t testing.TB, of tensor.Tensor, region tensor.Region) []float32 {
	values := make([]float32, region.Count())
	testkit.Check(t, tensor.Prepare(t.Context(), of))
	testkit.Check(t, of.Read32(t.Context(), region, values))
	return values
}

func isNear(got, want float64) bool { return math.Abs(got-want) <= testkit.Tolerance*math.Abs(want) }

// checkGroups holds the figures and any box of the lazy tensor to a plain loop over the weights.
func checkGroups(t *testing.T, shape tensor.Shape, groups tensor.Grouping, box tensor.Box) {
	original := testkit.Normal(1, shape.Count())
	quantised := rounded(original, 0.05, math.Inf(1))
	original[1], quantised[len(quantised)-1] = float32(math.NaN()), float32(math.Inf(1))
	height, width := shape[1], shape[2]
	groupOf := func(i int64) [3]int64 {
		return [3]int64{i / width / height, i / width % height / groups.Rows, i % width / groups.Cols}
	}
	var all energy
	sums := map[[3]int64]energy{}
	for i := range shape.Count() - 1 {
		if w, d := float64(original[i]), float64(quantised[i]-original[i]); i != 1 {
			own := sums[groupOf(i)]
			sums[groupOf(i)] = energy{own.weights + w*w, own.errors + d*d}
			all.add(energy{w * w, d * d})
		}
	}
	var worst float64
	for _, one := range sums {
		worst = max(worst, one.relF())
	}
	w := weightsOf(shape, original, quantised, groups)
	loss, err := Measure(t.Context(), newEnv(3), w, nil)
	testkit.Check(t, err)
	first := loss.Worst[0]
	if loss.Groups != int64(len(sums)) || loss.Finite != shape.Count()-2 || !isNear(loss.RelF(), all.relF()) ||
		!isNear(loss.WorstGroup, worst) || !isNear(sums[groupOf(w.Layout.Position(first.Matrix, first.Box.Row, first.Box.Col))].relF(), worst) {
		t.Fatalf("%v in groups of %+v: %+v, want %d groups, %v and %v", shape, groups, loss.Quantisation, len(sums), all.relF(), worst)
	}
	if alone, _ := Measure(t.Context(), newEnv(1), w, nil); !reflect.DeepEqual(alone, loss) {
		t.Fatal("the loss depends on the number of threads")
	}
	lazy, err := GroupError(newEnv(2), w)
	testkit.Check(t, err)
	for i, got := range valuesOf(t, lazy, box.Within(width)) {
		position := (box.Row+int64(i)/box.Cols)*width + box.Col + int64(i)%box.Cols
		if want := sums[groupOf(position)].relF(); !isNear(float64(got), want) {
			t.Fatalf("%v in groups of %+v: value %d of %+v is %v, want %v", shape, groups, i, box, got, want)
		}
	}
}

func TestGroupsOfAnyShapeHaveTheErrorOfTheirWeights(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		draw := func(label string, least, most int64) int64 { return rapid.Int64Range(least, most).Draw(r, label) }
		shape := tensor.Shape{draw("matrices", 1, 3), draw("rows", 2, 30), draw("cols", 2, 30)}
		box := tensor.Box{Row: draw("row", 0, shape[0]*shape[1]-1), Col: draw("col", 0, shape[2]-1)}
		box.Rows, box.Cols = draw("height", 1, shape[0]*shape[1]-box.Row), draw("width", 1, shape[2]-box.Col)
		checkGroups(t, shape, tensor.Grouping{Rows: draw("group rows", 1, shape[1]), Cols: draw("group cols", 2, shape[2])}, box)
	})
}

func TestGroupsMayReachAcrossSteps(t *testing.T) {
	for _, groups := range []tensor.Grouping{{Rows: 7, Cols: 128}, {Rows: 130, Cols: 1}} {
		checkGroups(t, tensor.Shape{1, 130, 2100}, groups, tensor.Box{Row: 50, Col: 2000, Rows: 80, Cols: 100})
	}
}

const height, width = 96, 128

// uneven has rows and columns of very different sizes, as trained matrices do.
func uneven() []float32 {
	ofRows, ofColumns := scalesOf(2, height, 0.7), scalesOf(3, width, 0.7)
	return mapped(testkit.Normal(4, height*width), func(i int, value float64) float64 {
		return value * float64(ofRows[i/width]*ofColumns[i%width])
	})
}

func scalesOf(seed uint64, count int, spread float64) []float32 {
	random := rand.New(rand.NewPCG(seed, 0))
	return mapped(make([]float32, count), func(int, float64) float64 { return math.Exp(spread * random.NormFloat64()) })
}

func fitted(t *testing.T, original, quantised []float32) (Weights, []Scales) {
	w := weightsOf(tensor.Shape{height, width}, original, quantised, tensor.Grouping{Rows: 1, Cols: 32})
	scales, err := ScalesOf(t.Context(), newEnv(2), w)
	testkit.Check(t, err)
	return w, scales
}

func TestHarshQuantisersAreNotTakenForChannelScales(t *testing.T) {
	original := uneven()
	size := math.Sqrt(energyOf(original, original).weights / float64(len(original)))
	noise := scalesOf(5, len(original), 1)
	for name, quantised := range map[string][]float32{
		"fine":           rounded(original, size/100, math.Inf(1)),
		"coarse":         rounded(original, size, math.Inf(1)),
		"mostly erased":  rounded(original, 6*size, math.Inf(1)),
		"clipped":        rounded(original, size/20, 3*size),
		"ternary":        rounded(original, size, size),
		"erased":         make([]float32, len(original)),
		"exact":          original,
		"trained before": mapped(original, func(i int, value float64) float64 { return value + size/10*math.Log(float64(noise[i])) }),
		"unrelated":      testkit.Normal(6, height*width),
	} {
		if _, scales := fitted(t, original, quantised); scales != nil {
			t.Errorf("%s has scales", name)
		}
	}
}

func TestPlantedScalesAreFoundOnTheirOwnSide(t *testing.T) {
	original := testkit.Normal(7, height*width)
	size := math.Sqrt(energyOf(original, original).weights / float64(len(original)))
	few := slices.Repeat([]float32{1}, width)
	few[5], few[77] = 2, 3
	for name, planted := range map[string]Scales{
		"columns": {Columns: scalesOf(8, width, 0.3)},
		"rows":    {Rows: scalesOf(9, height, 0.3)},
		"both":    {Rows: scalesOf(9, height, 0.3), Columns: scalesOf(8, width, 0.3)},
		"slight":  {Columns: scalesOf(8, width, 0.06)},
		"a few":   {Columns: few},
	} {
		factors := slices.Repeat([]float32{1}, len(original))
		planted.undo(tensor.Box{Rows: height, Cols: width}, factors)
		quantised := rounded(mapped(original, func(i int, value float64) float64 { return value / float64(factors[i]) }), size/4, math.Inf(1))
		w, found := fitted(t, original, quantised)
		if found == nil || (found[0].Rows == nil) != (planted.Rows == nil) || (found[0].Columns == nil) != (planted.Columns == nil) {
			t.Fatalf("%s: found %v", name, found)
		}
		truth := energyOf(original, mapped(quantised, func(i int, value float64) float64 { return value * float64(factors[i]) })).errors
		left := energyOf(valuesOf(t, Error(newEnv(2), w), tensor.Run(0, height*width)), original).weights
		if math.Abs(left-truth) > 0.05*truth {
			t.Errorf("%s: the fit leaves %v, and the true scales %v", name, left, truth)
		}
	}
}

func TestScatteredGroupsHaveNoFiguresOfTheirOwn(t *testing.T) {
	w := weightsOf(tensor.Shape{2, 2}, []float32{3, 0, 0, 4}, []float32{3, 0, 0, 0}, tensor.Grouping{Rows: 1, Cols: 1})
	loss, err := Measure(t.Context(), newEnv(1), w, nil)
	testkit.Check(t, err)
	if loss.Groups != 0 || loss.Limited != 0 || loss.Collapsed != 1 || !isNear(loss.RelF(), 0.8) {
		t.Errorf("the loss is %+v", loss.Quantisation)
	}
	_, err = GroupError(newEnv(1), w)
	testkit.WantError(t, err, "not rectangles")
}

func TestScalesCancelDespiteAFewErasedChannels(t *testing.T) {
	scales := scalesOf(10, width, 0.1)
	inverse := mapped(scales, func(_ int, scale float64) float64 { return 3 / scale })
	inverse[0], inverse[1], inverse[2] = 1000, float32(math.NaN()), 0
	if !Cancel(scales, inverse) {
		t.Error("the inverse does not cancel")
	}
	for _, other := range [][]float32{scales, scalesOf(11, width, 0.1), slices.Repeat([]float32{1}, width), inverse[1:]} {
		if Cancel(scales, other) {
			t.Errorf("%v cancels", other[:4])
		}
	}
}
