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

// expand turns the codes of a row into values.
func (c *columns) expand(values []float32, codes []byte, table *unpack.Levels, factors unpack.Factors) {
	if c.each != nil {
		table.LookUp(values, codes)
		c.apply(values, factors)
	}
	for _, run := range c.runs {
		values, codes, factors := values[run.start:run.end], codes[run.start:], factors.From(run.block)
		if run.size == 1 {
			table.LookUp(values, codes)
			factors.ApplyToEach(values)
		} else {
			table.Expand(values, codes, factors, run.size)
		}
	}
}

// apply turns the levels of a row into values, and rounds as unpack.Factors do.
func (c *columns) apply(values []float32, factors unpack.Factors) {
	scales, zeros, biases := factors.Scales, factors.Zeros[:len(factors.Scales)], factors.Biases[:len(factors.Scales)]
	for i, block := range c.each {
		values[i] = float32((values[i]-zeros[block])*scales[block]) + biases[block]
	}
	for _, run := range c.runs {
		for n := range run.blocks {
			zero, scale, bias := zeros[run.block+n], scales[run.block+n], biases[run.block+n]
			own := values[run.start+n*run.size:][:run.size]
			for i, level := range own {
				own[i] = float32((level-zero)*scale) + bias
			}
		}
	}
}
