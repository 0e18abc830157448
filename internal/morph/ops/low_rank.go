package ops

import (
	"tensormorph/internal/analysis/spectral"
	"tensormorph/internal/compute/vector"
	"tensormorph/internal/tensor"
)

func init() {
	register(Operation{
		ID: "low_rank", Title: "Low rank", Group: Editing, Base: OptionalBase, Least: 1, Most: 1,
		Summary: "Replaces each matrix by the nearest one of a given rank. With a base, it does that to the change instead. " +
			"Vectors, and matrices that cannot have a higher rank, are the operand's.",
		Params: []Param{{
			Name: "rank", Summary: "How many singular values stay.", Kind: Whole, Required: true, Default: 16,
			Limits: rankLimits, Slider: [2]float64{1, 256},
		}},
		Tensor: lowRank,
	})
}

func lowRank(c Call) (tensor.Tensor, error) {
	if int64(c.Params.Number("rank")) >= min(c.Layout.Rows, c.Layout.Cols) {
		return c.Operands[0].Values, nil
	}
	factors, err := c.factorise()
	if err != nil {
		return nil, err
	}
	formula := "the nearest matrix to x of that rank"
	if c.Base != nil {
		formula = "base + the nearest matrix to x − base of that rank"
	}
	return c.elementwise(formula, func(dst []float32, in *run) {
		multiplyOut(dst, factors.result(), c.Layout, in.start)
		if in.base != nil {
			vector.Add(dst, in.base, dst)
		}
		// The factors take NaN and ±Inf for 0, which must not hide them.
		for i, value := range in.operands[0] {
			if !isFiniteValue(value) {
				dst[i] = value
			}
		}
	}, factors), nil
}

// multiplyOut writes the values of a stack of products from a position on. Each is summed in the order of the ranks.
func multiplyOut(dst []float32, products []spectral.Product, layout tensor.Layout, position int64) {
	clear(dst)
	for len(dst) > 0 {
		matrix, row, col := layout.Cell(position)
		out := dst[:min(int64(len(dst)), layout.Cols-col)]
		for k, weight := range products[matrix].Left.Row(int(row)) {
			vector.AddScaled(out, out, products[matrix].Right.Row(k)[col:], weight)
		}
		dst, position = dst[len(out):], position+int64(len(out))
	}
}
