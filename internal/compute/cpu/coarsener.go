//go:build (amd64 || arm64) && !purego

package cpu

import (
	"math"
	"sync"

	"tensormorph/internal/compute"
	"tensormorph/internal/tensor"
)

const (
	// columnGroup is the number of columns that a columnAdder takes in one step.
	columnGroup = 32
	// panelColumns are added up side by side. Their totals stay in the first-level cache.
	panelColumns = 1024
	// rowsAtOnce are read side by side while their totals are in registers. More would crowd each other out of the
	// cache when the pitch is a power of two.
	rowsAtOnce = 8
	// totalsLength keeps the arrays from lying a whole page apart, which would make stores to one hold up loads of the next.
	totalsLength = panelColumns + 2*columnGroup
)

// totals are first those of each column of a strip, then those of its rectangles, and at last the rectangles' figures.
// The assembly takes the offsets of the fields from go_asm.h.
//
// No value passes through more than 64 additions down its column and 6 across, each of which rounds by at most
// 2^−24, so the sums are within 1e-5 whatever the values.
type totals struct {
	sum, squares    [totalsLength]float32
	lowest, highest [totalsLength]float32 // with zero taken in
}

var spareTotals = sync.Pool{New: func() any { return new(totals) }}

// columnAdder adds a matrix, a multiple of columnGroup wide, to the totals of its columns. It prefetches lead bytes
// ahead of what it reads.
type columnAdder func(t *totals, data *byte, rows, cols, pitch, lead int)

// coarsener is Coarsen for one instruction set. It works in float32, and leaves to plain Go the rectangles for which that
// will not do, and the last columns of a ragged block.
type coarsener struct {
	addColumns map[tensor.DType]columnAdder
	// mergePairs sets each of the first count totals to the merger of two neighbours. It may go on to a whole vector.
	mergePairs func(t *totals, count int)
	// average turns the first count sums into means and the squares into RMS, for rectangles of area values. The RMS is
	// NaN where a value is not finite, or the squares have left float32's range. It is false only if none of them is.
	average func(t *totals, count int, area float32) (doubtful bool)
}

func (c *coarsener) Coarsen(block compute.Block, rowLevel, colLevel int, out compute.Level) {
	if c == nil {
		portable{}.Coarsen(block, rowLevel, colLevel, out)
		return
	}
	add := c.addColumns[block.DType]
	t, _ := spareTotals.Get().(*totals)
	defer spareTotals.Put(t)
	grain := max(columnGroup, 1<<colLevel)
	even := block.Cols / grain * grain
	forEachStrip(block, rowLevel, colLevel, out, func(s strip) {
		for left := 0; left < even; left += panelColumns {
			panel := s.columns(left, min(panelColumns, even-left))
			t.addUp(panel.Block, add)
			c.finish(panel, t)
		}
		if even < s.Cols {
			s.columns(even, s.Cols).coarsen()
		}
	})
}

// addUp sets the totals to those of the block's columns.
func (t *totals) addUp(block compute.Block, add columnAdder) {
	clear(t.sum[:block.Cols])
	clear(t.squares[:block.Cols])
	clear(t.lowest[:block.Cols])
	clear(t.highest[:block.Cols])
	for top := 0; top < block.Rows; top += rowsAtOnce {
		// Cut checks the bounds, as the assembly does not.
		rows := block.Cut(top, 0, rowsAtOnce, block.Cols)
		add(t, &rows.Data[0], rows.Rows, rows.Cols, rows.Pitch, rowsAtOnce*rows.Pitch)
	}
}

func (c *coarsener) finish(panel strip, t *totals) {
	for level := 1; level <= panel.colLevel; level++ {
		c.mergePairs(t, panel.Cols>>level)
	}
	out, width := panel.out, 1<<panel.colLevel
	doubtful := c.average(t, len(out.Mean), float32(panel.Rows*width))
	copy(out.Mean, t.sum[:])
	copy(out.RMS, t.squares[:])
	copy(out.Min, t.lowest[:])
	copy(out.Max, t.highest[:])
	clear(out.NonFinite)
	for at := 0; doubtful && at < len(out.RMS); at++ {
		first := at
		for at < len(out.RMS) && math.IsNaN(float64(out.RMS[at])) {
			at++
		}
		if at > first {
			panel.columns(first*width, (at-first)*width).coarsen()
		}
	}
}
