package cpu

import (
	"math"

	"tensormorph/internal/compute"
)

func (portable) Coarsen(block compute.Block, rowLevel, colLevel int, out compute.Level) {
	forEachStrip(block, rowLevel, colLevel, out, strip.coarsen)
}

// strip is a row of rectangles, with the part of the result that they fill.
type strip struct {
	compute.Block
	out                compute.Level
	rowLevel, colLevel int
}

func forEachStrip(block compute.Block, rowLevel, colLevel int, out compute.Level, visit func(strip)) {
	across := rectanglesIn(block.Cols, colLevel)
	for top := 0; top < block.Rows && across > 0; top += 1 << rowLevel {
		visit(strip{
			Block: block.Cut(top, 0, 1<<rowLevel, block.Cols), out: out.Part(top>>rowLevel*across, across),
			rowLevel: rowLevel, colLevel: colLevel,
		})
	}
}

func rectanglesIn(length, level int) int { return (length + 1<<level - 1) >> level }

// columns is count columns from the one at left, or as many as there are. A rectangle must begin at left.
func (s strip) columns(left, count int) strip {
	s.Block = s.Cut(0, left, s.Rows, count)
	s.out = s.out.Part(left>>s.colLevel, rectanglesIn(s.Cols, s.colLevel))
	return s
}

// coarsen works in float64, which holds the square of any float32.
func (s strip) coarsen() {
	const width = 1 << compute.CoarsestLevel
	var values [width]float64
	var room [width]rectangle
	valueSize := s.DType.Bits() / 8
	for left := 0; left < s.Cols; left += width {
		part := s.columns(left, width)
		rectangles := room[:len(part.out.Mean)]
		clear(rectangles)
		for row := range part.Rows {
			widen(part.DType, part.Data[row*part.Pitch:][:part.Cols*valueSize], values[:part.Cols])
			for col, value := range values[:part.Cols] {
				rectangles[col>>(s.colLevel&63)].add(value)
			}
		}
		for at := range rectangles {
			rectangles[at].store(part.out, at)
			if s.rowLevel == 0 && s.colLevel == 0 && rectangles[at].nonFinite > 0 {
				part.out.Min[at], part.out.Max[at] = float32(values[at]), float32(values[at])
			}
		}
	}
}

type rectangle struct {
	sum, squares      float64
	finite, nonFinite uint32
	// These are the patterns of magnitudes, which are ordered as the magnitudes are and compare without a branch.
	above, below uint64
}

func (r *rectangle) add(value float64) {
	if !(math.Abs(value) <= math.MaxFloat64) {
		r.nonFinite++
		return
	}
	r.finite++
	r.sum += value
	r.squares += value * value
	pattern := math.Float64bits(value)
	negative := uint64(int64(pattern) >> 63)
	r.above = max(r.above, pattern&^negative)
	r.below = max(r.below, pattern&(negative>>1))
}

func (r *rectangle) store(out compute.Level, at int) {
	count := float64(max(r.finite, 1))
	out.Mean[at], out.RMS[at] = float32(r.sum/count), float32(math.Sqrt(r.squares/count))
	out.Min[at], out.Max[at] = float32(0-math.Float64frombits(r.below)), float32(math.Float64frombits(r.above))
	out.NonFinite[at] = r.nonFinite
}
