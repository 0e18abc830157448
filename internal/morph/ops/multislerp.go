package ops

import "tensormorph/internal/tensor"

func init() {
	register(Operation{
		ID: "multislerp", Title: "Multi-SLERP", Group: Interpolation, Base: OptionalBase, Least: 2, Tensor: multislerp,
		Summary: "Gives each tensor the weighted mean of the models' directions, and the weighted mean of their norms. " +
			"With a base it does so for their changes from it.",
		Params: []Param{
			weightParam("How much this model's direction and norm count."),
			{Name: "normalize_weights", Kind: Truth, Default: 1, Summary: "Divide the weights by their sum."},
			{
				Name: "eps", Default: 1e-8, Limits: unitRange, Slider: [2]float64{0, 1e-6},
				Summary: "Added to each norm before dividing by it. A mean direction that is shorter counts as none.",
			},
		},
	})
}

func multislerp(c Call) (tensor.Tensor, error) {
	shares, err := c.shares("normalize_weights")
	if err != nil {
		return nil, err
	}
	if sole := soleWeight(shares); sole >= 0 && shares[sole] == 1 {
		return c.Operands[sole].Values, nil
	}
	angles, eps := c.gramPass(), c.Params.Number("eps")
	return c.combination(func() []float64 { return multislerpFactors(angles.result(), shares, eps) }, angles), nil
}

func multislerpFactors(g gram, shares []float64, eps float64) []float64 {
	// A length that comes from a gram is this uncertain near zero.
	const leastLength = 1e-6
	direction := make([]float64, g.Size)
	var norm float64
	for i, share := range shares {
		if g.norm(i) > 0 {
			direction[i] = share / (g.norm(i) + eps)
			norm += float64(share * g.norm(i))
		}
	}
	length := g.length(direction)
	if length < max(eps, leastLength) {
		return shares
	}
	return timesEach(direction, norm/length)
}
