package placement_test

import (
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/compute/quantise"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// eachCut draws pieces, and a forced device that takes from one tile to all of them at once.
func eachCut(t *testing.T, check func(rt *rapid.T, r *rig, m *matrix, piece placement.Piece)) {
	m := newRig(t, placement.Options{}).matrix(320, 420)
	rapid.Check(t, func(rt *rapid.T) {
		gpu := newStandIn("gpu")
		gpu.description.LargestBlock = rapid.Int64Range(1, 5).Draw(rt, "tiles") * 4 * stats.TileSide * stats.TileSide
		r := newRig(t, placement.Options{Forced: "gpu"}, gpu)
		lengths := rapid.SampledFrom([]int64{1, 100, 128, 129, 257, 300})
		box := tensor.Box{
			Row: rapid.Int64Range(0, 9).Draw(rt, "row"), Col: rapid.Int64Range(0, 9).Draw(rt, "col"),
			Rows: lengths.Draw(rt, "rows"), Cols: lengths.Draw(rt, "cols"),
		}
		check(rt, r, m, placement.Piece{Source: m, Box: box})
		if len(r.notes) > 0 || r.Reports()[0].Steps == 0 {
			rt.Fatalf("the device did not do it all: %q", r.notes)
		}
	})
}

func TestCutStatisticsEqualWholeOnes(t *testing.T) {
	eachCut(t, func(rt *rapid.T, r *rig, m *matrix, piece placement.Piece) {
		r.summarise(piece)
		got, want := statsFor(piece.Box), statsFor(piece.Box)
		got.ColSquares[0], got.RowSquares[0] = 7, 7
		r.CPU().Summarise(m.blockOf(piece.Box), want)
		parts, err := r.Total(t.Context(), piece, got)
		testkit.Check(t, err)
		if !sameSummaries([]stats.Summary{merged(parts)}, []stats.Summary{merged(want.Tiles)}) ||
			!areNear(got.RowSquares, want.RowSquares) || !areNear(got.ColSquares, want.ColSquares) {
			rt.Fatal("the total is wrong")
		}
	})
}

func TestCutDiffsEqualWholeOnes(t *testing.T) {
	eachCut(t, func(rt *rapid.T, r *rig, m *matrix, a placement.Piece) {
		b := a
		b.Box.Col += rapid.Int64Range(0, 9).Draw(rt, "shift")
		got, err := r.Compare(t.Context(), a, b, func(compute.Backend) error { return errors.New("the CPU was asked") })
		testkit.Check(t, err)
		want := make([]stats.Pair, len(statsFor(a.Box).Tiles))
		r.CPU().Compare(m.blockOf(a.Box), m.blockOf(b.Box), want)
		if !slices.EqualFunc(got, want, testkit.SamePair) {
			rt.Fatal("the tiles differ")
		}
	})
}

func TestCutLevelsEqualWholeOnes(t *testing.T) {
	eachCut(t, func(rt *rapid.T, r *rig, m *matrix, piece placement.Piece) {
		levels := rapid.IntRange(1, compute.CoarsestLevel)
		rowLevel, colLevel := levels.Draw(rt, "row level"), levels.Draw(rt, "column level")
		words := compute.LevelWords * tensor.CeilDiv(piece.Box.Rows, 1<<rowLevel) * tensor.CeilDiv(piece.Box.Cols, 1<<colLevel)
		got, want := slices.Repeat([]float32{7}, int(words)), make([]float32, words)
		testkit.Check(t, r.Coarsen(t.Context(), piece, rowLevel, colLevel, compute.LevelIn(got)))
		r.CPU().Coarsen(m.blockOf(piece.Box), rowLevel, colLevel, compute.LevelIn(want))
		if !areNear(got, want) {
			rt.Fatal("the levels differ")
		}
	})
}

func TestCutRoundingsEqualWholeOnes(t *testing.T) {
	eachCut(t, func(rt *rapid.T, r *rig, m *matrix, piece placement.Piece) {
		rounding := accelerator.Rounding{Code: quantise.Symmetric(4), Group: 48, Down: rapid.Bool().Draw(rt, "down")}
		losses, err := r.Round(t.Context(), piece, []accelerator.Rounding{rounding})
		testkit.Check(t, err)
		got, want := losses[0], quantise.LinesIn(m.blockOf(piece.Box), rounding.Down).Losses(rounding)[0]
		if got.Zeros != want.Zeros || !areNear([]float64{got.ErrorSquares}, []float64{want.ErrorSquares}) {
			rt.Fatalf("got %+v, want %+v", got, want)
		}
	})
}

func TestARoundingWithoutAKernelLeavesTheOthersOnTheDevice(t *testing.T) {
	gpu := newStandIn("gpu")
	gpu.before = failing("kernel", 2, accelerator.ErrNoKernel)
	r := newRig(t, placement.Options{Forced: "gpu"}, gpu)
	rounding := accelerator.Rounding{Code: quantise.Symmetric(4), Group: 32}
	losses, err := r.Round(t.Context(), r.matrix(side, side).whole(), []accelerator.Rounding{rounding, rounding})
	testkit.Check(t, err)
	if losses[0] == nil || losses[1] != nil {
		t.Errorf("the losses are %v", losses)
	}
	r.wantOneNote("no exact kernel")
}

func TestCutProductsEqualWholeOnes(t *testing.T) {
	eachCut(t, func(rt *rapid.T, r *rig, m *matrix, piece placement.Piece) {
		draw := func(name string, rows, cols int) (compute.Matrix[float32], placement.Factor) {
			values := valuesOf(m.block.Cut(0, 0, rows, cols))
			if rapid.Bool().Draw(rt, name+" is transposed") {
				values = valuesOf(m.block.Cut(0, 0, cols, rows)).T()
			}
			if rapid.Bool().Draw(rt, name+" is repacked") {
				read := func() (compute.Matrix[float32], error) { return values, nil }
				return values, placement.Factor{Box: tensor.Box{Row: 5, Rows: int64(rows), Cols: int64(cols)}, Read: read}
			}
			return values, placement.FactorOf(values)
		}
		rows, depth, cols := int(piece.Box.Rows), int(piece.Box.Cols), rapid.SampledFrom([]int{1, 9, 200}).Draw(rt, "width")
		left, leftFactor := draw("left", rows, depth)
		right, rightFactor := draw("right", depth, cols)
		got, want := valuesOf(m.block.Cut(1, 1, cols, rows)), valuesOf(m.block.Cut(1, 1, cols, rows))
		testkit.Check(t, r.MultiplyAdd(t.Context(), got.T(), leftFactor, rightFactor))
		r.CPU().MultiplyAdd32(want.T(), left, right)
		if !areNear(got.Data, want.Data) {
			rt.Fatal("the products differ")
		}
	})
}
