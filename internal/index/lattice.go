package index

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

// Span is a stretch of one axis, cut into blocks of Step values. The last may be shorter.
type Span struct {
	Start, Length, Step int64
}

func (s Span) blocks() int64 { return (s.Length-1)/s.Step + 1 }

// level is the span's zoom, if its blocks are those of a matrix's picture along an axis of this length.
func (s Span) level(length int64) (level int, aligned bool) {
	end := s.Start + s.Length
	aligned = bits.OnesCount64(uint64(s.Step)) == 1 && s.Start%s.Step == 0 && (end%s.Step == 0 || end == length)
	return bits.TrailingZeros64(uint64(s.Step)), aligned
}

// Lattice is a box of a tensor that is cut into blocks: one Span for each axis.
type Lattice []Span

// Count is the number of its blocks.
func (l Lattice) Count() int64 {
	count := int64(1)
	for _, span := range l {
		count *= span.blocks()
	}
	return count
}

// Lattices summarises boxes of a tensor that is seen in a shape with the same count. Their blocks follow each other in
// one row, each lattice's in row-major order. The boxes must lie within the shape, and not be empty.
func (x *Index) Lattices(
	ctx context.Context, t tensor.Tensor, layout tensor.Layout, shape tensor.Shape, lattices []Lattice,
) (*Blocks, error) {
	scale, err := x.scaleOf(ctx, tensor.Matrix{Tensor: t, Layout: layout})
	if err != nil {
		return nil, err
	}
	starts := make([]int64, len(lattices)+1)
	for i, lattice := range lattices {
		starts[i+1] = starts[i] + lattice.Count()
	}
	all := newBlocks(tensor.Box{Rows: 1, Cols: starts[len(lattices)]}, Zoom{}, scale)
	isLayout := slices.Equal(shape, tensor.Shape{layout.Matrices, layout.Rows, layout.Cols})
	return all, schedule.ForEach(ctx, x.scheduler.Workers(), len(lattices), func(ctx context.Context, i int) error {
		lattice, into := lattices[i], all.Blocks[starts[i]:starts[i+1]]
		if isLayout {
			if zoom, aligned := lattice.zoom(layout); aligned && zoom.inPyramid(layout) {
				return x.mergeMatrices(ctx, tensor.Matrix{Tensor: t, Layout: layout}, lattice, zoom, into)
			}
		}
		return x.readLattice(ctx, t, newWalk(shape, lattice), scale, into)
	})
}

func (l Lattice) zoom(layout tensor.Layout) (zoom Zoom, aligned bool) {
	rowLevel, rowsAligned := l[1].level(layout.Rows)
	colLevel, colsAligned := l[2].level(layout.Cols)
	return Zoom{RowLevel: rowLevel, ColLevel: colLevel}, rowsAligned && colsAligned
}

func (x *Index) mergeMatrices(ctx context.Context, matrix tensor.Matrix, lattice Lattice, zoom Zoom, into []Block) error {
	matrices, rows, cols := lattice[0], lattice[1], lattice[2]
	cells := tensor.Box{Row: rows.Start, Col: cols.Start, Rows: rows.Length, Cols: cols.Length}
	for k := range matrices.Length {
		matrix.Number = matrices.Start + k
		part, err := x.Blocks(ctx, matrix, cells, zoom)
		if err != nil {
			return err
		}
		mergeAll(into[k/matrices.Step*part.Window.Count():], part.Blocks)
	}
	return nil
}

func mergeAll(into, part []Block) {
	for i := range part {
		into[i].merge(part[i])
	}
}

// walk sees a lattice as sheets of runs. A run is consecutive values, and a sheet's runs lie one stride apart.
type walk struct {
	shape   tensor.Shape
	lattice Lattice
	// runAxis is the outermost axis of a run. The one before it counts a sheet's runs.
	runAxis int
}

