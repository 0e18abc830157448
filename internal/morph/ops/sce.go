package ops

import (
	"context"
	"slices"

	"tensormorph/internal/compute/vector"
	"tensormorph/internal/tensor"
)

func init() {
	register(Operation{
		ID: "sce", Title: "SCE", Group: TaskVectors, Base: RequiredBase, Least: 1, Tensor: sce,
		Summary: "Merges the changes from the base where the models differ most. A model that changed a tensor more " +
			"weighs more in it, and where changes pull both ways only the stronger side counts.",
		Params: []Param{{
			Name: "select_topk", Default: 1, Limits: atLeastZero, IsShare: true, Slider: [2]float64{0, 1},
			Summary: "The share of the positions where the models differ that is merged. From 1 on, every position is.",
		}},
	})
}

func sce(c Call) (tensor.Tensor, error) {
	const leastDivisor = 1e-6
	share := c.Params.Number("select_topk")
	if share == 0 {
		return c.Base, nil
	}
	selected, needs := (*run).deltas, []tensor.Pass(nil)
	if share < 1 {
		cut := mostVaried(c, share)
		selected, needs = func(in *run) [][]float32 { return deltasWithin(cut.result(), in) }, append(needs, cut)
	}
	weights := sceWeights(c, selected, share)
	return c.computed(definition{
		formula: "base + Σ weightᵢ × selected(xᵢ − base) ÷ Σ weightᵢ, over the terms that have the sign of the changes' sum",
		needs:   append(needs, weights),
		terms:   func() []tensor.Term { return c.eachTerm("weight", weights.result()) },
		kernel: func(dst []float32, in *run) {
			parts, vote, agreeing := selected(in), in.spare[0], in.spare[1]
			sumOf(vote, parts)
			for i, part := range parts {
				vector.Scale(part, part, float32(weights.result()[i]))
			}
			sumAgreeing(dst, agreeing, vote, parts, weights.result())
			for i, weight := range agreeing {
				dst[i] = in.base[i] + dst[i]/max(weight, leastDivisor)
			}
		},
	}), nil
}

// spreadOf is the variance of the deltas at each position, times their number. It uses the run's spares.
func spreadOf(deltas [][]float32, in *run) []float32 {
	spread, mean, off := in.spare[0], in.spare[1], in.spare[2]
	// Distances from the first delta make the variance of equal ones exactly zero.
	clear(mean)
	for _, delta := range deltas[1:] {
		vector.Subtract(off, delta, deltas[0])
		vector.AddScaled(mean, mean, off, 1/float32(len(deltas)))
	}
	clear(spread)
	for _, delta := range deltas {
		vector.Subtract(off, delta, deltas[0])
		vector.Subtract(off, off, mean)
		vector.Multiply(off, off, off)
		vector.Add(spread, spread, off)
	}
	return spread
}

// mostVaried admits a share of the positions where the deltas differ.
func mostVaried(c Call, share float64) *pass[cutoff] {
	ranks := ranking{call: c, name: "variances", of: func(in *run) []float32 { return spreadOf(in.deltas(), in) }}
	counted := ranks.census()
	return ranks.cutoffAfter(counted, func(finite int64) int64 { return shareOf(share, finite-counted.result().zeros()) }, share)
}

// deltasWithin gives the run's deltas, and makes 0 of those whose variance the cutoff does not admit.
func deltasWithin(cut cutoff, in *run) [][]float32 {
	deltas := in.deltas()
	spread, gate := spreadOf(deltas, in), in.spare[1]
	cut.keepLargest(spread, in.start)
	markNonzero(gate, spread)
	for _, delta := range deltas {
		vector.Multiply(delta, delta, gate)
	}
	return deltas
}

// sceWeights are the models' shares of the selected deltas' squares.
func sceWeights(c Call, selected func(*run) [][]float32, share float64) *pass[[]float64] {
	const leastMeanSquare = 1e-6
	return newPass(c, "Weights of the changes", func(ctx context.Context) ([]float64, error) {
		var total gram
		err := scan(ctx, c, func(part *gram, in *run) { part.add(gramOf(selected(in))) }, func(part *gram) { total.add(*part) })
		if err != nil {
			return nil, err
		}
		squares, sum := make([]float64, total.Size), 0.0
		for i := range squares {
			squares[i] = total.at(i, i)
			sum += squares[i]
		}
		if sum/float64(c.Shape().Count()) < leastMeanSquare {
			return slices.Repeat([]float64{1 / float64(total.Size)}, total.Size), nil
		}
		return timesEach(squares, 1/sum), nil
	}, share)
}
