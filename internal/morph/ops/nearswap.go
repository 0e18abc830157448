package ops

import (
	"math"

	"tensormorph/internal/tensor"
)

func init() {
	register(Operation{
		ID: "nearswap", Title: "NearSwap", Group: Interpolation, Base: RequiredBase, Least: 1, Most: 1, Tensor: nearswap,
		Summary: "Takes the model's value where it is within t of the base's. Elsewhere it moves t towards it.",
		Params: []Param{{
			Name: "t", Required: true, Default: 0.001, Limits: atLeastZero, Slider: [2]float64{0, 0.01},
			Summary: "The furthest that any value moves from the base.",
		}},
	})
}

func nearswap(c Call) (tensor.Tensor, error) {
	const leastDistance = 1e-6
	t := float32(c.Params.Number("t"))
	if t == 0 {
		return c.Base, nil
	}
	return c.elementwise("a × x + (1 − a) × base, where a = min(1, t ÷ |x − base|)", func(dst []float32, in *run) {
		for i, value := range in.operands[0] {
			distance := math.Float32frombits(magnitudeOf(value - in.base[i]))
			share := min(t/max(distance, leastDistance), 1)
			dst[i] = float32(share*value) + float32((1-share)*in.base[i])
		}
	}), nil
}
