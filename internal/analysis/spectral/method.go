package spectral

import (
	"context"
	"math"
	"slices"

	"tensormorph/internal/fault"
	"tensormorph/internal/linalg"
	"tensormorph/internal/tensor"
)

const (
	// Up to alwaysExact values, finding all costs no more than estimating a few. Up to mostExact it is affordable, and
	// it is what more than the first tier of them takes.
	alwaysExact, mostExact = 2048, 4096
	// defaultTop values are estimated when all of them are not affordable.
	defaultTop = 256
	// Ranks are rounded up to firstTier times a power of tierRatio, so that neighbouring ranks share their work.
	firstTier, tierRatio = 64, 4
	// noiseRatio is the share of the largest singular value below which a value is mostly rounding.
	noiseRatio = 1e-6
)

// method is how the top singular values of a matrix are found.
type method struct {
	layout     tensor.Layout
	rank       int
	isEstimate bool
	// centred subtracts the mean row first.
	centred bool
}

// methodFor serves at least the top k.
func methodFor(layout tensor.Layout, k int) method {
	full, tier := fullRank(layout), firstTier
	for tier < min(k, full) {
		tier *= tierRatio
	}
	exact := full <= alwaysExact || (full <= mostExact && tier > firstTier)
	return method{layout: layout, rank: min(tier, mostRank(layout)), isEstimate: !exact}
}

func mostRank(layout tensor.Layout) int {
	if full := fullRank(layout); full > mostExact {
		return linalg.MostEstimated(full)
	}
	return fullRank(layout)
}

// IsEstimate reports whether the top k singular values or components of such a matrix are estimates. A k of 0 stands
// for as many as is affordable.
func IsEstimate(layout tensor.Layout, k int) bool { return spectrumMethod(layout, k).isEstimate }

// checkRank refuses a rank that cannot be reached. Like a slice, one beyond the full rank stands for the full rank.
func checkRank(layout tensor.Layout, k int) error {
	most := mostRank(layout)
	switch {
	case most == 0:
		return fault.New("", "a matrix of %d × %d is too large to factorise", layout.Rows, layout.Cols).
			WithCure("take a slice")
	case k < 1:
		return fault.New("", "a rank cannot be %d", k).WithCure("choose one from 1 to %d", most)
	case min(k, fullRank(layout)) > most:
		return fault.New("", "only the top %d singular values of a matrix of %d × %d can be found",
			most, layout.Rows, layout.Cols).WithCure("ask for at most %d, or take a slice", most)
	}
	return nil
}

func (m method) work(vectors int) float64 {
	long, short := longSide(m.layout).countIn(m.layout), fullRank(m.layout)
	if m.isEstimate {
		return surveyWork(m.layout) + linalg.EstimateWork(long, short, m.rank)
	}
	return surveyWork(m.layout) + linalg.ExactWork(long, short, vectors)
}

// decomposition is the SVD of what its reader gives, whose vectors are as long as the matrix's short side.
type decomposition struct {
	linalg.SVD
	reader   reader
	spectrum Spectrum
}

func (m method) decompose(
	ctx context.Context, engine linalg.Engine, matrix tensor.Matrix, vectors int,
) (d decomposition, err error) {
	side := longSide(m.layout).other()
	if m.centred {
		side = Cols
	}
	found, err := takeSurvey(ctx, engine, matrix, side)
	if err != nil {
		return d, err
	}
	// A power of two rounds nothing, and keeps squares within float32.
	_, exponent := math.Frexp(found.Largest)
	d.reader = reader{matrix, affine{Side: side, Factor: math.Ldexp(1, -exponent)}}
	d.spectrum = Spectrum{Count: fullRank(m.layout), Estimate: m.isEstimate, NonFinite: found.NonFinite}
	for i, mean := range found.Means {
		d.spectrum.Energy += found.Spreads[i]
		if !m.centred {
			d.spectrum.Energy += mean * mean * float64(side.other().countIn(m.layout))
		}
	}
	if m.centred {
		d.reader.Means, d.reader.Factors = found.Means, slices.Repeat([]float64{d.reader.Factor}, len(found.Means))
	}

	if lines := d.reader.lines(longSide(m.layout)); m.isEstimate {
		d.SVD, err = engine.EstimateSVD(ctx, lines, m.rank)
	} else {
		d.SVD, err = engine.ExactSVD(ctx, lines, vectors)
	}
	if err == nil {
		d.spectrum.describe(d.SVD, 1/d.reader.Factor)
	}
	return d, err
}
