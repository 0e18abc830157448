package quantise

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// Values on a coarse lattice make ties, and a fence shows a write past the end.
func TestKernelsEqualTheirPlainTwins(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		lattice := rapid.Map(rapid.IntRange(-600, 600), func(n int) float32 { return float32(n) / 32 })
		src := rapid.SliceOfN(rapid.OneOf(lattice, rapid.Float32Range(-20, 20)), 1, 70).Draw(r, "values")
		step := rapid.SampledFrom([]float32{1, 0.25, 0.37, 19}).Draw(r, "step")
		same := func(name string, fast, plain func(dst []float32) int) {
			got, want := slices.Repeat([]float32{99}, len(src)+8), slices.Repeat([]float32{99}, len(src)+8)
			if fast(got[:len(src)]) != plain(want[:len(src)]) || !slices.Equal(got, want) {
				r.Fatalf("%s gives %v, want %v", name, got, want)
			}
		}
		same("evenly", func(dst []float32) int { return roundEvenly(dst, src, step, -0.5, -7, 8) },
			func(dst []float32) int { return plainRoundEvenly(dst, src, step, -0.5, -7, 8) })
		same("signs", func(dst []float32) int { return roundToSigns(dst, src, step, 0.5) },
			func(dst []float32) int { return plainRoundToSigns(dst, src, step, 0.5) })
		same("floats", func(dst []float32) int { return roundToFloats(dst, src, step, E2M1) },
			func(dst []float32) int { return plainRoundToFloats(dst, src, step, E2M1) })
		same("table", func(dst []float32) int { roundToTable(dst, src, step, &NF4Levels, &NF4Borders); return 0 },
			func(dst []float32) int { plainRoundToTable(dst, src, step, &NF4Levels, &NF4Borders); return 0 })
		same("away", func(dst []float32) int { roundTiesAway(dst, src, 1/step, step); return 0 },
			func(dst []float32) int { plainRoundTiesAway(dst, src, 1/step, step); return 0 })

		low, high, sum := spanOf(src)
		wantLow, wantHigh, wantSum := plainSpan(src)
		above, wantAbove := sumAbove(src, step), plainSumAbove(src, step)
		if low != wantLow || high != wantHigh || !near(sum, wantSum, 1e-14) ||
			above.Count != wantAbove.Count || !near(above.Sum, wantAbove.Sum, 1e-14) {
			r.Fatalf("the span is %g to %g, of %g, with %+v above", low, high, sum, above)
		}
	})
}

func near(got, want, tolerance float64) bool { return math.Abs(got-want) <= tolerance*math.Abs(want) }
