package spectral

import (
	"context"
	"math"
	"sync"

	"tensormorph/internal/analysis"
	"tensormorph/internal/compute"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/linalg"
	"tensormorph/internal/tensor"
)

const (
	// mostKept is the largest side of a correlation matrix that the pass computes whole.
	mostKept = 2048
	// Otherwise a read takes correlatedLines lines of each side at a time, and correlatedDepth values of each.
	correlatedLines, correlatedDepth = 512, 1024
)

// correlations holds what turns each line into a centred vector of unit length, whose products are the correlations.
type correlations struct {
	// Map's factor for a constant line is 0.
	Map affine
	// Whole may be empty.
	Whole compute.Matrix[float32]
}

// isKept reports whether the pass computes the correlations, and not the reads.
func isKept(layout tensor.Layout, side Side) bool {
	count := side.countIn(layout)
	return count <= mostKept && layout.Matrices <= mostHeld/4/max(1, count*count)
}

// workPerCorrelation is the multiply-adds that reading one takes, once the pass has run.
func workPerCorrelation(layout tensor.Layout, side Side) float64 {
	if isKept(layout, side) {
		return 0
	}
	return float64(side.other().countIn(layout))
}

// Correlation is Pearson's r between each two rows or columns of each matrix. It is NaN where one is constant.
func Correlation(env *analysis.Env, t tensor.Tensor, layout tensor.Layout, side Side) (*tensor.Computed, error) {
	if err := checkValues(t); err != nil {
		return nil, err
	}
	if err := checkSurvey(layout, side); err != nil {
		return nil, err
	}
	matrixOf := func(number int64) tensor.Matrix { return tensor.Matrix{Tensor: t, Layout: layout, Number: number} }
	count := side.countIn(layout)
	prepared, err := newPass(env, layout.Matrices, 4*count, func(matrix int64) job[correlations] {
		return correlationJob(matrixOf(matrix), side)
	})
	if err != nil {
		return nil, err
	}
	return stack[correlations]{
		key: keyOf(matrixOf(0), "correlation", side), shape: stacked(t, layout, count, count), rows: count, cols: count,
		inputs: inputOf(t), pass: prepared, workPerValue: workPerCorrelation(layout, side),
		fill: func(ctx context.Context, matrix int64, c correlations, box tensor.Box, dst []float32) error {
			return c.fill(ctx, env.Backend, matrixOf(matrix), box, compute.MatrixOf(dst, int(box.Rows), int(box.Cols)))
		},
	}.tensor(), nil
}

func correlationJob(m tensor.Matrix, side Side) job[correlations] {
	kept, work := isKept(m.Layout, side), surveyWork(m.Layout)
	if kept {
		work += linalg.GramWork(side.other().countIn(m.Layout), int(side.countIn(m.Layout)))
	}
	run := func(ctx context.Context, engine linalg.Engine) (c correlations, err error) {
		found, err := takeSurvey(ctx, engine, m, side)
		if err != nil {
			return c, err
		}
		c.Map = affine{Side: side, Means: found.Means, Factors: make([]float64, len(found.Means))}
		for i, spread := range found.Spreads {
			if spread > 0 {
				c.Map.Factors[i] = 1 / math.Sqrt(spread)
			}
		}
		if !kept {
			return c, nil
		}
		gram, err := engine.Gram(ctx, reader{m, c.Map}.lines(side.other()))
		c.Whole = linalg.Convert[float32](gram)
		mirror(c.Whole)
		return c, err
	}
	return job[correlations]{
		label: "Correlated " + side.String(), of: m.Tensor.Identity(), key: keyOf(m, "correlation", side, kept),
		work: work, run: run,
	}
}

// mirror copies the lower triangle to the upper one.
func mirror[T tensor.Float](m compute.Matrix[T]) {
	for row := range m.Rows {
		for col, value := range m.Row(row)[:row] {
			m.Row(col)[row] = value
		}
	}
}

func (c correlations) fill(
	ctx context.Context, backend *placement.Engine, m tensor.Matrix, box tensor.Box, out compute.Matrix[float32],
) error {
	if c.Whole.Rows > 0 {
		for row := range out.Rows {
			copy(out.Row(row), c.Whole.Row(int(box.Row) + row)[box.Col:])
		}
	} else if err := c.multiply(ctx, backend, reader{m, c.Map}, box, out); err != nil {
		return err
	}
	for i := range box.Rows {
		values := out.Row(int(i))
		for j, value := range values {
			switch row, col := box.Row+i, box.Col+int64(j); {
			case c.Map.Factors[row] == 0 || c.Map.Factors[col] == 0:
				values[j] = float32(math.NaN())
			case row == col || value > 1:
				values[j] = 1
			case value < -1:
				values[j] = -1
			}
		}
	}
	return nil
}

func (c correlations) multiply(
	ctx context.Context, backend *placement.Engine, source reader, box tensor.Box, out compute.Matrix[float32],
) error {
	const blockValues = correlatedLines * correlatedDepth
	room, release := tensor.Scratch[float32](2 * blockValues)
	defer release()
	side := c.Map.Side
	length := side.other().countIn(source.Layout)
	name := compute.NameOf(source.Matrix).Derived("standardised " + side.String())
	clear(out.Data)
	for start := int64(0); start < length; start += correlatedDepth {
		factor := func(first, count int64, room []float32) placement.Factor {
			block := tensor.Box{Row: first, Col: start, Rows: min(count, correlatedLines), Cols: min(correlatedDepth, length-start)}
			read := func() (compute.Matrix[float32], error) { return source.readLines(ctx, side, block, room) }
			return placement.Factor{Name: name, Box: block, Read: sync.OnceValues(read)}
		}
		for row := int64(0); row < box.Rows; row += correlatedLines {
			left := factor(box.Row+row, box.Rows-row, room)
			for col := int64(0); col < box.Cols; col += correlatedLines {
				right := factor(box.Col+col, box.Cols-col, room[blockValues:])
				sum := out.Cut(int(row), int(col), left.Rows(), right.Rows())
				if err := backend.MultiplyAdd(ctx, sum, left, right.T()); err != nil {
					return err
				}
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}
