package index_test

import (
	"math"
	"sync/atomic"
	"testing"

	"tensormorph/internal/compute"
	"tensormorph/internal/index"
	"tensormorph/internal/tensor"
)

func TestWindowsOnWideMatrices(t *testing.T) {
	s := newSample(7, 70, 9001)
	windows := map[string]tensor.Box{
		"whole":                      s.Whole(),
		"lent with its gaps":         {Row: 0, Col: 64, Rows: 70, Cols: 8192},
		"gathered row by row":        {Row: 0, Col: 7680, Rows: 70, Cols: 512},
		"gathered at the far corner": {Row: 64, Col: 8960, Rows: 6, Cols: 41},
	}
	for name, cells := range windows {
		for _, zoom := range []index.Zoom{{RowLevel: 2, ColLevel: 1}, {RowLevel: 6, ColLevel: 6}} {
			window := zoom.Window(cells)
			var seen atomic.Int64
			err := newIndex(t.TempDir(), 2).Coarsen(t.Context(), s.Matrix, cells, zoom, func(first int64, run compute.Level) {
				seen.Add(int64(len(run.Mean)))
				for i, mean := range run.Mean {
					row, col := window.Row+(first+int64(i))/window.Cols, window.Col+(first+int64(i))%window.Cols
					want := s.summary(tensor.Box{Row: row << zoom.RowLevel, Col: col << zoom.ColLevel, Rows: 1 << zoom.RowLevel, Cols: 1 << zoom.ColLevel})
					if int64(run.NonFinite[i]) != want.NaN+want.Inf || math.Max(float64(run.Max[i]), float64(-run.Min[i])) != want.AbsMax() ||
						!near(float64(mean)*float64(want.Finite), want.Sum, want.SumAbs) {
						t.Errorf("%s at %+v: block %d, %d is %+v, want %+v", name, zoom, row, col, run.Part(i, 1), want)
						return
					}
				}
			})
			if err != nil || seen.Load() != window.Count() {
				t.Errorf("%s at %+v: %d of %d blocks, error %v", name, zoom, seen.Load(), window.Count(), err)
			}
		}
	}
}

func TestAWindowReadsNoWideGaps(t *testing.T) {
	s := newSample(7, 64, 9001)
	cells := tensor.Box{Col: 512, Rows: 64, Cols: 512}
	_, err := newIndex(t.TempDir(), 2).Blocks(t.Context(), s.Matrix, cells, index.Zoom{RowLevel: 1, ColLevel: 1})
	if read := s.file.read.Load(); err != nil || read != 4*cells.Count() {
		t.Errorf("read %d bytes for %d values, error %v", read, cells.Count(), err)
	}
}

// A picture of a slice begins anywhere.
func TestABoxThatBeginsInsideABlock(t *testing.T) {
	s := newSample(3, 40, 200)
	blocks, err := newIndex(t.TempDir(), 2).Blocks(t.Context(), s.Matrix, tensor.Box{Row: 3, Col: 5, Rows: 30, Cols: 190}, index.Zoom{RowLevel: 3, ColLevel: 3})
	if err != nil {
		t.Fatal(err)
	}
	got, want := blocks.Blocks[0], s.summary(tensor.Box{Row: 3, Col: 5, Rows: 5, Cols: 3})
	if got.Finite != want.Finite || !near(got.Sum, want.Sum, want.SumAbs) {
		t.Errorf("the first block is %+v, want %+v", got, want)
	}
}
