package verdict

import (
	"math"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/analysis"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func TestChangesPlantedByTheRealToolsAreNamed(t *testing.T) {
	var plants map[string]struct {
		Verdict Kind
		Rank    int
	}
	testkit.ReadJSON(t, "testdata/plants.json", &plants)
	all := readWeights(t, "testdata/plants.safetensors")
	phrases := map[string]string{
		"magnitude": "by magnitude", "rows": "in whole rows", "two_of_four": "in a 2:4 pattern", "factor": "A × 1.02",
		"edit": "3 of 3,072 values", "nan": "3 of 3,072 values", "q4_0": "and 0 swapped",
	}
	for name, want := range plants {
		for _, dtype := range []string{"F32", "BF16"} {
			t.Run(name+"."+dtype, func(t *testing.T) {
				got := verdictOn(t, all["base"], all[name+"."+dtype])
				wantVerdict(t, got, want.Verdict, phrases[name])
				if got.Rank != want.Rank || got.Provisional {
					t.Errorf("got %+v, want rank %d for certain", got, want.Rank)
				}
				t.Log(got.Evidence)
			})
		}
	}
}

func TestNoUpdateIsTakenForRoundingOrAPattern(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		base := normal(rapid.Uint64Range(1, 1000).Draw(r, "seed"), rapid.SampledFrom([]int64{1, 24}).Draw(r, "rows"), 256)
		size := float32(math.Pow(10, rapid.Float64Range(-3, -0.5).Draw(r, "size")))
		if rapid.Bool().Draw(r, "A in BF16") {
			base = base.inBF16()
		}
		tuned := base.inF32().plusNoise(0, size)
		if rapid.Bool().Draw(r, "B in BF16") {
			tuned = tuned.inBF16()
		}
		wantVerdict(r, verdictOn(t, base, tuned), DenseUpdate)
	})
}

func TestRankIsFoundAboveTheRoundingOfEitherSide(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		base := normal(rapid.Uint64Range(2, 1000).Draw(r, "seed"), 40, rapid.Int64Range(32, 70).Draw(r, "columns"))
		rank := rapid.IntRange(1, 6).Draw(r, "rank")
		tuned := base.plusRank(0, rank, float32(math.Pow(10, rapid.Float64Range(-2.3, -1).Draw(r, "size"))))
		if rapid.Bool().Draw(r, "A in BF16") {
			base = base.inBF16()
		}
		if rapid.Bool().Draw(r, "B in BF16") {
			tuned = tuned.inBF16()
		}
		if got := verdictOn(t, base, tuned); got.Kind != LowRank || got.Rank != rank {
			r.Errorf("got %+v, want rank %d", got, rank)
		}
	})
}

func TestRankOfAMatrixTooLargeForAllItsValuesIsEstimated(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	base := normal(1, mostExact+16, mostExact+16)
	if got := verdictOn(t, base, base.plusRank(2, 3, 0.01)); got.Kind != LowRank || got.Rank != 3 {
		t.Errorf("got %+v, want rank 3", got)
	}
}

