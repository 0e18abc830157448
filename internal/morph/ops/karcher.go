package ops

import (
	"math"
	"slices"

	"tensormorph/internal/tensor"
)

func init() {
	register(Operation{
		ID: "karcher", Title: "Karcher mean", Group: Interpolation, Least: 2, Tensor: karcher,
		Summary: "Gives each tensor the direction whose squared angles to the models' are least, and the mean of their " +
			"norms. All models count equally.",
		Params: []Param{
			{
				Name: "max_iter", Kind: Whole, Default: 10, Limits: &[2]float64{0, 1e6}, Slider: [2]float64{1, 100},
				Summary: "The most steps towards that direction. They read nothing, so more cost little.",
			},
			{
				Name: "tol", Default: 1e-5, Limits: unitRange, Slider: [2]float64{0, 1e-3},
				Summary: "A step of fewer radians ends the search. A tensor with a smaller norm has no direction.",
			},
		},
	})
}

func karcher(c Call) (tensor.Tensor, error) {
	angles, steps, tolerance := c.gramPass(), int(c.Params.Number("max_iter")), c.Params.Number("tol")
	return c.combination(func() []float64 { return karcherFactors(angles.result(), steps, tolerance) }, angles), nil
}

// karcherFactors searches among the combinations of the tensors, where the mean lies, so that it needs only their gram.
func karcherFactors(g gram, steps int, tolerance float64) []float64 {
	const leastLength = 1e-6
	var directed []int
	var meanNorm float64
	for i := range g.Size {
		meanNorm += g.norm(i) / float64(g.Size)
		if g.norm(i) > tolerance {
			directed = append(directed, i)
		}
	}
	mean := make([]float64, g.Size)
	if len(directed) == 0 {
		return mean
	}
	for _, i := range directed {
		mean[i] = 1 / g.norm(i) / float64(len(directed))
	}
	if g.length(mean) < max(tolerance, leastLength) {
		// The directions cancel, so the search starts from the first.
		clear(mean[directed[0]+1:])
	}
	timesEach(mean, 1/g.length(mean))
	for range steps {
		pull := karcherPull(g, directed, mean)
		distance := g.length(pull)
		if distance < tolerance || distance == 0 {
			break
		}
		for i := range mean {
			mean[i] = float64(math.Cos(distance)*mean[i]) + float64(math.Sin(distance)/distance*pull[i])
		}
		timesEach(mean, 1/g.length(mean))
	}
	return timesEach(mean, meanNorm)
}

// karcherPull is the mean of the tangents that lead from a unit vector to the directed tensors, each as long as its angle.
func karcherPull(g gram, directed []int, from []float64) []float64 {
	const leastSine = 1e-6
	pull := make([]float64, g.Size)
	var back float64
	for _, i := range directed {
		cosine := clampCosine(g.along(i, from) / g.norm(i))
		angle := math.Acos(cosine)
		if sine := math.Sin(angle); sine >= leastSine {
			stretch := angle / sine / float64(len(directed))
			pull[i] = stretch / g.norm(i)
			back += float64(stretch * cosine)
		}
	}
	for i, factor := range timesEach(slices.Clone(from), back) {
		pull[i] -= factor
	}
	return pull
}
