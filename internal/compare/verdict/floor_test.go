package verdict

import (
	"math"
	"slices"
	"testing"

	"tensormorph/internal/tensor"
)

// largestSingularValue is found by power iteration in float64.
func largestSingularValue(w weight) (size float64) {
	height, width := int(w.shape[0]), int(w.shape[1])
	right := slices.Repeat([]float64{1}, width)
	for range 200 {
		left, next := make([]float64, height), make([]float64, width)
		for i, value := range w.values {
			left[i/width] += float64(value) * right[i%width]
		}
		for i, value := range w.values {
			next[i%width] += float64(value) * left[i/width]
		}
		size = 0
		for _, value := range next {
			size = math.Hypot(size, value)
		}
		for j, value := range next {
			right[j] = value / size
		}
	}
	return math.Sqrt(size)
}

func floorOf(t *testing.T, w weight) float64 {
	t.Helper()
	layout := tensor.Layout{Matrices: 1, Rows: w.shape[0], Cols: w.shape[1], ColAxis: 1}
	edge, err := RoundingFloor(t.Context(), newEnv(2), tensor.Matrix{Tensor: w.tensor(), Layout: layout})
	if err != nil {
		t.Fatal(err)
	}
	return edge
}

func TestTheRoundingFloorLiesJustAboveTheNoiseThatRoundingMakes(t *testing.T) {
	const width = 160
	plain := normal(1, 96, width)
	hotRow := plain.mapped(func(i int, value float32) float32 {
		if i/width == 7 {
			return 30 * value
		}
		return value
	})
	for name, exact := range map[string]weight{"plain": plain, "one hot row": hotRow} {
		stored := exact.inBF16()
		noise := largestSingularValue(stored.mapped(func(i int, value float32) float32 { return value - exact.values[i] }))
		if edge := floorOf(t, stored); edge < noise || edge > 1.6*noise {
			t.Errorf("%s: the floor is %g, and the noise reaches %g", name, edge, noise)
		}
	}
}

func TestQuantisedValuesHaveNoRoundingFloor(t *testing.T) {
	if edge := floorOf(t, normal(1, 8, 64).quantised("Q4_0")); edge != 0 {
		t.Errorf("the floor is %g", edge)
	}
}