func TestSingleTensors(t *testing.T) {
	base := normal(1, 64, 64)
	where := func(holds func(i int) bool, changed weight) weight {
		return base.mapped(func(i int, value float32) float32 {
			if holds(i) {
				return changed.values[i]
			}
			return value
		})
	}
	times := func(factor float32) weight {
		return base.mapped(func(_ int, value float32) float32 { return factor * value })
	}
	trained := base.plusNoise(2, 0.1)
	ones := normal(1, 512).mapped(func(int, float32) float32 { return 1 })
	truncated := base.mapped(func(_ int, value float32) float32 { return math.Float32frombits(math.Float32bits(value) &^ 0xFFFF) })
	infinite := where(func(i int) bool { return i == 9 }, times(float32(math.Inf(1))))
	cases := []struct {
		name   string
		a, b   weight
		kind   Kind
		phrase string
	}{
		{"narrowed", base, base.inBF16(), Rounding, "B is A's, rounded to the nearest BF16"},
		{"narrowed and stored wide", base, base.inBF16().inF32(), Rounding, "nearest BF16"},
		{"sides swapped", base.inBF16(), base, Rounding, "A is B's"},
		{"truncated", base, truncated, Rounding, "cut off to BF16"},
		{"widened", base.inBF16(), base.inBF16().inF32(), Unchanged, ""},
		{"gains that moved within one step", ones.inBF16(), ones.plusNoise(2, 3e-4), DenseUpdate, ""},
		{"edited and narrowed", base, where(func(i int) bool { return i == 130 }, times(9)).inBF16(), SparseEdit, "row 2, column 2"},
		{"pruned and narrowed", base, where(func(i int) bool { return i%64 == 5 }, times(0)).inBF16(), Pruned, "whole column 5"},
		{"pruned and retrained", base, where(func(i int) bool { return i%3 == 0 }, times(0)).mapped(
			func(i int, value float32) float32 { return value * (1 + float32(i%7)/50) }), Pruned, "of the others changed too"},
		{"two rows trained", base, where(func(i int) bool { return i >= 62*64 }, trained), SparseEdit, "rows 62–63"},
		{"many rows trained", base, where(func(i int) bool { return i < 16*64 }, trained), DenseUpdate, "rows 0–15"},
		{"one row scaled", base, where(func(i int) bool { return i/64 == 7 }, times(3)), Rescaled, "row 7 multiplied by 3"},
		{"negated", base, times(-1), Rescaled, "A × -1"},
		{"from zero", times(0), base, DenseUpdate, "from all zeros"},
		{"from zero by a low rank", times(0), times(0).plusRank(2, 4, 1), LowRank, "rank 4"},
		{"loaded narrow and merged", base, base.inBF16().plusRank(2, 3, 0.01).inBF16(), LowRank, "rank 3"},
		{"tiny", times(1e-30), times(1e-30).plusRank(2, 2, 1e-32), LowRank, "rank 2"},
		{"huge", times(1e30), times(1e30).plusRank(2, 2, 1e28), LowRank, "rank 2"},
		{"beside an old Inf", infinite, infinite.plusRank(2, 1, 0.01).inBF16(), LowRank, ""},
		{"an old Inf alone", infinite, infinite, Unchanged, "NaN or Inf in 1 of"},
		{"signs flipped at random", base, where(func(i int) bool { return i*i%7 < 2 }, times(-1)), Unknown, "norm stayed"},
		{"rows swapped", base, base.reordered(0, 1, 0, 2, 3), Permuted, "32 of 64 rows moved: 16→0"},
		{"columns swapped and trained", base, base.reordered(1, 1, 0).plusNoise(2, 0.05), Permuted, "64 of 64 columns"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) { wantVerdict(t, verdictOn(t, c.a, c.b), c.kind, c.phrase) })
	}
}

func TestAnyValuesInAnyShapeGetAVerdictInWords(t *testing.T) {
	awkward := []float32{0, 1, -1, 0.1, 1e-42, 3e38, -3e38, float32(math.NaN()), float32(math.Inf(1))}
	garbled := regexp.MustCompile(`%!|[(, ](NaN|[+-]Inf)[%×).,]`)
	rapid.Check(t, func(r *rapid.T) {
		a := normal(1, rapid.SliceOfN(rapid.SampledFrom([]int64{0, 1, 2, 5, 17}), 0, 3).Draw(r, "shape")...)
		spoil := func(w weight) weight {
			every, value := rapid.IntRange(1, 40).Draw(r, "every"), rapid.SampledFrom(awkward).Draw(r, "value")
			return w.mapped(func(i int, old float32) float32 {
				if (i+1)%every == 0 {
					return value
				}
				return old
			})
		}
		a = spoil(a)
		b := spoil(rapid.SampledFrom([]weight{a, a.inBF16(), a.plusNoise(2, 0.1)}).Draw(r, "b").inF32())
		sideA, sideB := weights{"w": a}, weights{"w": b}
		for _, c := range []*compared{measured(t, sideA, sideB), explained(t, sideA, sideB)} {
			words := strings.ReplaceAll(c.verdicts[0].Evidence+c.story(), "NaN or Inf", "")
			if c.verdicts[0].Kind.Label() == "" || c.verdicts[0].Evidence == "" || garbled.MatchString(words) {
				r.Errorf("got %+v and the story %q", c.verdicts[0], c.story())
			}
		}
	})
}

