package spectral

import (
	"context"

	"tensormorph/internal/compute"
	"tensormorph/internal/linalg"
	"tensormorph/internal/tensor"
)

// affine subtracts a mean from each row or column and multiplies it by a factor. Without Means it only applies Factor.
type affine struct {
	Side           Side
	Means, Factors []float64
	Factor         float64
}

// reader gives the values of a matrix after an affine map, with 0 in place of NaN and ±Inf.
type reader struct {
	tensor.Matrix
	affine
}

func (r reader) read(ctx context.Context, box tensor.Box, room []float32) (compute.Matrix[float32], error) {
	values := compute.MatrixOf(room, int(box.Rows), int(box.Cols))
	if err := r.Tensor.Read32(ctx, r.Region(box), values.Data); err != nil {
		return values, err
	}
	clean(values.Data)
	if r.Means == nil {
		linalg.Scale(values.Data, r.Factor)
		return values, nil
	}
	first, count := r.Side.of(box)
	means, factors := r.Means[first:][:count], r.Factors[first:][:count]
	for i := range values.Rows {
		row := values.Row(i)
		if r.Side == Rows {
			for col, value := range row {
				row[col] = float32((float64(value) - means[i]) * factors[i])
			}
			continue
		}
		for col, value := range row {
			row[col] = float32((float64(value) - means[col]) * factors[col])
		}
	}
	return values, nil
}

// readLines is read for a box whose rows are the matrix's rows or its columns.
func (r reader) readLines(ctx context.Context, side Side, box tensor.Box, room []float32) (compute.Matrix[float32], error) {
	if side == Rows {
		return r.read(ctx, box, room)
	}
	values, err := r.read(ctx, box.Transposed(), room)
	return values.T(), err
}

// lines streams the rows or the columns.
func (r reader) lines(side Side) linalg.Lines {
	width := side.other().countIn(r.Layout)
	return linalg.Lines{
		Count: side.countIn(r.Layout),
		Width: int(width),
		Read: func(ctx context.Context, first int64, count int, room []float32) (compute.Matrix[float32], error) {
			return r.readLines(ctx, side, tensor.Box{Row: first, Rows: int64(count), Cols: width}, room)
		},
	}
}
