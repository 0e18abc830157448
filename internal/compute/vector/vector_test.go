package vector

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// anyFloat is as often an ordinary weight as an arbitrary pattern of bits or a special value.
var anyFloat = rapid.OneOf(
	rapid.Float32Range(-2, 2),
	rapid.Map(rapid.Uint32(), math.Float32frombits),
	rapid.Map(rapid.SampledFrom([]uint32{0, signBit, 1, infinity - 1, infinity, signBit | infinity, quietNaN}), math.Float32frombits),
)

func twoSlices(t *rapid.T, values *rapid.Generator[float32]) (a, b []float32) {
	count := rapid.IntRange(0, 70).Draw(t, "count")
	return rapid.SliceOfN(values, count, count).Draw(t, "a"), rapid.SliceOfN(values, count, count).Draw(t, "b")
}

// One operation in float64, rounded to float32, is the correctly rounded one, and no compiler can fuse it.
func rounded(value float64) float64 { return float64(float32(value)) }

func TestArithmeticRoundsEachOperation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := twoSlices(t, anyFloat)
		j, k := anyFloat.Draw(t, "j"), anyFloat.Draw(t, "k")
		check := func(name string, operate func(dst, a []float32), want func(a, b float64) float64) {
			const guard = 7
			room := append(slices.Clone(a), guard)
			dst := room[:len(a)]
			operate(dst, dst)
			for i := range dst {
				if want := float32(want(float64(a[i]), float64(b[i]))); toF32(dst[i]) != toF32(want) {
					t.Fatalf("%s gives %v at %d, want %v", name, dst[i], i, want)
				}
			}
			if room[len(a)] != guard {
				t.Fatalf("%s writes past the end", name)
			}
		}
		check("Add", func(dst, a []float32) { Add(dst, a, b) }, func(a, b float64) float64 { return a + b })
		check("Subtract", func(dst, a []float32) { Subtract(dst, a, b) }, func(a, b float64) float64 { return a - b })
		check("Multiply", func(dst, a []float32) { Multiply(dst, a, b) }, func(a, b float64) float64 { return a * b })
		check("Scale", func(dst, a []float32) { Scale(dst, a, k) }, func(a, _ float64) float64 { return a * float64(k) })
		check("AddScaled", func(dst, a []float32) { AddScaled(dst, a, b, k) },
			func(a, b float64) float64 { return a + rounded(b*float64(k)) })
		check("WeightedSum", func(dst, a []float32) { WeightedSum(dst, a, b, j, k) },
			func(a, b float64) float64 { return rounded(a*float64(j)) + rounded(b*float64(k)) })
	})
}

func TestSumsFollowTheirLanes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := twoSlices(t, rapid.Float32())
		check := func(name string, got float64, term func(a, b float64) float64) {
			var want lanes
			for i := range a {
				want[i%8] += term(float64(a[i]), float64(b[i]))
			}
			if got != want.total() {
				t.Fatalf("%s is %v, want %v", name, got, want.total())
			}
		}
		aa, ab, bb := Dots(a, b)
		check("Dot", Dot(a, b), func(a, b float64) float64 { return a * b })
		check("SumSquares", SumSquares(a), func(a, _ float64) float64 { return a * a })
		check("SumAbs", SumAbs(a), func(a, _ float64) float64 { return math.Abs(a) })
		check("aa", aa, func(a, _ float64) float64 { return a * a })
		check("ab", ab, func(a, b float64) float64 { return a * b })
		check("bb", bb, func(_, b float64) float64 { return b * b })
	})
}

func TestEveryLaneCounts(t *testing.T) {
	values := make([]float32, 100)
	for i := range values {
		values[i] = float32(-1 - i)
	}
	if sum, squares := SumAbs(values), SumSquares(values); sum != 5050 || squares != 338350 {
		t.Errorf("1 to 100 add up to %v, and their squares to %v", sum, squares)
	}
}