func newWalk(shape tensor.Shape, lattice Lattice) walk {
	// The runs of a sheet share the work of finding each value's block, so long ones are split.
	const longRun = 512
	w := walk{shape: append(tensor.Shape{1}, shape...), lattice: append(Lattice{{Length: 1, Step: 1}}, lattice...)}
	w.runAxis = len(shape)
	for w.runAxis > 1 && w.lattice[w.runAxis].Length == w.shape[w.runAxis] && w.shape[w.runAxis:].Count() < longRun {
		w.runAxis--
	}
	return w
}

// values counts the lattice's coordinates on the axes from first to before end.
func (w walk) values(first, end int) int64 {
	count := int64(1)
	for _, span := range w.lattice[first:end] {
		count *= span.Length
	}
	return count
}

// place finds the nth coordinate of those axes, in the tensor and among the lattice's blocks.
func (w walk) place(first, end int, nth int64) (position, block int64) {
	valueStride, blockStride := w.shape[end:].Count(), w.lattice[end:].Count()
	for axis := end - 1; axis >= first; axis-- {
		span := w.lattice[axis]
		offset := nth % span.Length
		position += (span.Start + offset) * valueStride
		block += offset / span.Step * blockStride
		nth /= span.Length
		valueStride *= w.shape[axis]
		blockStride *= span.blocks()
	}
	return position, block
}

// stretch is consecutive blocks of a lattice.
type stretch struct {
	first  int64
	blocks []Block
}

func (x *Index) readLattice(ctx context.Context, t tensor.Tensor, w walk, scale float64, into []Block) error {
	const stepValues = 64 << 10
	rank, rowAxis := len(w.shape), w.runAxis-1
	sheet := tensor.Box{Rows: w.lattice[rowAxis].Length, Cols: w.values(w.runAxis, rank)}
	cut := sheet.CutInto(stepValues, 1)
	reduce := func(i int) (stretch, error) {
		box := cut.Piece(i % cut.Len())
		firstRun := int64(i/cut.Len())*sheet.Rows + box.Row
		runStart, _ := w.place(0, w.runAxis, firstRun)
		within, _ := w.place(w.runAxis, rank, box.Col)
		buffer := valueBuffers.Get().(*[]float64)
		defer valueBuffers.Put(buffer)
		*buffer = resized(*buffer, box.Count())
		region := tensor.Region{Start: runStart + within, Rows: box.Rows, Cols: box.Cols, Stride: w.shape[w.runAxis:].Count()}
		if err := t.Read64(ctx, region, *buffer); err != nil {
			return stretch{}, err
		}
		return w.summarise(*buffer, firstRun, box, scale), nil
	}
	steps := int(w.values(0, rowAxis)) * cut.Len()
	return schedule.Fold(ctx, x.scheduler, steps, stepValues*16, reduce, func(part stretch) {
		mergeAll(into[part.first:], part.blocks)
	})
}

// summarise adds up a box of one sheet, whose first row is the lattice's run of that number.
func (w walk) summarise(values []float64, firstRun int64, box tensor.Box, scale float64) stretch {
	offsets := make([]int64, box.Cols)
	for col := range box.Cols {
		_, offsets[col] = w.place(w.runAxis, len(w.shape), box.Col+col)
	}
	_, firstRow := w.place(0, w.runAxis, firstRun)
	_, lastRow := w.place(0, w.runAxis, firstRun+box.Rows-1)
	part := stretch{first: firstRow + slices.Min(offsets)}
	part.blocks = make([]Block, lastRow+slices.Max(offsets)-part.first+1)
	inverse := 1 / scale
	for row := range box.Rows {
		_, rowBlock := w.place(0, w.runAxis, firstRun+row)
		for col, value := range values[row*box.Cols:][:box.Cols] {
			part.blocks[rowBlock+offsets[col]-part.first].add(value * inverse)
		}
	}
	return part
}

func (b *Block) add(value float64) {
	if !(math.Abs(value) <= math.MaxFloat64) {
		b.NonFinite++
		return
	}
	b.merge(Block{Finite: 1, Sum: value, SumSquares: value * value, Min: value, Max: value})
}
