package ops

import (
	"math"
	"sync"

	"tensormorph/internal/compute/vector"
	"tensormorph/internal/tensor"
)

func init() {
	register(Operation{
		ID: "slerp", Title: "SLERP", Group: Interpolation, Base: RequiredBase, Least: 1, Most: 1, Tensor: slerp,
		Summary: "Moves each tensor from the base to the model along an arc, so that it does not shrink half-way as an " +
			"average does. Tensors that are nearly parallel are interpolated in a straight line.",
		Params: []Param{
			{Name: "t", Required: true, Default: 0.5, Slider: [2]float64{0, 1}, Summary: "0 is the base, and 1 the model."},
		},
	})
}

func slerp(c Call) (tensor.Tensor, error) {
	t := c.Params.Number("t")
	switch t {
	case 0:
		return c.Base, nil
	case 1:
		return c.Operands[0].Values, nil
	}
	angles := c.asPair().gramPass()
	factors := sync.OnceValue(func() []float64 { return slerpFactors(slerpCosine(angles.result()), t) })
	return c.computed(definition{
		formula: "a × base + b × x, where a and b follow from t and the cosine",
		needs:   []tensor.Pass{angles},
		kernel: func(dst []float32, in *run) {
			vector.WeightedSum(dst, in.base, in.operands[0], float32(factors()[0]), float32(factors()[1]))
		},
		terms: func() []tensor.Term {
			return []tensor.Term{
				{Label: "cosine", Value: slerpCosine(angles.result())},
				{Label: "a", Value: factors()[0]},
				{Label: "b", Value: factors()[1]},
			}
		},
	}), nil
}

// slerpCosine takes a tensor that is all but zero as it is, which puts it at a right angle to the other.
func slerpCosine(g gram) float64 {
	const leastNorm = 1e-8
	cosine := g.at(0, 1)
	for i := range 2 {
		if norm := g.norm(i); norm > leastNorm {
			cosine /= norm
		}
	}
	return clampCosine(cosine)
}

func slerpFactors(cosine, t float64) []float64 {
	const nearlyParallel = 0.9995
	if math.Abs(cosine) > nearlyParallel {
		return []float64{1 - t, t}
	}
	return arcFactors(math.Acos(cosine), t)
}
