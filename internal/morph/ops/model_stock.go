package ops

import (
	"math"
	"slices"

	"tensormorph/internal/tensor"
)

func init() {
	register(Operation{
		ID: "model_stock", Title: "Model Stock", Group: Interpolation, Base: RequiredBase, Least: 2, Tensor: modelStock,
		Summary: "Moves from the base towards the average of the models, and the further the more their changes point " +
			"the same way. It needs no weights.",
		Params: []Param{
			{Name: "filter_wise", Kind: Truth, Summary: "Measure the agreement for each row instead of each tensor."},
		},
	})
}

func modelStock(c Call) (tensor.Tensor, error) {
	if c.Params.Truth("filter_wise") && len(c.Shape()) > 1 {
		return c.combinationByRow(stockFactors)
	}
	angles := c.gramPass()
	return c.combination(func() []float64 { return stockFactors(angles.result()) }, angles), nil
}

func stockFactors(g gram) []float64 {
	const leastDivisor = 1e-6
	models := float64(g.Size)
	var cosine float64
	for i := range g.Size {
		for j := range i {
			cosine += clampCosine(g.at(i, j) / max(g.norm(i)*g.norm(j), leastDivisor))
		}
	}
	cosine /= models * (models - 1) / 2
	divisor := 1 + float64((models-1)*cosine)
	if math.Abs(divisor) < leastDivisor {
		// The changes' directions cancel exactly, and say nothing about where to go.
		return make([]float64, g.Size)
	}
	return slices.Repeat([]float64{cosine / divisor}, g.Size)
}
