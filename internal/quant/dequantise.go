package quant

import (
	"context"
	"math"

	"tensormorph/internal/fault"
	"tensormorph/internal/tensor"
)

const (
	// shortestRun is the least number of columns with one scale for which a loop of their own pays.
	shortestRun = 8
	// largestHull bounds the scales that are read, gaps included, to get those of one box.
	largestHull = 256 << 10
)

// minusZero is the bias that changes nothing, not even the sign of a zero.
var minusZero = float32(math.Copysign(0, -1))

func (d *dequantiser) fill(ctx context.Context, box tensor.Box, dst []float32) error {
	if err := d.fillLevels(ctx, box, dst); err != nil {
		return err
	}
	return d.apply(ctx, box, dst, func(affine) {})
}

// apply turns the levels of a box into values, with the factors that adjust leaves.
func (d *dequantiser) apply(ctx context.Context, box tensor.Box, dst []float32, adjust func(affine)) error {
	columns, err := d.columnsOf(ctx, box)
	if err != nil {
		return err
	}
	blocks := d.blocksOf(box, columns)
	room, release := tensor.Scratch[float32](3 * blocks.Count())
	defer release()
	all := affine{zeros: room[:blocks.Count()], scales: room[blocks.Count():][:blocks.Count()], biases: room[2*blocks.Count():]}
	if err := d.readAffine(ctx, blocks, all); err != nil {
		return err
	}
	adjust(all)
	for row := range box.Rows {
		values := dst[row*box.Cols:][:box.Cols]
		factors := all.from((d.blockRow(box.Row+row) - blocks.Row) * blocks.Cols)
		if columns.each != nil {
			factors.applyEach(values, columns.each)
		} else {
			factors.applyRuns(values, columns.runs)
		}
	}
	return nil
}

func (d *dequantiser) fillLevels(ctx context.Context, box tensor.Box, dst []float32) error {
	if d.codes == nil {
		return d.Packed.values().Read32(ctx, box.Within(d.width), dst)
	}
	table, err := d.readLevels(ctx)
	if err != nil {
		return err
	}
	return d.codes.fill(ctx, box, dst, table)
}

func (d *dequantiser) readLevels(ctx context.Context) (*levels, error) {
	stored := d.Levels.values()
	if stored == nil {
		return d.codes.table, nil
	}
	table, count := new(levels), stored.Shape().Count()
	return table, stored.Read32(ctx, tensor.Run(0, count), table[:count])
}

// columns says which block each column of a box lies in, counted from first: by runs, or else one by one.
type columns struct {
	first, count int64
	runs         []run
	each         []int32
}

// run is the columns before end, back to the run before.
type run struct{ end, block int }

func (d *dequantiser) columnsOf(ctx context.Context, box tensor.Box) (columns, error) {
	if d.Groups.values() != nil {
		return d.groupedColumns(ctx, box)
	}
	size := d.block[len(d.block)-1]
	c := columns{first: box.Col / size}
	c.count = tensor.CeilDiv(box.Col+box.Cols, size) - c.first
	if size < shortestRun {
		c.each = make([]int32, box.Cols)
		for col := range c.each {
			c.each[col] = int32((box.Col+int64(col))/size - c.first)
		}
		return c, nil
	}
	c.runs = make([]run, c.count)
	for block := range c.runs {
		c.runs[block] = run{end: int(min((c.first+int64(block)+1)*size-box.Col, box.Cols)), block: block}
	}
	return c, nil
}

func (d *dequantiser) groupedColumns(ctx context.Context, box tensor.Box) (columns, error) {
	groups, release := tensor.Scratch[float64](box.Cols)
	defer release()
	if err := d.Groups.values().Read64(ctx, tensor.Run(box.Col, box.Cols), groups); err != nil {
		return columns{}, err
	}
	count := d.grid[len(d.grid)-1]
	least, most, changes := count, int64(0), 0
	for col, group := range groups {
		if !(group >= 0 && group < float64(min(count, math.MaxInt32))) {
			return columns{}, fault.New(d.Groups.Name, "column %d is put in group %v, and there are %d groups",
				box.Col+int64(col), group, count).WithCure("download or quantise the model again")
		}
		least, most = min(least, int64(group)), max(most, int64(group))
		if col > 0 && group != groups[col-1] {
			changes++
		}
	}
	c := columns{first: least, count: most - least + 1}
	if changes*shortestRun > len(groups) {
		c.each = make([]int32, len(groups))
	}
	for col, group := range groups {
		switch block := int64(group) - least; {
		case c.each != nil:
			c.each[col] = int32(block)
		case col+1 == len(groups) || group != groups[col+1]:
			c.runs = append(c.runs, run{end: col + 1, block: int(block)})
		}
	}
	return c, nil
}

