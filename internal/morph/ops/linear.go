package ops

import "tensormorph/internal/tensor"

func init() {
	register(Operation{
		ID: "linear", Title: "Linear", Group: Interpolation, Least: 1, Tensor: linear,
		Summary: "The weighted average of the models, value by value.",
		Params: []Param{
			weightParam("How much of this model goes in."),
			{Name: "normalize", Kind: Truth, Default: 1, Summary: "Divide by the sum of the weights."},
		},
	})
}

func linear(c Call) (tensor.Tensor, error) {
	shares, err := c.shares("normalize")
	if err != nil {
		return nil, err
	}
	if sole := soleWeight(shares); sole >= 0 && shares[sole] == 1 {
		return c.Operands[sole].Values, nil
	}
	return c.combination(func() []float64 { return shares }), nil
}
