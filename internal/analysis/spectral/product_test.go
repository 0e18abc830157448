package spectral

import (
	"math"
	"testing"

	"tensormorph/internal/testkit"
)

// The long side is past keptCoordinates, so that the long factor is found by another read.
func TestAProductOfALongMatrixIsBalancedAndExactAtItsRank(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	const long, short = keptCoordinates/firstTier + 1, firstTier
	cell := func(row, col int64) float64 { return 300 * noise(1, row) * noise(2, col) }
	product := testkit.Must(BestProduct(t.Context(), newEnv(t), matrixFrom(short, long, cell), 1))
	var left, right float64
	for col := range long {
		row := col % short
		a, b := float64(product.Left.At(row, 0)), float64(product.Right.At(0, col))
		if want := cell(int64(row), int64(col)); math.Abs(a*b-want) > 1e-3 {
			t.Fatalf("[%d, %d] is %v, want %v", row, col, a*b, want)
		}
		if right += b * b; col < short {
			left += a * a
		}
	}
	if math.Abs(left/right-1) > testkit.Tolerance {
		t.Errorf("the factors' squares add up to %v and %v", left, right)
	}
}
