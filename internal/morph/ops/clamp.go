package ops

import "tensormorph/internal/tensor"

func init() {
	register(Operation{
		ID: "clamp", Title: "Clamp", Group: Editing, Least: 1, Most: 1,
		Summary: "Brings the values outside a range to its nearer end, ±Inf too. NaN stays.",
		Params: []Param{
			{Name: "min", Summary: "The lowest value left.", Required: true, Default: -1, Slider: [2]float64{-8, 0}},
			{Name: "max", Summary: "The highest value left.", Required: true, Default: 1, Slider: [2]float64{0, 8}},
		},
		Tensor: clamp,
	})
}

func clamp(c Call) (tensor.Tensor, error) {
	low, high := float32(c.Params.Number("min")), float32(c.Params.Number("max"))
	if low > high {
		return nil, c.refuse("clamp's min, %g, lies above its max, %g", low, high).WithCure("swap them")
	}
	return c.elementwise("x, kept from min to max", func(dst []float32, in *run) {
		for i, value := range in.operands[0] {
			switch {
			case value < low:
				value = low
			case value > high:
				value = high
			}
			dst[i] = value
		}
	}), nil
}