func TestAFusedTensorSaysWhichPartsChanged(t *testing.T) {
	const fused = "model.layers.0.self_attn.qkv_proj.weight"
	a := weights{fused: normal(1, 64, 32), "model.layers.0.self_attn.o_proj.weight": normal(2, 32, 32),
		"model.layers.0.mlp.gate_up_proj.weight": normal(3, 96, 32), "model.layers.0.mlp.down_proj.weight": normal(4, 32, 48)}
	b := a.with(func(w weight) weight {
		q, v := w.plusRank(5, 4, 0.01), w.plusRank(7, 4, 0.01)
		return w.mapped(func(i int, _ float32) float32 { return [...]weight{q, q, w, v}[i/32/16].values[i] })
	}, fused)
	got := explained(t, a, b).of(fused)
	if got.Kind != LowRank || got.Rank != 4 || !reflect.DeepEqual(got.Parts, []string{"q", "v"}) {
		t.Errorf("got %+v, want rank 4 in q and v", got)
	}
}

func TestQuickSaysWhatItCannotKnow(t *testing.T) {
	all := readWeights(t, "testdata/plants.safetensors")
	for name, want := range map[string]Verdict{
		"base":            {Kind: Unchanged},
		"nan.BF16":        {Kind: Corrupted},
		"magnitude.BF16":  {Kind: Pruned},
		"factor.BF16":     {Kind: Rescaled, Provisional: true},
		"edit.BF16":       {Kind: SparseEdit, Provisional: true},
		"lora.BF16":       {Kind: DenseUpdate, Provisional: true},
		"lora_faint.BF16": {Kind: DenseUpdate, Provisional: true},
		"afresh.F32":      {Kind: Unrelated, Provisional: true},
	} {
		got := measured(t, weights{"w": all["base"]}, weights{"w": all[name]}).verdicts[0]
		if got.Kind != want.Kind || got.Provisional != want.Provisional {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
	sample := measured(t, weights{"w": all["base"]}, weights{"w": all["base"]}).evidence[0]
	sample.Pair.Finite /= 2
	if got := Quick(sample); !got.Provisional {
		t.Errorf("a sample gave the certain verdict %+v", got)
	}
}

func TestGlanceCorrectsASlightUpdateThatHasTheSizeOfRounding(t *testing.T) {
	gains := normal(1, 512)
	c := measured(t, weights{"w": gains}, weights{"w": gains.plusNoise(2, 1e-3).inBF16()})
	wantVerdict(t, c.verdicts[0], Rounding)
	env := newEnv(1)
	env.Cache = analysis.NewCache(t.TempDir(), env.Scheduler)
	testkit.Check(t, Glance(t.Context(), env, c.evidence))
	got, _ := Recall(env, c.evidence[0])
	wantVerdict(t, got, DenseUpdate)
}

func TestVerdictsAreRecalledInALaterRunAndDoNotDependOnTheCores(t *testing.T) {
	base, folder := normal(1, 600, 300), t.TempDir()
	c := measured(t, weights{"w": base}, weights{"w": base.plusRank(2, 2, 0.01).inBF16()})
	first, later := newEnv(1), newEnv(1)
	first.Cache, later.Cache = analysis.NewCache(folder, first.Scheduler), analysis.NewCache(folder, later.Scheduler)
	if _, known := Recall(first, c.evidence[0]); known || Work(first, c.evidence, nil) == 0 {
		t.Fatal("a verdict is known before any test")
	}
	alone, err := Explain(t.Context(), first, c.evidence, nil)
	testkit.Check(t, err)
	together, err := Explain(t.Context(), newEnv(5), c.evidence, nil)
	testkit.Check(t, err)
	recalled, _ := Recall(later, c.evidence[0])
	if !reflect.DeepEqual(alone, together) || !reflect.DeepEqual(alone[0], recalled) || Work(later, c.evidence, nil) != 0 {
		t.Errorf("one core gave %+v, five %+v, and the cache %+v", alone, together, recalled)
	}
}

func TestGridsHaveTheStepsOfTheirTypes(t *testing.T) {
	for _, g := range grids[:6] {
		size := g.dtype.Bits() / 8
		values := make([]float64, 2)
		for _, code := range []int{0, 1<<(g.dtype.Bits()-2) + 1} {
			data := []byte{byte(code), byte(code >> 8), byte(code + 1), byte((code + 1) >> 8)}
			tensor.Decode(g.dtype, append(data[:size:size], data[2:2+size]...), values)
			if got := g.step(values[0]); got != values[1]-values[0] {
				t.Errorf("the step of %s at %g is %g, want %g", g.dtype, values[0], got, values[1]-values[0])
			}
		}
	}
}
