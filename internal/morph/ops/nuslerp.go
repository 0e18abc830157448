package ops

import (
	"context"
	"math"

	"tensormorph/internal/compute/vector"
	"tensormorph/internal/tensor"
)

func init() {
	register(Operation{
		ID: "nuslerp", Title: "NuSLERP", Group: Interpolation, Base: OptionalBase, Least: 2, Most: 2, Tensor: nuslerp,
		Summary: "SLERP between two models by their weights, for whole tensors or for each row or column. With a base " +
			"it interpolates their changes from it.",
		Params: []Param{
			weightParam("The result lies nearer to the model with the larger weight."),
			{Name: "nuslerp_flatten", Kind: Truth, Default: 1, Summary: "Take one angle for the whole tensor."},
			{
				Name: "nuslerp_row_wise", Kind: Truth,
				Summary: "Unless flattened, take angles along the first axis instead of the last.",
			},
		},
	})
}

func nuslerp(c Call) (tensor.Tensor, error) {
	weights := c.weights()
	sum, err := c.sumToDivideBy(weights, "")
	if err != nil {
		return nil, err
	}
	t := weights[1] / sum
	switch {
	case t == 0 || t == 1:
		return c.Operands[int(t)].Values, nil
	case c.Params.Truth("nuslerp_flatten") || len(c.Shape()) < 2:
		angles := c.gramPass()
		return c.combination(func() []float64 { return nuslerpFactors(angles.result(), t) }, angles), nil
	case c.Params.Truth("nuslerp_row_wise"):
		return nuslerpColumns(c, t)
	}
	return c.combinationByRow(func(g gram) []float64 { return nuslerpFactors(g, t) })
}

func nuslerpFactors(g gram, t float64) []float64 {
	// Below leastSine the vectors lie on one line, and no arc is better than another.
	const leastNorm, leastSine = 1e-7, 1e-6
	angle := math.Acos(clampCosine(g.at(0, 1) / max(g.norm(0), leastNorm) / max(g.norm(1), leastNorm)))
	if math.Sin(angle) < leastSine {
		return []float64{1 - t, t}
	}
	return arcFactors(angle, t)
}

// nuslerpColumns takes an angle for each vector along the first axis.
func nuslerpColumns(c Call, t float64) (tensor.Tensor, error) {
	width := c.Shape()[1:].Count()
	if err := c.checkRowLength(width); err != nil {
		return nil, err
	}
	columns := newPass(c, "Angles of columns", func(ctx context.Context) (factors [2][]float32, err error) {
		err = c.eachColumnPair(ctx, width, func(g gram) {
			for i, factor := range nuslerpFactors(g, t) {
				factors[i] = append(factors[i], float32(factor))
			}
		})
		return factors, err
	}, t)
	return c.computed(definition{
		formula: c.combinationFormula() + ", with the factors of this column", rowLength: width, needs: []tensor.Pass{columns},
		kernel: func(dst []float32, in *run) {
			parts := in.deltas()
			for i, part := range parts {
				vector.Multiply(part, part, columns.result()[i])
			}
			combine(dst, in.base, parts, []float64{1, 1})
		},
	}), nil
}

// eachColumnPair visits, in order, the gram of each column of two operands, or of their deltas, seen as rows of width.
func (c Call) eachColumnPair(ctx context.Context, width int64, visit func(gram)) error {
	const widestBlock = 16 << 10
	type sums = [][3]float64
	height := c.Shape().Count() / width
	for first := int64(0); first < width; first += widestBlock {
		block := tensor.Box{Col: first, Rows: height, Cols: min(widestBlock, width-first)}
		bands := block.CutInto(stepValues, 1)
		regions := make([]tensor.Region, bands.Len())
		for i := range regions {
			regions[i] = bands.Piece(i).Within(width)
		}
		totals := make(sums, block.Cols)
		err := scanRegions(ctx, c, regions, block.Cols, func(part *sums, in *run) {
			if *part == nil {
				*part = make(sums, block.Cols)
			}
			parts := in.deltas()
			for col, first := range parts[0] {
				if second := parts[1][col]; isFiniteValue(first) && isFiniteValue(second) {
					a, b, sum := float64(first), float64(second), &(*part)[col]
					sum[0] += float64(a * a)
					sum[1] += float64(a * b)
					sum[2] += float64(b * b)
				}
			}
		}, func(part *sums) {
			for col, sum := range *part {
				for i, product := range sum {
					totals[col][i] += product
				}
			}
		})
		if err != nil {
			return err
		}
		for col := range totals {
			visit(gram{Size: 2, Products: totals[col][:]})
		}
	}
	return nil
}
