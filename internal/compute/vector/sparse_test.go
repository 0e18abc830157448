package vector

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func wantSame(t *rapid.T, name string, got, want []float32) {
	if !slices.EqualFunc(got, want, func(a, b float32) bool { return toF32(a) == toF32(b) }) {
		t.Fatalf("%s gives %v, want %v", name, got, want)
	}
}

func TestKeepAndSelectMagnitudes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values, _ := twoSlices(t, anyFloat)
		// Bounds from among the values test the ends of the range.
		sizes := []uint32{0, infinity}
		for _, value := range values {
			sizes = append(sizes, min(math.Float32bits(value)&^signBit, infinity))
		}
		bounds := rapid.SliceOfN(rapid.SampledFrom(sizes), 2, 2).Draw(t, "bounds")
		least, end := slices.Min(bounds), slices.Max(bounds)
		want := slices.Clone(values)
		for i, value := range values {
			size := float32(math.Abs(float64(value)))
			if size < math.Float32frombits(least) || (size >= math.Float32frombits(end) && size <= math.MaxFloat32) {
				want[i] = 0
			}
		}
		within := slices.DeleteFunc(slices.Clone(values), func(value float32) bool {
			size := float32(math.Abs(float64(value)))
			isWithin := size >= math.Float32frombits(least) && size < math.Float32frombits(end)
			return !isWithin
		})
		wantSame(t, "SelectMagnitudes", SelectMagnitudes(slices.Clone(values), least, end), within)
		KeepMagnitudes(values, least, end)
		wantSame(t, "KeepMagnitudes", values, want)
	})
}

func TestAddAgreeing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		vote, a := twoSlices(t, anyFloat)
		total, weights := slices.Repeat([]float32{0.25}, len(a)), slices.Repeat([]float32{2}, len(a))
		wantTotal, wantWeights := slices.Clone(total), slices.Clone(weights)
		for i, value := range a {
			if isNegative := vote[i] < 0; math.IsNaN(float64(value)) || (isNegative && value < 0) || (!isNegative && value > 0) {
				wantTotal[i] += value
				wantWeights[i] += 3
			}
		}
		AddAgreeing(total, weights, vote, a, 3)
		wantSame(t, "the total", total, wantTotal)
		wantSame(t, "the weights", weights, wantWeights)
	})
}

func TestDivideOrKeep(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, b := twoSlices(t, anyFloat)
		want := slices.Clone(a)
		for i := range want {
			if b[i] != 0 {
				want[i] /= b[i]
			}
		}
		DivideOrKeep(a, a, b)
		wantSame(t, "DivideOrKeep", a, want)
	})
}
