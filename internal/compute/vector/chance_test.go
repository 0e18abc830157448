package vector

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// A slice of one value is too short for the assembly.
func TestKeepByChanceDrawsTheSameForAValueAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values, _ := twoSlices(t, anyFloat)
		chances := rapid.SliceOfN(rapid.SampledFrom([]float32{0, 0.3, 0.5, 1}), len(values), len(values)).Draw(t, "chances")
		key := [2]uint32{rapid.Uint32().Draw(t, "key"), rapid.Uint32().Draw(t, "other key")}
		first := rapid.Uint32Max(math.MaxUint32-100).Draw(t, "first")
		want := slices.Clone(values)
		for i, value := range values {
			switch {
			case chances[i] == 1 || math.IsNaN(float64(value)) || math.IsInf(float64(value), 0):
			case chances[i] == 0:
				want[i] = 0
			default:
				KeepByChance(want[i:i+1], chances[i:], key, first+uint32(i))
			}
		}
		KeepByChance(values, chances, key, first)
		wantSame(t, "KeepByChance", values, want)
	})
}

func TestCountNonzero(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, _ := twoSlices(t, anyFloat)
		counts := slices.Repeat([]float32{2}, len(a))
		want := slices.Clone(counts)
		for i, value := range a {
			if value != 0 {
				want[i]++
			}
		}
		CountNonzero(counts, a)
		wantSame(t, "CountNonzero", counts, want)
	})
}
