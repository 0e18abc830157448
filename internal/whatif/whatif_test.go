package whatif

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/analysis"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

func TestNames(t *testing.T) {
	for _, scheme := range append(Schemes(), named(t, "int3_affine_g48 fp8_e5m2_g4096 int2_tensor")...) {
		if again, err := Parse(scheme.Name); err != nil || again != scheme || scheme.About == "" {
			t.Errorf("%q parses as %+v, error %v", scheme.Name, again, err)
		}
	}
	if got := named(t, "Q4_K")[0].Name; got != "q4_k" {
		t.Errorf("Q4_K is named %q", got)
	}
	for _, name := range []string{"", "_", "q5_k", "int9_row", "int4_g4", "int4_g032", "int4_128", "int4_g-1", "nf4_row"} {
		_, err := Parse(name)
		testkit.WantError(t, err, "no such scheme", "mxfp4")
	}
	_, err := Parse("int4")
	testkit.WantError(t, err, "int4_g128")
}

func TestAnOutlierFlattersRelFAndP0ShowsIt(t *testing.T) {
	values := testkit.Normal(1, 64*64)
	values[100] = 1000
	tallies := measured(t, weightsOf(values, 64, 64), named(t, "ternary_absmax_tensor ternary_absmean_tensor")...)
	absmax, absmean := tallies[0], tallies[1]
	if absmax.RelF() > 0.1 || absmean.RelF() < 0.9 || absmax.Zeros != 64*64-1 || absmean.P0() > 0.5 {
		t.Errorf("absmax has relF %g and p₀ %g, absmean %g and %g", absmax.RelF(), absmax.P0(), absmean.RelF(), absmean.P0())
	}
}

// The lazy tensor and the tallies take different ways through the values, and [in, out] a third.
func TestEveryWayGivesTheSameRoundTrip(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		scheme := rapid.SampledFrom(Schemes()).Draw(r, "scheme")
		matrices, outputs := rapid.Int64Range(1, 3).Draw(r, "matrices"), rapid.Int64Range(2, 9).Draw(r, "outputs")
		inputs := rapid.Int64Range(2, 300).Draw(r, "inputs")
		if scheme.code.wholeBlocks {
			inputs = scheme.group * (1 + inputs%2)
		}
		values := testkit.Normal(rapid.Uint64().Draw(r, "seed"), matrices*outputs*inputs)
		plain, inOut := weightsOf(values, matrices, outputs, inputs), storedInOut(values, matrices, outputs, inputs)

		var want []float32
		for matrix := range slices.Chunk(values, int(outputs*inputs)) {
			want = append(want, tensortest.Float32s(t, quantised(t, weightsOf(matrix, outputs, inputs), scheme))...)
		}
		checkWindow(r, quantised(t, plain, scheme), want)
		checkWindow(r, quantised(t, inOut, scheme), turned(want, outputs, inputs))

		left := residueOf(want, values)
		for _, w := range []Weights{plain, inOut} {
			tally := measured(t, w, scheme)[0]
			if !near(tally.ErrorSquares, left.squares, 1e-12) || tally.Zeros != left.zeros ||
				tally.LargestError != float64(left.largest) {
				r.Fatalf("the tally is %+v, and the values give %+v", tally, left)
			}
		}
	})
}

func checkWindow(r *rapid.T, of tensor.Tensor, want []float32) {
	width := of.Shape()[2]
	height := of.Shape().Count() / width
	box := tensor.Box{Row: rapid.Int64Range(0, height-1).Draw(r, "row"), Col: rapid.Int64Range(0, width-1).Draw(r, "col")}
	box.Rows, box.Cols = rapid.Int64Range(1, height-box.Row).Draw(r, "rows"), rapid.Int64Range(1, width-box.Col).Draw(r, "cols")
	got := make([]float32, box.Count())
	if err := of.Read32(r.Context(), box.Within(width), got); err != nil {
		r.Fatal(err)
	}
	for row := range box.Rows {
		if !slices.Equal(got[row*box.Cols:][:box.Cols], want[(box.Row+row)*width+box.Col:][:box.Cols]) {
			r.Fatalf("row %d of %+v differs", row, box)
		}
	}
}

