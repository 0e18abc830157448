package verdict

import (
	"context"
	"fmt"
	"math"

	"tensormorph/internal/linalg"
)

const (
	// Up to mostExact singular values are all found. Of more, firstEstimated are estimated, and then mostEstimated if
	// those hold at least promisingShare of the energy.
	mostExact, firstEstimated, mostEstimated = 1536, 72, 264
	promisingShare                           = 0.2
	// Each method is blind below a share of the largest value. An estimate squares in float32.
	exactBlind, estimateBlind = 1e-6, 2e-3
	// edgeMargin keeps the largest value of noise below the edge.
	edgeMargin = 1.05
	// What lies beyond the rank may be tailMargin times the expected noise, and lostInFloat32 of the whole.
	tailMargin, lostInFloat32 = 1.25, 2e-5
	// A rank that is not most of the energy counts only if the next value is smaller by cliff or more.
	cliff = 1.3
)

// spectrum is the top singular values of a whitened change.
type spectrum struct {
	whitened
	values []float64
	// blind is the share of the first value below which the others say nothing.
	blind float64
	// height and width count the lines that changed.
	height, width int
}

func (x *examination) lowRank(ctx context.Context) (*Verdict, error) {
	// Rows that did not change lower the rank, and say nothing of the others.
	height, width := len(x.touched(rows)), len(x.touched(columns))
	most := min(height, width) / 2
	if most < 2 || x.scheme != "" {
		return nil, nil
	}
	white, err := x.whiten(ctx)
	if err != nil || !(white.energy > 0) || math.IsInf(white.energy, 0) {
		return nil, err
	}
	for _, top := range []int{firstEstimated, mostEstimated} {
		found := &spectrum{whitened: white, height: height, width: width}
		if found.values, found.blind, err = x.singularValues(ctx, white.factors, top); err != nil || len(found.values) == 0 {
			return nil, err
		}
		tried := min(most, len(found.values)-1)
		if verdict := x.judgeRank(found, tried); verdict != nil {
			return verdict, nil
		}
		if x.doubt = fmt.Sprintf("No rank up to %d explains it.", tried); x.SumDD < 4*x.whole.floor {
			x.doubt = "It is too close to the noise of rounding to show a rank."
		}
		if tried == most || found.energy-found.beyond(tried) < promisingShare*found.energy {
			break
		}
	}
	return nil, nil
}

func (x *examination) judgeRank(found *spectrum, most int) *Verdict {
	for level, assumed := range found.noises {
		rank, fits := found.rank(assumed, most)
		if !fits {
			continue
		}
		narrow := x.gridB.dtype
		if level > 0 && x.gridA.isCoarserThan(x.gridB) {
			narrow = x.gridA.dtype
		}
		edge := found.edgeOf(assumed)
		margin, rest := "over 1,000", "nothing lies beyond it but rounding"
		if above := found.values[rank-1] / edge; above <= 1000 {
			margin = figure(above)
		}
		if share := found.beyond(rank) / found.energy; share > 1e-3 {
			rest = fmt.Sprintf("that rounding explains the %s of the energy that lies beyond", percent(share))
		}
		verdict := finding(LowRank, "", "The change (%s) has rank %d. Its weakest direction is %s× the strongest that rounding "+
			"to %s makes, and %s.", x.size(), rank, margin, narrow, rest)
		if found.values[rank-1] < 2*edge {
			verdict.Evidence += " Weaker directions would be lost in that noise, so the true rank may be higher."
		}
		verdict.Rank = rank
		return verdict
	}
	return nil
}

func (s *spectrum) edgeOf(n noise) float64 {
	return max(n.edge, s.blind*s.values[0])
}

// beyond is the energy that the top values leave.
func (s *spectrum) beyond(rank int) float64 {
	left := s.energy
	for _, value := range s.values[:rank] {
		left -= value * value
	}
	return max(left, 0)
}

// rank counts the directions that stand above the noise, and says whether the noise explains all else.
func (s *spectrum) rank(n noise, most int) (rank int, fits bool) {
	edge := s.edgeOf(n)
	for rank < len(s.values) && s.values[rank] > edge {
		rank++
	}
	if rank == 0 || rank == len(s.values) {
		return 0, false
	}
	rank = s.withoutEchoes(rank, n)
	left := s.beyond(rank)
	isClear := left <= s.energy/5 || left <= s.energy*4/5 && s.values[rank-1] >= cliff*s.values[rank]
	// The top directions take their share of the noise with them.
	expected := n.energy * (1 - ratio(rank, s.height)) * (1 - ratio(rank, s.width))
	return rank, rank <= most && isClear && left <= tailMargin*expected+lostInFloat32*s.energy
}

// withoutEchoes drops weak directions beyond a steep fall. Where an update is about as small as the steps that it is
// rounded to, the error follows the update, and so adds its powers as faint directions of their own.
func (s *spectrum) withoutEchoes(rank int, n noise) int {
	const steep, nearEdge, echoShare, faintUpdate = 2.5, 1.5, 0.15, 30
	isFaint := s.energy <= faintUpdate*n.energy
	for fewer := 1; fewer < rank; fewer++ {
		areWeak := s.values[fewer] < nearEdge*n.edge || isFaint && s.beyond(fewer)-s.beyond(rank) <= echoShare*n.energy
		if areWeak && s.values[fewer-1] >= steep*s.values[fewer] {
			return fewer
		}
	}
	return rank
}

func (x *examination) singularValues(ctx context.Context, factors scaling, top int) (values []float64, blind float64, err error) {
	lines := x.whitenedLines(factors)
	if lines.Width <= mostExact {
		svd, err := x.engine.ExactSVD(ctx, lines, 0)
		return svd.Values, exactBlind, err
	}
	if top = min(top, linalg.MostEstimated(lines.Width)); top == 0 {
		return nil, 0, nil
	}
	svd, err := x.engine.EstimateSVD(ctx, lines, top)
	return svd.Values, estimateBlind, err
}

// spectrumWork is about how many multiply-adds the first spectrum of a sheet takes.
func spectrumWork(s *sheet) float64 {
	long, short := s.length(s.longSide()), int(s.length(s.longSide().other()))
	if short <= mostExact {
		return linalg.ExactWork(long, short, 0)
	}
	return linalg.EstimateWork(long, short, firstEstimated)
}
