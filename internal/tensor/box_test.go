package tensor_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"tensormorph/internal/tensor"
)

func TestPiecesCoverTheBoxOnceAlongTheGrain(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 7))
	for range 500 {
		whole := tensor.Box{Row: rng.Int64N(9), Col: rng.Int64N(9), Rows: rng.Int64N(40), Cols: rng.Int64N(40)}
		count, grain := 1+rng.Int64N(400), 1+rng.Int64N(8)
		cut := whole.CutInto(count, grain)
		covered := make([]int, whole.Count())
		for i := range cut.Len() {
			piece := cut.Piece(i)
			row, col := piece.Row-whole.Row, piece.Col-whole.Col
			largest := min(cut.Piece(0).Count(), max(count, grain*grain))
			if row%grain != 0 || col%grain != 0 || piece.Count() == 0 || piece.Count() > largest {
				t.Fatalf("%+v cut into %d along a grain of %d has the piece %+v", whole, count, grain, piece)
			}
			for cell := range piece.Count() {
				covered[(row+cell/piece.Cols)*whole.Cols+col+cell%piece.Cols]++
			}
		}
		if slices.ContainsFunc(covered, func(times int) bool { return times != 1 }) {
			t.Fatalf("%+v cut into %d along a grain of %d is covered as %v", whole, count, grain, covered)
		}
	}
}
