package whatif

import (
	"context"
	"slices"

	"tensormorph/internal/analysis"
	"tensormorph/internal/compute/quantise"
)

// pieceValues is about how many weights an accelerator gets at a time.
const pieceValues = 4 << 20

// pass takes all the weights through some schemes, which it knows by their places in a list. Accelerators are offered
// whole pieces first, and the CPU does what they leave, band by band.
type pass struct {
	weights   Weights
	roundings [][]quantise.Rounding // by matrix, then by scheme
	advance   func(values int64)

	losses []quantise.Loss
	// left lists, for each piece, the schemes that are still to do.
	left [][]int
}

func newPass(w Weights, roundings [][]quantise.Rounding, advance func(values int64)) *pass {
	if advance == nil {
		advance = func(int64) {}
	}
	all := make([]int, len(roundings[0]))
	for scheme := range all {
		all[scheme] = scheme
	}
	return &pass{
		weights: w, roundings: roundings, advance: advance,
		losses: make([]quantise.Loss, len(all)), left: slices.Repeat([][]int{all}, len(w.strips(w.pieceHeight()))),
	}
}

// pieceHeight is a whole number of bands. It depends on no scheme, so every scheme finds the same pieces resident.
func (w Weights) pieceHeight() int64 {
	return w.bandHeight() * max(1, pieceValues/(w.bandHeight()*w.inputs()))
}

// leftIn lists the schemes that a band still needs.
func (p *pass) leftIn(band strip) []int {
	height := p.weights.pieceHeight()
	perMatrix := (p.weights.outputs() + height - 1) / height
	return p.left[band.matrix*perMatrix+band.box.Row/height]
}

// onCPU reads each band once, for all the schemes that it needs.
func (p *pass) onCPU(ctx context.Context, env *analysis.Env) error {
	bands := slices.DeleteFunc(p.weights.strips(p.weights.bandHeight()), func(s strip) bool { return len(p.leftIn(s)) == 0 })
	look := func(b band) []quantise.Loss {
		defer p.advance(b.box.Count())
		var roundings []quantise.Rounding
		for _, scheme := range p.leftIn(b.strip) {
			roundings = append(roundings, p.roundings[b.matrix][scheme])
		}
		return b.Losses(roundings...)
	}
	return eachBandOf(ctx, env, p.weights, bands, look, func(s strip, losses []quantise.Loss) {
		for i, scheme := range p.leftIn(s) {
			p.losses[scheme].Merge(losses[i])
		}
	})
}
