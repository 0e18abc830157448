package placement_test

import (
	"encoding/binary"
	"math"
	"strings"
	"testing"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func statsFor(box tensor.Box) compute.BlockStats {
	tiles := tensor.CeilDiv(box.Rows, stats.TileSide) * tensor.CeilDiv(box.Cols, stats.TileSide)
	return compute.BlockStats{
		Tiles: make([]stats.Summary, tiles), RowSquares: make([]float64, box.Rows), ColSquares: make([]float64, box.Cols),
	}
}

func merged(tiles []stats.Summary) (whole stats.Summary) {
	for i := range tiles {
		whole.Merge(&tiles[i])
	}
	return whole
}

func valuesOf(block compute.Block) compute.Matrix[float32] {
	m := compute.NewMatrix[float32](block.Rows, block.Cols)
	for row := range m.Rows {
		for col := range m.Cols {
			m.Row(row)[col] = math.Float32frombits(binary.LittleEndian.Uint32(block.Data[row*block.Pitch+4*col:]))
		}
	}
	return m
}

// areNear holds values to the kernels' tolerance of the largest that is expected.
func areNear[T tensor.Float](got, want []T) bool {
	var scale float64
	for _, value := range want {
		scale = max(scale, math.Abs(float64(value)))
	}
	for i := range want {
		if !(math.Abs(float64(got[i]-want[i])) <= testkit.Tolerance*scale) {
			return false
		}
	}
	return len(got) == len(want)
}

func sameSummaries(got, want []stats.Summary) bool {
	for i, w := range want {
		g := got[i]
		if !areNear([]float64{g.Sum, g.SumAbs}, []float64{w.Sum, w.SumAbs}) || !areNear([]float64{g.SumSquares}, []float64{w.SumSquares}) {
			return false
		}
		g.Sum, g.SumAbs, g.SumSquares, g.SumFourths = w.Sum, w.SumAbs, w.SumSquares, w.SumFourths
		if g != w {
			return false
		}
	}
	return len(got) == len(want)
}

func (m *matrix) blockOf(box tensor.Box) compute.Block {
	return m.block.Cut(int(box.Row), int(box.Col), int(box.Rows), int(box.Cols))
}

// summarise checks the statistics of a piece, and returns the first letter of the device that took them, or "-".
func (r *rig) summarise(piece placement.Piece) string {
	before, got, want := r.Reports(), statsFor(piece.Box), statsFor(piece.Box)
	if err := r.Summarise(r.t.Context(), piece, got); err != nil {
		r.t.Error(err)
	}
	cpu.New().Summarise(piece.Source.(*matrix).blockOf(piece.Box), want)
	if !sameSummaries(got.Tiles, want.Tiles) || !areNear(got.RowSquares, want.RowSquares) || !areNear(got.ColSquares, want.ColSquares) {
		r.t.Errorf("the statistics of %+v are wrong", piece.Box)
	}
	for i, report := range r.Reports() {
		if report.Steps > before[i].Steps {
			return report.Name[:1]
		}
	}
	return "-"
}

// wantPlaces summarises a piece once for each letter of want.
func (r *rig) wantPlaces(piece placement.Piece, want string) {
	r.t.Helper()
	var got strings.Builder
	for range want {
		got.WriteString(r.summarise(piece))
	}
	if got.String() != want {
		r.t.Errorf("the steps ran on %q, not %q", got.String(), want)
	}
}

func (r *rig) wantOneNote(phrase string) {
	r.t.Helper()
	if len(r.notes) != 1 || !strings.Contains(r.notes[0], phrase) || r.LatestNote() != r.notes[0] {
		r.t.Errorf("the notes are %q, not one with %q", r.notes, phrase)
	}
}

func want[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
