package spectral

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"

	"tensormorph/internal/analysis"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func figures(s Spectrum) []float64 {
	return []float64{s.SpectralNorm(), s.StableRank(), s.EffectiveRank()}
}

func (r recorded) figures() []float64 {
	return []float64{r.Spectrum.Top[0], r.Spectrum.StableRank, r.Spectrum.EffectiveRank}
}

// estimate iterates on a matrix that would not need it, which keeps the tests quick.
func estimate(t *testing.T, m tensor.Matrix, top, workers int) decomposition {
	return testkit.Must(method{layout: m.Layout, rank: top, isEstimate: true}.decompose(t.Context(), newEngine(workers), m, top))
}

func TestSingularValuesAgreeWithNumPy(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	for name, want := range recordings(t) {
		got := testkit.Must(SingularValues(t.Context(), newEnv(t), want.matrix(), 0))
		near(t, name, want.Spectrum.All.pick(got.Values), want.Spectrum.All.Values, 1e-9, 1e-7)
		near(t, name+", figures", figures(got), want.figures(), 1e-5, 0)
		if holes := map[string]int64{"holed": 11}[name]; got.Estimate || got.NonFinite != holes || got.Count != len(got.Values) {
			t.Errorf("%s: estimate %v, %d not finite, %d of %d", name, got.Estimate, got.NonFinite, len(got.Values), got.Count)
		}
	}
}

func TestEstimatesAgreeWithNumPy(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	for _, name := range []string{"flat", "steep", "spiked"} {
		want := recordings(t)[name]
		got := estimate(t, want.matrix(), 32, 2).spectrum
		near(t, name, got.Values, want.Spectrum.Top[:32], 2e-3, 0)
		near(t, name+", norm and stable rank", figures(got)[:2], want.figures()[:2], 1e-4, 0)
		// Values that span five decades are the hard case for the sketch of the rest.
		tolerance := map[string]float64{"flat": 0.01, "spiked": 0.01, "steep": 0.08}[name]
		near(t, name+", effective rank", figures(got)[2:], want.figures()[2:], tolerance, 0)
		for i, value := range got.Values {
			if value > want.Spectrum.Top[i]*(1+1e-5) {
				t.Errorf("%s: value %d is %v, above the true %v", name, i, value, want.Spectrum.Top[i])
			}
		}
	}
}

func TestResultsDoNotDependOnTheNumberOfCores(t *testing.T) {
	m := noiseMatrix(17_000, 128)
	if one, five := estimate(t, m, 8, 1), estimate(t, m, 8, 5); !reflect.DeepEqual(one.SVD, five.SVD) {
		t.Error("one core and five disagree")
	}
}

// Each of these ends a Krylov space at once, or passes the range of float32 when it is squared.
func TestSpectraThatAreKnownInClosedForm(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	const side, top = 256, 40
	diagonal := func(value func(i int64) float64) func(row, col int64) float64 {
		return func(row, col int64) float64 {
			if row != col {
				return 0
			}
			return value(row)
		}
	}
	constant := func(value float64) func(row, col int64) float64 { return func(_, _ int64) float64 { return value } }
	only := func(values ...float64) []float64 { return append(values, make([]float64, top-len(values))...) }
	nan := math.NaN()
	cases := map[string]struct {
		value         func(row, col int64) float64
		values, ranks []float64
	}{
		"zeros":    {constant(0), only(), []float64{nan, nan}},
		"all NaN":  {constant(nan), only(), []float64{nan, nan}},
		"constant": {constant(-2), only(2 * side), []float64{1, 1}},
		"huge":     {constant(0x1p127), only(0x1p127 * side), []float64{1, 1}},
		"tiny":     {constant(0x1p-140), only(0x1p-140 * side), []float64{1, 1}},
		"identity": {diagonal(func(int64) float64 { return 1 }), slices.Repeat([]float64{1}, top), []float64{side, side}},
		"rank 3":   {diagonal(func(i int64) float64 { return float64(max(0, 1-i/3)) }), only(1, 1, 1), []float64{3, 3}},
	}
	for name, c := range cases {
		m := matrixFrom(side, side, c.value)
		for _, got := range []Spectrum{testkit.Must(SingularValues(t.Context(), newEnv(t), m, top)), estimate(t, m, top, 2).spectrum} {
			near(t, name, got.Values, c.values, 1e-6, noiseRatio)
			near(t, name+", ranks", figures(got)[1:], c.ranks, 1e-4, 0)
		}
	}
}