// blockRow is the row of the grid of blocks that a row of values lies in.
func (d *dequantiser) blockRow(row int64) int64 {
	found, stride := int64(0), int64(1)
	for axis := len(d.shape) - 2; axis >= 0; axis-- {
		found += row % d.shape[axis] / d.block[axis] * stride
		row /= d.shape[axis]
		stride *= d.grid[axis]
	}
	return found
}

// blocksOf is the box of the grid of blocks that a box of values needs.
func (d *dequantiser) blocksOf(box tensor.Box, columns columns) tensor.Box {
	least, most := d.blockRow(box.Row), d.blockRow(box.Row+box.Rows-1)
	// In a stack, the next matrix may begin again with the first blocks.
	for row := box.Row; len(d.shape) > 2 && row < box.Row+box.Rows; row++ {
		found := d.blockRow(row)
		least, most = min(least, found), max(most, found)
	}
	return tensor.Box{Row: least, Col: columns.first, Rows: most - least + 1, Cols: columns.count}
}

func (d *dequantiser) readAffine(ctx context.Context, blocks tensor.Box, into affine) error {
	region := blocks.Within(d.grid[len(d.grid)-1])
	if err := d.Zeros.read(ctx, region, into.zeros, 0); err != nil {
		return err
	}
	if err := d.Biases.read(ctx, region, into.biases, minusZero); err != nil {
		return err
	}
	if err := d.Scales.read(ctx, region, into.scales, 1); err != nil {
		return err
	}
	if !d.GlobalScale.present() && !d.DivideByScale {
		return nil
	}
	var global [1]float32
	for row := range blocks.Rows {
		if matrix := d.matrixOf(blocks.Row + row); row == 0 || matrix != d.matrixOf(blocks.Row+row-1) {
			if err := d.GlobalScale.read(ctx, tensor.Run(matrix, 1), global[:], 1); err != nil {
				return err
			}
		}
		scales := into.scales[row*blocks.Cols:][:blocks.Cols]
		for i, scale := range scales {
			if d.DivideByScale {
				scale = 1 / scale
			}
			if d.DivideByGlobal {
				scales[i] = scale / global[0]
			} else {
				scales[i] = scale * global[0]
			}
		}
	}
	return nil
}

// matrixOf is the matrix of a stack that a row of the grid of blocks belongs to.
func (d *dequantiser) matrixOf(blockRow int64) int64 {
	if len(d.grid) < 3 {
		return 0
	}
	return blockRow / d.grid[len(d.grid)-2]
}

// read fills dst with the factor's values for a region of the grid.
func (f Factor) read(ctx context.Context, region tensor.Region, dst []float32, absent float32) (err error) {
	switch values := f.values(); {
	case !f.present():
		dst[0] = absent
	case values == nil:
		dst[0] = f.Constant
	case values.Shape().Count() == 1:
		err = values.Read32(ctx, tensor.Run(0, 1), dst[:1])
	case region.Rows > 1 && last(values.Shape()) != region.Stride && region.Extent() <= largestHull:
		return readHull(ctx, values, region, dst)
	default:
		return values.Read32(ctx, region, dst)
	}
	for filled := 1; filled < len(dst); filled *= 2 {
		copy(dst[filled:], dst[:filled])
	}
	return err
}

// readHull reads a region with its gaps, since a computed tensor of another shape would be asked for each run alone.
func readHull(ctx context.Context, values tensor.Tensor, region tensor.Region, dst []float32) error {
	hull, release := tensor.Scratch[float32](region.Extent())
	defer release()
	err := values.Read32(ctx, tensor.Run(region.Start, region.Extent()), hull)
	for row := range region.Rows {
		copy(dst[row*region.Cols:], hull[row*region.Stride:][:region.Cols])
	}
	return err
}

// affine holds the factors of some blocks. Its kernels round each product, so that no processor fuses it with
// the sum and all give the same values.
type affine struct{ zeros, scales, biases []float32 }

func (a affine) from(block int64) affine {
	return affine{zeros: a.zeros[block:], scales: a.scales[block:], biases: a.biases[block:]}
}

func (a affine) applyEach(values []float32, blocks []int32) {
	scales, zeros, biases := a.scales, a.zeros[:len(a.scales)], a.biases[:len(a.scales)]
	for i, block := range blocks[:len(values)] {
		values[i] = float32((values[i]-zeros[block])*scales[block]) + biases[block]
	}
}

func (a affine) applyRuns(values []float32, runs []run) {
	i := 0
	for _, run := range runs {
		zero, scale, bias := a.zeros[run.block], a.scales[run.block], a.biases[run.block]
		for ; i+4 <= run.end; i += 4 {
			four := (*[4]float32)(values[i : i+4])
			four[0] = float32((four[0]-zero)*scale) + bias
			four[1] = float32((four[1]-zero)*scale) + bias
			four[2] = float32((four[2]-zero)*scale) + bias
			four[3] = float32((four[3]-zero)*scale) + bias
		}
		for ; i < run.end; i++ {
			values[i] = float32((values[i]-zero)*scale) + bias
		}
	}
}
