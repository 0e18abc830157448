package ops

import (
	"tensormorph/internal/compute/vector"
	"tensormorph/internal/tensor"
)

func init() {
	register(Operation{
		ID: "prune", Title: "Prune", Group: Editing, Base: OptionalBase, Least: 1, Most: 1,
		Summary: "Makes 0 of the values of small magnitude. With a base, it undoes the small changes instead. NaN and ±Inf stay.",
		Params: []Param{
			{
				Name: "density", Default: 1, Limits: &[2]float64{0, 1}, Slider: [2]float64{0, 1},
				Summary: "The share of each tensor's finite values that stays, rounded down. Among equals, the earlier ones stay.",
			},
			{
				Name: "threshold", Limits: &[2]float64{0, 1e38}, Slider: [2]float64{0, 0.1},
				Summary: "A magnitude below this goes, whatever the density.",
			},
		},
		Tensor: prune,
	})
}

func prune(c Call) (tensor.Tensor, error) {
	sizes := ranking{call: c, name: "magnitudes", of: func(in *run) []float32 { return in.operands[0] }}
	d := definition{formula: "x if |x| reaches the threshold and the cut-off for the density, or else 0"}
	if c.Base != nil {
		d.formula = "x if |x − base| reaches the threshold and the cut-off for the density, or else base"
		sizes.name, sizes.of = "changes from the base", func(in *run) []float32 {
			vector.Subtract(in.spare[0], in.operands[0], in.base)
			return in.spare[0]
		}
	}
	byThreshold := cutoff{Magnitude: magnitudeOf(float32(c.Params.Number("threshold"))), Until: allPositions}
	byDensity := func() cutoff { return cutoff{Until: allPositions} }
	if density := c.Params.Number("density"); density < 1 {
		found := sizes.largest(density)
		byDensity, d.needs = found.result, []tensor.Pass{found}
	}
	d.terms = func() []tensor.Term { return []tensor.Term{{Label: "cut-off", Value: float64(byDensity().size())}} }
	d.kernel = func(dst []float32, in *run) {
		stricter := byDensity()
		if byThreshold.Magnitude > stricter.Magnitude {
			stricter = byThreshold
		}
		// Choosing between x and the base, rather than adding a pruned change, leaves the bits of either as they are.
		if clear(dst); in.base != nil {
			copy(dst, in.base)
		}
		for i, size := range sizes.of(in) {
			if stricter.admits(size, in.start+int64(i)) {
				dst[i] = in.operands[0][i]
			}
		}
	}
	return c.computed(d), nil
}
