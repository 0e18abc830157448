package quant

import (
	"context"

	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/unpack"
)

// grouping is nil for a scheme without scales.
func (d *dequantiser) grouping(values tensor.Recipe) *tensor.Grouping {
	if !d.Scales.present() && !d.GlobalScale.present() {
		return nil
	}
	rows, cols := d.groupSides()
	if d.Transposed {
		rows, cols = cols, min(rows, d.resultShape()[len(d.resultShape())-2])
	}
	scales := tensor.Recipe{
		Shape: values.Shape, DType: tensor.F32, Key: values.Key + " scales", Inputs: values.Inputs, Fill: d.fillScales,
	}
	return &tensor.Grouping{Rows: rows, Cols: cols, Scales: d.arrange(scales), Limits: d.limits(values)}
}

func (d *dequantiser) resultShape() tensor.Shape {
	if d.Shape != nil {
		return d.Shape
	}
	return d.shape
}

// groupSides is the size of a block in the result, before that is transposed. It is 1 × 1 if blocks are no rectangles.
func (d *dequantiser) groupSides() (rows, cols int64) {
	rows, cols = 1, last(d.block)
	if d.Groups.present() && last(d.grid) > 1 {
		return 1, max(d.orderedGroupSize, 1)
	}
	for axis := len(d.shape) - 2; axis >= 0; axis-- {
		rows *= d.block[axis]
		// A global scale may differ from one matrix to the next.
		if d.block[axis] < d.shape[axis] || d.GlobalScale.present() {
			break
		}
	}
	if d.Shape == nil {
		return rows, cols
	}
	height, width := rowsAndWidth(d.Shape)
	switch {
	case rows > 1 || width == 0:
		return 1, 1
	case width%cols == 0:
		return 1, cols
	case cols%width == 0 && (len(d.Shape) == 2 || cols/width == height):
		return cols / width, width
	}
	return 1, 1
}

// fillScales gives each value what its level is multiplied by.
func (d *dequantiser) fillScales(ctx context.Context, box tensor.Box, dst []float32) error {
	for i := range box.Count() {
		dst[i] = 1
	}
	return d.apply(ctx, box, dst, func(factors *unpack.Factors) {
		clear(factors.Zeros)
		clear(factors.Biases)
	})
}
