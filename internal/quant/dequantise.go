package quant

import (
	"context"
	"math"

	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/unpack"
)

// largestHull bounds the scales that are read, gaps included, to get those of one box.
const largestHull = 256 << 10

// minusZero is the bias that changes nothing, not even the sign of a zero.
var minusZero = float32(math.Copysign(0, -1))

func (d *dequantiser) fill(ctx context.Context, box tensor.Box, dst []float32) error {
	if d.codes == nil && !d.lendsFloats8() {
		if err := d.Packed.values().Read32(ctx, box.Within(d.width), dst); err != nil {
			return err
		}
		return d.apply(ctx, box, dst, nil)
	}
	table, err := d.readLevels(ctx)
	if err != nil {
		return err
	}
	unpacked, release := tensor.Scratch[byte](box.Count())
	defer release()
	if err := d.readCodes(ctx, box, unpacked); err != nil {
		return err
	}
	return d.forEachRow(ctx, box, nil, func(first int64, c *columns, block int) {
		c.expand(dst[first:][:box.Cols], unpacked[first:], table, block)
	})
}

// apply turns the levels of a box into values, with the factors that adjust, if given, leaves.
func (d *dequantiser) apply(ctx context.Context, box tensor.Box, dst []float32, adjust func(*unpack.Factors)) error {
	return d.forEachRow(ctx, box, adjust, func(first int64, c *columns, block int) {
		c.apply(dst[first:][:box.Cols], block)
	})
}

// rowUser is given where a row begins in its box, and where its first block stands among the factors.
type rowUser func(first int64, c *columns, block int)

func (d *dequantiser) forEachRow(ctx context.Context, box tensor.Box, adjust func(*unpack.Factors), use rowUser) error {
	columns, err := d.columnsOf(ctx, box)
	if err != nil {
		return err
	}
	blocks := d.blocksOf(box, columns)
	count := blocks.Count()
	room, release := tensor.Scratch[float32](3 * count)
	defer release()
	columns.factors = unpack.Factors{Zeros: room[:count], Scales: room[count:][:count], Biases: room[2*count:]}
	if err := d.readAffine(ctx, blocks, columns.factors); err != nil {
		return err
	}
	if adjust != nil {
		adjust(&columns.factors)
	}
	for row := range box.Rows {
		use(row*box.Cols, &columns, int((d.blockRow(box.Row+row)-blocks.Row)*blocks.Cols))
	}
	return nil
}

// lendsFloats8 reports whether the stored bytes are the codes as they stand.
func (d *dequantiser) lendsFloats8() bool {
	_, lends := d.Packed.values().(tensor.RawLender)
	return lends && d.hasSmallFloats() && d.Packed.values().DType().Bits() == 8
}

func (d *dequantiser) readCodes(ctx context.Context, box tensor.Box, dst []byte) error {
	if d.codes == nil {
		return wordsOf(d.Packed.values()).read(ctx, box.Within(d.width), dst)
	}
	return d.codes.read(ctx, box, dst)
}

func (d *dequantiser) readLevels(ctx context.Context) (*unpack.Levels, error) {
	stored := d.Levels.values()
	switch {
	case d.codes == nil:
		return d.levelsOfFloats(), nil
	case stored == nil:
		return d.codes.table, nil
	}
	table := make([]float32, stored.Shape().Count())
	err := stored.Read32(ctx, tensor.Run(0, int64(len(table))), table)
	return unpack.NewLevels(table), err
}

// blockRow is the row of the grid of blocks that a row of values lies in.
func (d *dequantiser) blockRow(row int64) int64 {
	if d.blocksAreOneRowHigh {
		return row
	}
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
	for row := box.Row; len(d.shape) > 2 && !d.blocksAreOneRowHigh && row < box.Row+box.Rows; row++ {
		found := d.blockRow(row)
		least, most = min(least, found), max(most, found)
	}
	return tensor.Box{Row: least, Col: columns.first, Rows: most - least + 1, Cols: columns.count}
}

func (d *dequantiser) readAffine(ctx context.Context, blocks tensor.Box, into unpack.Factors) error {
	region := blocks.Within(d.grid[len(d.grid)-1])
	if err := d.Zeros.read(ctx, region, into.Zeros, 0); err != nil {
		return err
	}
	if err := d.Biases.read(ctx, region, into.Biases, minusZero); err != nil {
		return err
	}
	if err := d.Scales.read(ctx, region, into.Scales, 1); err != nil {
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
		scales := into.Scales[row*blocks.Cols:][:blocks.Cols]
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
