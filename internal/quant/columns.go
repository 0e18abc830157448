package quant

import (
	"context"
	"math"

	"tensormorph/internal/fault"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/unpack"
)

// shortestRun is the least number of columns with one scale for which a loop of their own pays.
const shortestRun = 8

// columns says which block each column of a box lies in, counted from first: by runs, or else one by one.
type columns struct {
	first, count int64
	runs         []run
	each         []int32
	// factors are those of all the blocks under the box, row after row.
	factors unpack.Factors
}

// run is the columns from start to end. They lie in so many consecutive blocks of one size, from the given block on.
type run struct{ start, end, block, blocks, size int }

func (d *dequantiser) columnsOf(ctx context.Context, box tensor.Box) (columns, error) {
	if d.Groups.values() != nil {
		return d.groupedColumns(ctx, box)
	}
	size := d.block[len(d.block)-1]
	c := columns{first: box.Col / size}
	c.count = tensor.CeilDiv(box.Col+box.Cols, size) - c.first
	if size > 1 && size < shortestRun {
		c.each = make([]int32, box.Cols)
		for col := range c.each {
			c.each[col] = int32((box.Col+int64(col))/size - c.first)
		}
		return c, nil
	}
	for block := range c.count {
		c.endBlock(int(block), int(min((c.first+block+1)*size-box.Col, box.Cols)))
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
			c.endBlock(int(block), col+1)
		}
	}
	return c, nil
}

// endBlock notes that the columns from the last one noted, up to end, lie in a block.
func (c *columns) endBlock(block, end int) {
	start := 0
	if len(c.runs) > 0 {
		latest := &c.runs[len(c.runs)-1]
		if start = latest.end; end-start == latest.size && block == latest.block+latest.blocks {
			latest.end, latest.blocks = end, latest.blocks+1
			return
		}
	}
	c.runs = append(c.runs, run{start: start, end: end, block: block, blocks: 1, size: end - start})
}

// expand turns the codes of a row into values. Its factors begin at first.
func (c *columns) expand(values []float32, codes []byte, table *unpack.Levels, first int) {
	if c.each != nil {
		table.LookUp(values, codes)
		c.applyByColumn(values, first)
	}
	for i := range c.runs {
		run := &c.runs[i]
		values, codes := values[run.start:run.end], codes[run.start:]
		if run.size == 1 {
			table.LookUp(values, codes)
			c.factors.ApplyToEach(values, first+run.block)
		} else {
			table.Expand(values, codes, &c.factors, first+run.block, run.size)
		}
	}
}

// apply is expand for a row that has its levels already, and rounds as that does.
func (c *columns) apply(values []float32, first int) {
	if c.each != nil {
		c.applyByColumn(values, first)
	}
	for _, run := range c.runs {
		for n := range run.blocks {
			block, own := first+run.block+n, values[run.start+n*run.size:][:run.size]
			zero, scale, bias := c.factors.Zeros[block], c.factors.Scales[block], c.factors.Biases[block]
			for i, level := range own {
				own[i] = float32((level-zero)*scale) + bias
			}
		}
	}
}

// applyByColumn has no kernel: NEON cannot gather, and AVX2 does it slowly on many processors.
func (c *columns) applyByColumn(values []float32, first int) {
	scales := c.factors.Scales[first:]
	zeros, biases := c.factors.Zeros[first:][:len(scales)], c.factors.Biases[first:][:len(scales)]
	for i, block := range c.each[:len(values)] {
		values[i] = float32((values[i]-zeros[block])*scales[block]) + biases[block]
	}
}