func TestTensorsOfManyStepsDoNotDependOnTheCores(t *testing.T) {
	const outputs, inputs = 600, 512
	values := testkit.Normal(2, outputs*inputs)
	schemes := named(t, "ternary_threshold_tensor int8_row int4_g128")
	plain, inOut := weightsOf(values, outputs, inputs), storedInOut(values, 1, outputs, inputs)
	alone, err := Measure(t.Context(), newEnv(1), plain, schemes, nil)
	testkit.Check(t, err)
	shared, err := Measure(t.Context(), newEnv(5), inOut, schemes, nil)
	testkit.Check(t, err)
	if !slices.Equal(alone, shared) {
		t.Errorf("one core gives %+v, and five %+v", alone, shared)
	}
	for i, scheme := range schemes {
		rounded := tensortest.Float32s(t, quantised(t, plain, scheme))
		if !slices.Equal(tensortest.Float32s(t, quantised(t, inOut, scheme)), turned(rounded, outputs, inputs)) ||
			!near(residueOf(rounded, values).squares, alone[i].ErrorSquares, 1e-12) {
			t.Errorf("the round trips of %s differ", scheme.Name)
		}
	}
}

// No library reports clipping, so it is held to its definition here, by the scales that the heatmap shows.
func TestClippedWeightsMoveMoreThanHalfAStep(t *testing.T) {
	w := fixtureMatrices(t)["heavy"]
	original := tensortest.Float32s(t, w.Tensor)
	for _, scheme := range named(t, "q4_k q6_k ternary_absmean_g128 int4_affine_row") {
		result := quantised(t, w, scheme)
		steps := tensortest.Float32s(t, tensor.GroupingOf(result).Scales)
		var far int64
		for i, value := range tensortest.Float32s(t, result) {
			if steps[i] > 0 && abs(value-original[i]) > 0.50001*steps[i] {
				far++
			}
		}
		if got := measured(t, w, scheme)[0].Clipped; got != far {
			t.Errorf("%s clips %d weights, and %d move that far", scheme.Name, got, far)
		}
	}
}

func TestGroupsAreWhereTheScalesChange(t *testing.T) {
	values := testkit.Normal(3, 512*64)
	matrix, inOut, kernel := weightsOf(values, 64, 512), storedInOut(values, 1, 64, 512), weightsOf(values, 64, 32, 4, 4)
	for _, c := range []struct {
		scheme     string
		w          Weights
		rows, cols int64
	}{
		{"int4_g128", matrix, 1, 128},
		{"int4_g128", inOut, 128, 1},
		{"int8_row", matrix, 1, 512},
		{"int8_row", inOut, 512, 1},
		{"int8_tensor", inOut, 512, 64},
		{"q6_k", matrix, 1, 16},
		{"nf4", kernel, 16, 4},
	} {
		result := quantised(t, c.w, named(t, c.scheme)[0])
		grouping := tensor.GroupingOf(result)
		if grouping.Rows != c.rows || grouping.Cols != c.cols {
			t.Fatalf("%s of %v has groups of %d × %d", c.scheme, result.Shape(), grouping.Rows, grouping.Cols)
		}
		width, scales := result.Shape()[len(result.Shape())-1], tensortest.Float32s(t, grouping.Scales)
		for i, scale := range scales {
			row, col := int64(i)/width, int64(i)%width
			if first := scales[row/c.rows*c.rows*width+col/c.cols*c.cols]; scale != first || !(scale > 0) {
				t.Fatalf("%s has the scale %g at (%d, %d), in a group of %g", c.scheme, scale, row, col, first)
			}
		}
	}
	if tensor.GroupingOf(quantised(t, weightsOf(values[:4*8*9], 4, 8, 3, 3), named(t, "int4_g32")[0])) != nil {
		t.Error("groups that cut through a kernel's rows are taken for rectangles")
	}
}

func TestNonFiniteWeightsStayAndAreInNoFigure(t *testing.T) {
	zeroed := testkit.Normal(4, 4*256)
	zeroed[3], zeroed[600] = 0, 0
	faulty := slices.Clone(zeroed)
	faulty[3], faulty[600] = float32(math.NaN()), float32(math.Inf(-1))
	tallies := measured(t, weightsOf(faulty, 4, 256), Schemes()...)
	for i, scheme := range Schemes() {
		got := tensortest.Float32s(t, quantised(t, weightsOf(faulty, 4, 256), scheme))
		want := tensortest.Float32s(t, quantised(t, weightsOf(zeroed, 4, 256), scheme))
		if !math.IsNaN(float64(got[3])) || got[600] != faulty[600] {
			t.Errorf("%s gives %g and %g", scheme.Name, got[3], got[600])
		}
		got[3], got[600], want[3], want[600] = 0, 0, 0, 0
		left := residueOf(want, zeroed)
		if tally := tallies[i]; !slices.Equal(got, want) || tally.Finite != 1022 || tally.Zeros != left.zeros-2 ||
			!near(tally.ErrorSquares, left.squares, 1e-12) {
			t.Errorf("%s has the tally %+v, and the finite values give %+v", scheme.Name, tally, left)
		}
	}
}

