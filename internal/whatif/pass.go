package whatif

import (
	"context"
	"slices"

	"tensormorph/internal/analysis"
	"tensormorph/internal/compute"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/compute/quantise"
	"tensormorph/internal/tensor"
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

// pieceOf is the number of the piece that a strip begins in.
func (p *pass) pieceOf(s strip) int64 {
	height := p.weights.pieceHeight()
	return s.matrix*tensor.CeilDiv(p.weights.outputs(), height) + s.box.Row/height
}

// onDevices offers each piece, as it is stored, with all the schemes.
func (p *pass) onDevices(ctx context.Context, env *analysis.Env) error {
	w := p.weights
	if !env.Backend.MayRound() || !w.Kept.isEmpty() {
		return nil
	}
	if !w.Tensor.DType().FitsFloat32() {
		env.Backend.NoteCPUOnly(ctx, "what-ifs of values that float32 cannot hold")
		return nil
	}
	offer := func(s strip) ([]*quantise.Loss, error) {
		matrix, box := tensor.Matrix{Tensor: w.Tensor, Layout: w.Layout, Number: s.matrix}, w.oriented(s.box)
		return env.Backend.Round(ctx, placement.Piece{Source: compute.WindowOf(matrix, box), Box: box}, p.roundings[s.matrix])
	}
	return eachStrip(ctx, env, w.strips(w.pieceHeight()), offer, func(s strip, losses []*quantise.Loss) {
		var left []int
		for scheme, loss := range losses {
			if loss == nil {
				left = append(left, scheme)
			} else {
				p.losses[scheme].Merge(*loss)
			}
		}
		if p.left[p.pieceOf(s)] = left; len(left) == 0 {
			p.advance(s.box.Count())
		}
	})
}

// onCPU reads each band once, for all the schemes that it still needs.
func (p *pass) onCPU(ctx context.Context, env *analysis.Env) error {
	w := p.weights
	bands := slices.DeleteFunc(w.strips(w.bandHeight()), func(s strip) bool { return len(p.left[p.pieceOf(s)]) == 0 })
	round := func(s strip) (losses []quantise.Loss, err error) {
		var roundings []quantise.Rounding
		for _, scheme := range p.left[p.pieceOf(s)] {
			roundings = append(roundings, p.roundings[s.matrix][scheme])
		}
		err = env.Backend.OnRounding(s.box.Count()*int64(len(roundings)), func() (err error) {
			losses, err = lookAt(ctx, w, s, func(b band) []quantise.Loss { return b.Losses(roundings...) })
			return err
		})
		return losses, err
	}
	return eachStrip(ctx, env, bands, round, func(s strip, losses []quantise.Loss) {
		for i, scheme := range p.left[p.pieceOf(s)] {
			p.losses[scheme].Merge(losses[i])
		}
		p.advance(s.box.Count())
	})
}
