package lazy

import (
	"context"

	"tensormorph/internal/tensor"
)

// longestReadStep is the column step up to which the columns between are read too, and dropped.
const longestReadStep = 16

// walk is one axis of a gather: count indices of the operand, from start on and step apart.
// A step of 0 repeats, and a negative one reverses.
type walk struct {
	start, step, count int64
}

func (w walk) at(i int64) int64 { return w.start + i*w.step }

// gather picks values of an operand by one walk for each of its axes. It serves broadcasting and slicing.
type gather struct {
	from  grid
	sizes tensor.Shape // of the operand's axes but the last
	rows  []walk
	cols  walk
}

// newGather takes the operand's shape, which may have more leading axes of size 1 than its own.
func newGather(t tensor.Tensor, shape tensor.Shape, walks []walk) gather {
	if len(shape) == 0 {
		return gather{from: gridOf(t), cols: walk{count: 1}}
	}
	last := len(shape) - 1
	return gather{from: gridOf(t), sizes: shape[:last], rows: walks[:last], cols: walks[last]}
}

func (g gather) sourceRow(row int64) (source int64) {
	stride := int64(1)
	for axis := len(g.rows) - 1; axis >= 0; axis-- {
		source += g.rows[axis].at(row%g.rows[axis].count) * stride
		row /= g.rows[axis].count
		stride *= g.sizes[axis]
	}
	return source
}

// source is where the value at a position comes from.
func (g gather) source(position int64) (row, col int64) {
	return g.sourceRow(position / g.cols.count), g.cols.at(position % g.cols.count)
}

// fill reads each stretch of rows that are neighbours in the operand, or the same row of it, at once.
func (g gather) fill(ctx context.Context, box tensor.Box, dst []float64) error {
	cols := walk{start: g.cols.at(box.Col), step: g.cols.step, count: box.Cols}
	for done := int64(0); done < box.Rows; {
		rows := walk{start: g.sourceRow(box.Row + done), count: 1}
		for ; done+rows.count < box.Rows; rows.count++ {
			next := g.sourceRow(box.Row + done + rows.count)
			if rows.count == 1 && abs(next-rows.start) <= 1 {
				rows.step = next - rows.start
			}
			if next != rows.at(rows.count) {
				break
			}
		}
		if err := g.fillStretch(ctx, rows, cols, dst[done*box.Cols:]); err != nil {
			return err
		}
		done += rows.count
	}
	return nil
}

func (g gather) fillStretch(ctx context.Context, rows, cols walk, dst []float64) error {
	if rows.isRun() && cols.isRun() {
		return g.from.read(ctx, hull(rows, cols), dst)
	}
	atOnce := columnsAtOnce(cols)
	for done := int64(0); done < cols.count; done += atOnce {
		part := walk{start: cols.at(done), step: cols.step, count: min(atOnce, cols.count-done)}
		box := hull(rows, part)
		values, release := tensor.Scratch[float64](box.Count())
		err := g.from.read(ctx, box, values)
		for row := range rows.count {
			source := values[(rows.at(row)-box.Row)*box.Cols:]
			for col := range part.count {
				dst[row*cols.count+done+col] = source[part.at(col)-box.Col]
			}
		}
		if release(); err != nil {
			return err
		}
	}
	return nil
}

// columnsAtOnce keeps a read of the operand no larger than the box that it is for.
func columnsAtOnce(cols walk) int64 {
	if abs(cols.step) > longestReadStep {
		return 1
	}
	return tensor.CeilDiv(cols.count, max(1, abs(cols.step)))
}

func (g gather) work(rows, cols int64) float64 {
	rowReads, rowStep := int64(1), int64(0)
	for _, axis := range g.rows {
		if axis.count > 1 {
			rowStep = abs(axis.step)
		}
	}
	if rowStep > 1 {
		rowReads = rows
	}
	if rowStep != 1 {
		rows = 1
	}
	atOnce := columnsAtOnce(walk{step: g.cols.step, count: cols})
	reads := rowReads * tensor.CeilDiv(cols, atOnce)
	return float64(reads) * g.from.work(rows, (atOnce-1)*abs(g.cols.step)+1)
}

func (w walk) isRun() bool { return w.step == 1 || w.count == 1 }

// lowest is the first index that the walk visits, in the operand's order.
func (w walk) lowest() int64 { return min(w.start, w.at(w.count-1)) }

func (w walk) extent() int64 { return (w.count-1)*abs(w.step) + 1 }

func hull(rows, cols walk) tensor.Box {
	return tensor.Box{Row: rows.lowest(), Col: cols.lowest(), Rows: rows.extent(), Cols: cols.extent()}
}

func abs(n int64) int64 { return max(n, -n) }
