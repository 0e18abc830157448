package index_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/index"
)

func TestSharesAreExactCountsAtEveryZoom(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		sides := rapid.Int64Range(1, 280)
		s := newSample(rapid.Uint64().Draw(rt, "seed"), sides.Draw(rt, "rows"), sides.Draw(rt, "cols"))
		levels := rapid.SampledFrom([]int{0, 2, 7, 8, 12})
		zoom := index.Zoom{RowLevel: levels.Draw(rt, "rowLevel"), ColLevel: levels.Draw(rt, "colLevel")}
		within := rapid.SampledFrom([]index.Interval{
			{},
			{Magnitudes: true},
			{Low: -50, High: 0},
			{Low: 0.01, High: 50, Magnitudes: true},
			{Low: math.Inf(-1), High: math.Inf(1)},
		}).Draw(rt, "interval")

		shares, err := newIndex(t.TempDir(), 2).Shares(t.Context(), s.Matrix, s.Whole(), zoom, within)
		if err != nil {
			rt.Fatal(err)
		}
		want := make([]struct{ finite, inside int64 }, len(shares.Blocks))
		for position, stored := range s.values {
			_, row, col := s.Layout.Cell(int64(position))
			block := &want[(row>>zoom.RowLevel)*shares.Window.Cols+col>>zoom.ColLevel]
			value := float64(stored)
			if math.IsNaN(value) || math.IsInf(value, 0) {
				continue
			}
			if within.Magnitudes {
				value = math.Abs(value)
			}
			block.finite++
			if within.Low <= value && value <= within.High {
				block.inside++
			}
		}
		for i, got := range shares.Blocks {
			if got.Finite != want[i].finite || got.Sum != float64(want[i].inside) {
				rt.Fatalf("block %d is %+v, want %+v", i, got, want[i])
			}
		}
	})
}