func TestAScalarAndAColumnHaveOneValue(t *testing.T) {
	for _, c := range []tensor.Tensor{tensorOf(nil, []float32{-5}), tensorOf(tensor.Shape{2, 1}, []float32{3, 4})} {
		got := testkit.Must(SingularValues(t.Context(), newEnv(t), tensor.Matrix{Tensor: c, Layout: tensor.LayoutOf(c.Shape())}, 9))
		near(t, c.Shape().String(), append(got.Values, figures(got)...), []float64{5, 5, 1, 1}, 1e-12, 0)
	}
}

func TestASpectrumIsKnownOnceAnyOfItWasAskedFor(t *testing.T) {
	env, m, folder := newEnv(t), noiseMatrix(90, 80), t.TempDir()
	env.Cache = analysis.NewCache(folder, env.Scheduler)
	if _, known := KnownSpectrum(env, m, 1); known {
		t.Error("known before it was computed")
	}
	top := testkit.Must(SingularValues(t.Context(), env, m, 3))
	env.Cache = analysis.NewCache(folder, env.Scheduler)
	if all, known := KnownSpectrum(env, m, 0); !known || len(all.Values) != 80 || !slices.Equal(all.Values[:3], top.Values) {
		t.Errorf("a later run knows %d values", len(all.Values))
	}
}

func TestWhichMatricesGetEstimates(t *testing.T) {
	cases := []struct {
		side       int64
		top        int
		isEstimate bool
	}{{2048, 1, false}, {2049, 1, true}, {4096, 64, true}, {4096, 65, false}, {4096, 0, false}, {4097, 0, true}}
	for _, c := range cases {
		if IsEstimate(tensor.StackLayout(tensor.Shape{50_000, c.side}), c.top) != c.isEstimate {
			t.Errorf("%+v does not hold", c)
		}
	}
}

// interrupted calls back whenever it is read.
type interrupted struct {
	tensor.Tensor
	onRead func(ctx context.Context)
}

func (i interrupted) Read32(ctx context.Context, region tensor.Region, dst []float32) error {
	i.onRead(ctx)
	return i.Tensor.Read32(ctx, region, dst)
}

func TestACancelledJobKeepsNothing(t *testing.T) {
	env, m := newEnv(t), noiseMatrix(90, 80)
	stopped := m
	stopped.Tensor = interrupted{m.Tensor, func(context.Context) { env.Board.Cancel(env.Board.Snapshot()[0].ID) }}
	if _, err := SingularValues(t.Context(), env, stopped, 0); !errors.Is(err, analysis.ErrCancelled) {
		t.Errorf("got %v", err)
	}
	if _, known := KnownSpectrum(env, m, 0); known || len(env.Board.Snapshot()) > 0 {
		t.Error("the job left something behind")
	}
}

func TestRefusals(t *testing.T) {
	env, small := newEnv(t), noiseMatrix(4, 3)
	// Nothing is read, so the layouts need no values behind them.
	layout := func(shape ...int64) tensor.Layout { return tensor.StackLayout(shape) }
	_, err := SingularValues(t.Context(), env, noiseMatrix(0, 3), 0)
	testkit.WantError(t, err, "no values")
	_, err = SingularValues(t.Context(), env, tensor.Matrix{Tensor: small.Tensor, Layout: small.Layout, Number: 1}, 0)
	testkit.WantError(t, err, "no matrix 1")
	_, err = LowRank(env, small.Tensor, small.Layout, 0)
	testkit.WantError(t, err, "cannot be 0", "from 1 to 3")
	_, err = LowRank(env, small.Tensor, layout(8192, 8192), 2000)
	testkit.WantError(t, err, "top 1024")
	_, err = LowRank(env, small.Tensor, layout(1<<20, 1<<20), 1)
	testkit.WantError(t, err, "too large to factorise")
	_, err = LowRank(env, small.Tensor, layout(384, 2048, 7168), 512)
	testkit.WantError(t, err, "384 matrices")
	_, err = Values(env, small.Tensor, layout(8192, 8192), 8192)
	testkit.WantError(t, err, "at most 1024")
	_, err = Correlation(env, small.Tensor, layout(1<<23, 2), Rows)
	testkit.WantError(t, err, "8388608 rows")
}
