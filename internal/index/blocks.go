package index

import (
	"context"
	"math"

	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// Block is what a picture needs to know of a rectangle of values. Its figures are over the finite ones, in
// multiples of the Scale of the Blocks that hold it.
type Block struct {
	Finite, NonFinite int64
	Sum, SumSquares   float64
	Min, Max          float64
	// LoneNonFinite is the NaN or Inf of a block of one cell, and otherwise 0.
	LoneNonFinite float64
}

// RMS is the root of the mean square, or 0 if no value is finite.
func (b *Block) RMS() float64 {
	// The squares of huge float64 values overflow, and no RMS exceeds the extreme.
	return min(math.Sqrt(b.SumSquares/float64(max(b.Finite, 1))), math.Abs(b.Extreme()))
}

// Mean is the signed mean, or 0 if no value is finite.
func (b *Block) Mean() float64 { return b.Sum / float64(max(b.Finite, 1)) }

// Extreme is the value of largest magnitude, or 0 if none is finite.
func (b *Block) Extreme() float64 {
	if -b.Min > b.Max {
		return b.Min
	}
	return b.Max
}

// merge lets Min and Max start from 0, which leaves the extreme as it is.
func (b *Block) merge(other Block) {
	b.Finite += other.Finite
	b.NonFinite += other.NonFinite
	b.LoneNonFinite += other.LoneNonFinite
	b.Sum += other.Sum
	b.SumSquares += other.SumSquares
	if other.Min < b.Min {
		b.Min = other.Min
	}
	if other.Max > b.Max {
		b.Max = other.Max
	}
}

// Zoom is the size of a block: 2^RowLevel × 2^ColLevel values.
type Zoom struct {
	RowLevel, ColLevel int
}

func (z Zoom) inPyramid(layout tensor.Layout) bool {
	return min(z.RowLevel, z.ColLevel) >= FinestLevel(layout)
}

// Blocks is a window on a matrix at some Zoom.
type Blocks struct {
	Window tensor.Box // counted in blocks
	Blocks []Block    // row-major
	Scale  float64    // a power of two that brings the values within float32's range
}

func (b *Blocks) at(row, col int64) *Block {
	return &b.Blocks[(row-b.Window.Row)*b.Window.Cols+col-b.Window.Col]
}

// Window is the blocks that a box of cells touches.
func (z Zoom) Window(cells tensor.Box) tensor.Box {
	window := tensor.Box{Row: cells.Row >> z.RowLevel, Col: cells.Col >> z.ColLevel}
	window.Rows = blocksAlong(cells.Row+cells.Rows, z.RowLevel) - window.Row
	window.Cols = blocksAlong(cells.Col+cells.Cols, z.ColLevel) - window.Col
	return window
}

func newBlocks(cells tensor.Box, zoom Zoom, scale float64) *Blocks {
	window := zoom.Window(cells)
	return &Blocks{Window: window, Blocks: make([]Block, window.Count()), Scale: scale}
}

// Blocks summarises a box of cells. Coarse zooms are merged from the pyramid, for which the box must lie on the edges
// of blocks or of the matrix. Finer ones are computed from the values.
func (x *Index) Blocks(ctx context.Context, matrix tensor.Matrix, cells tensor.Box, zoom Zoom) (*Blocks, error) {
	scale, err := x.scaleOf(ctx, matrix)
	if err != nil {
		return nil, err
	}
	blocks := newBlocks(cells, zoom, scale)
	if zoom.inPyramid(matrix.Layout) {
		scaled := func(s *stats.Summary) Block { return blockOf(s, scale) }
		return blocks, x.mergeBlocks(ctx, matrix, cells, zoom, blocks, scaled)
	}
	if matrix.Tensor.DType().FitsFloat32() && zoom.finer().beginsBlock(cells) {
		return blocks, x.coarsenBlocks(ctx, matrix, cells, zoom, blocks)
	}
	return blocks, x.computeBlocks(ctx, matrix, cells, zoom, blocks, func([]float64) {})
}

func (x *Index) scaleOf(ctx context.Context, matrix tensor.Matrix) (float64, error) {
	if matrix.Tensor.DType() != tensor.F64 {
		return 1, nil
	}
	profile, err := x.Build(ctx, matrix.Tensor, matrix.Layout, nil)
	const roomyExponent = 64
	top := profile.Octaves.Top
	if profile.LacksOctaves && profile.AbsMax() > 0 {
		top = math.Ilogb(profile.AbsMax())
	}
	if top < -roomyExponent || top > roomyExponent {
		// The scale's own reciprocal must be finite.
		return math.Ldexp(1, max(top, -1022)), err
	}
	return 1, err
}

func (x *Index) mergeBlocks(
	ctx context.Context, matrix tensor.Matrix, cells tensor.Box, zoom Zoom, into *Blocks,
	convert func(*stats.Summary) Block,
) error {
	level := min(zoom.RowLevel, zoom.ColLevel, coarsestLevel(matrix.Layout))
	grid, err := x.Level(ctx, matrix, level)
	if err != nil {
		return err
	}
	for row := cells.Row >> level; row < blocksAlong(cells.Row+cells.Rows, level); row++ {
		for col := cells.Col >> level; col < blocksAlong(cells.Col+cells.Cols, level); col++ {
			block := into.at(row<<level>>zoom.RowLevel, col<<level>>zoom.ColLevel)
			block.merge(convert(grid.At(row, col)))
		}
	}
	return nil
}

func blockOf(s *stats.Summary, scale float64) Block {
	return Block{
		Finite: s.Finite, NonFinite: s.NaN + s.Inf,
		Sum: s.Sum / scale, SumSquares: s.SumSquares / scale / scale,
		Min: s.Min / scale, Max: s.Max / scale,
	}
}

// computeBlocks works in float64. It lets rewrite change each step's values before they are added.
func (x *Index) computeBlocks(
	ctx context.Context, matrix tensor.Matrix, cells tensor.Box, zoom Zoom, into *Blocks, rewrite func([]float64),
) error {
	// Small enough to stay in the core's cache between decoding and adding.
	const stepValues = 64 << 10
	cut := cells.CutInto(stepValues, 1)
	reduce := func(i int) (*Blocks, error) {
		box := cut.Piece(i)
		buffer := valueBuffers.Get().(*[]float64)
		defer valueBuffers.Put(buffer)
		*buffer = resized(*buffer, box.Count())
		if err := matrix.Tensor.Read64(ctx, matrix.Region(box), *buffer); err != nil {
			return nil, err
		}
		rewrite(*buffer)
		part := newBlocks(box, zoom, into.Scale)
		for row := range box.Rows {
			part.addRow((*buffer)[row*box.Cols:][:box.Cols], box.Row+row, box.Col, zoom)
		}
		return part, nil
	}
	return schedule.Fold(ctx, x.scheduler, cut.Len(), stepValues*8, reduce, into.mergePart)
}

func (b *Blocks) mergePart(part *Blocks) {
	for row := range part.Window.Rows {
		for col := range part.Window.Cols {
			b.at(part.Window.Row+row, part.Window.Col+col).merge(part.Blocks[row*part.Window.Cols+col])
		}
	}
}

// addRow adds consecutive values of one row, the first from column firstCol.
func (b *Blocks) addRow(values []float64, row, firstCol int64, zoom Zoom) {
	blocks := b.Blocks[(row>>zoom.RowLevel-b.Window.Row)*b.Window.Cols:]
	colLevel := zoom.ColLevel
	within := firstCol - b.Window.Col<<colLevel
	inverse := 1 / b.Scale
	for i, value := range values {
		block := &blocks[(within+int64(i))>>(colLevel&63)]
		value *= inverse
		if !(math.Abs(value) <= math.MaxFloat64) {
			block.NonFinite++
			if zoom == (Zoom{}) {
				block.LoneNonFinite = value
			}
			continue
		}
		block.Finite++
		block.Sum += value
		block.SumSquares += value * value
		if value < block.Min {
			block.Min = value
		}
		if value > block.Max {
			block.Max = value
		}
	}
}