func TestUndefinedFigures(t *testing.T) {
	constant := func(value float64) Weights { return weightsOf(slices.Repeat([]float32{float32(value)}, 512), 2, 256) }
	zeros, lost := measured(t, constant(0), Schemes()...), measured(t, constant(math.NaN()), Schemes()...)
	huge := measured(t, constant(1e30), Schemes()...)
	for i, scheme := range Schemes() {
		if got := zeros[i].Summary(); got.RelF != nil || *got.P0 != 1 || *got.MaxError != 0 {
			t.Errorf("%s of zeros: %+v", scheme.Name, zeros[i])
		}
		if got := lost[i].Summary(); got.RelF != nil || got.P0 != nil || got.BitsPerWeight == nil {
			t.Errorf("%s of NaN: %+v", scheme.Name, lost[i])
		}
		if isSound := huge[i].RelF() < 0.3; isSound == (scheme.Family == familyGGUF) {
			t.Errorf("%s of weights that half precision cannot scale: %+v", scheme.Name, huge[i])
		}
	}
}

func TestWhatIsSkipped(t *testing.T) {
	values := testkit.Normal(5, 600)
	q4k, int8Row := named(t, "q4_k")[0], named(t, "int8_row")[0]
	buffer := weightsOf(values, 2, 300)
	buffer.Buffer = true
	vector, column := weightsOf(values, 600), weightsOf(values, 600, 1)
	for _, w := range []Weights{vector, column, weightsOf(values[:1]), weightsOf(nil, 0, 4), buffer} {
		if int8Row.WhySkipped(w) == "" || measured(t, w, int8Row)[0] != (Tally{}) {
			t.Errorf("%v is measured", w.Tensor.Shape())
		}
		for _, scheme := range named(t, "int8_row int8_tensor nf4") {
			if got := tensortest.Float32s(t, quantised(t, w, scheme)); residueOf(got, values).largest > 0.6 {
				t.Errorf("%s of %v gives %v", scheme.Name, w.Tensor.Shape(), got)
			}
		}
	}
	ragged := weightsOf(values, 2, 300)
	if tallies := measured(t, ragged, q4k, int8Row); tallies[0] != (Tally{}) || tallies[1].Values != 600 {
		t.Errorf("rows of 300 give %+v", tallies)
	}
	_, err := RoundTrip(newEnv(1), ragged, q4k)
	testkit.WantError(t, err, "256", "300")
}

func TestSchemesShareTheirReadsAndTheCache(t *testing.T) {
	w, folder := weightsOf(testkit.Normal(6, 1024), 4, 256), t.TempDir()
	read := &w.Tensor.(*inMemory).read
	launch := func() *analysis.Env {
		env := newEnv(2)
		env.Cache = analysis.NewCache(folder, env.Scheduler)
		return env
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Measure(cancelled, newEnv(1), w, Schemes(), nil); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled measure gives %v", err)
	}
	read.Store(0)
	_, err := Measure(t.Context(), launch(), w, named(t, "q4_k nf4 int3_row"), nil)
	if err != nil || read.Swap(0) != 1024 {
		t.Errorf("schemes with no scale for the whole tensor took more than one read, error %v", err)
	}
	table, err := Measure(t.Context(), launch(), w, Schemes(), nil)
	if err != nil || read.Swap(0) != 3*1024 {
		t.Errorf("the table did not take three reads, error %v", err)
	}
	last := len(table) - 1
	if tally, found := Recall(launch(), w, Schemes()[last]); !found || tally != table[last] || read.Load() > 0 {
		t.Errorf("a later run recalls %+v, %t", tally, found)
	}
	w.InOut = true
	if _, found := Recall(launch(), w, named(t, "nf4")[0]); found {
		t.Error("the other axis recalls the same result")
	}
}
