package spectral

import (
	"context"
	"math"
	"slices"

	"tensormorph/internal/analysis"
	"tensormorph/internal/linalg"
	"tensormorph/internal/tensor"
)

// Spectrum is the singular values of a matrix, or the top ones. Its figures are those of the whole matrix either way.
type Spectrum struct {
	// Values descend.
	Values []float64
	// Count is how many the matrix has.
	Count int
	// Energy is the sum of the squares of all Count, which is never an estimate.
	Energy float64
	// Entropy is that of σ ÷ Σσ over all Count, in nats.
	Entropy float64
	// Estimate says that the values and the figures come from an iteration. Such values err on the low side.
	Estimate bool
	// Noise is the level below which a value is mostly rounding.
	Noise float64
	// NonFinite is how many cells were taken for 0.
	NonFinite int64
}

// SpectralNorm is the largest value.
func (s Spectrum) SpectralNorm() float64 {
	if len(s.Values) == 0 {
		return math.NaN()
	}
	return s.Values[0]
}

// StableRank is Σσ² ÷ σ₁², and NaN for a matrix of zeros.
func (s Spectrum) StableRank() float64 { return s.Energy / (s.SpectralNorm() * s.SpectralNorm()) }

// EffectiveRank is the exponential of the entropy, and NaN for a matrix of zeros.
func (s Spectrum) EffectiveRank() float64 {
	if s.Energy == 0 {
		return math.NaN()
	}
	return math.Exp(s.Entropy)
}

// describe takes the values from an SVD of the matrix ÷ scale.
func (s *Spectrum) describe(svd linalg.SVD, scale float64) {
	s.Values = slices.Clone(svd.Values)
	linalg.Scale(s.Values, scale)
	s.Noise = noiseRatio * s.Values[0]

	var sum, sumOfLogs float64
	add := func(value, count float64) {
		if value > s.Noise {
			sum += count * value
			sumOfLogs += count * value * math.Log(value/s.Values[0])
		}
	}
	unlisted := s.Energy
	for _, value := range s.Values {
		add(value, 1)
		unlisted -= value * value
	}
	// The sketch of the rest is stretched to hold the energy that is left, unless that is only rounding.
	var meanSquare float64
	for _, mass := range svd.Rest {
		meanSquare += mass.Share * mass.Value * mass.Value
	}
	if others := float64(s.Count - len(s.Values)); meanSquare > 0 && unlisted > noiseRatio*s.Energy {
		stretch := math.Sqrt(unlisted / others / meanSquare)
		for _, mass := range svd.Rest {
			add(mass.Value*stretch, mass.Share*others)
		}
	}
	if sum > 0 {
		s.Entropy = math.Log(sum/s.Values[0]) - sumOfLogs/sum
	}
}

func (s Spectrum) top(count int) Spectrum {
	if count > 0 && count < len(s.Values) {
		s.Values = s.Values[:count:count]
	}
	return s
}

// affordable is the number of values that a top of 0 stands for.
func affordable(layout tensor.Layout, top int) int {
	switch {
	case top != 0:
		return top
	case fullRank(layout) <= mostExact:
		return fullRank(layout)
	}
	return min(defaultTop, mostRank(layout))
}

func spectrumMethod(layout tensor.Layout, top int) method {
	how := methodFor(layout, affordable(layout, top))
	if !how.isEstimate {
		how.rank = fullRank(layout)
	}
	return how
}

func spectrumJob(m tensor.Matrix, top int) job[Spectrum] {
	how := spectrumMethod(m.Layout, top)
	return job[Spectrum]{
		label: "Singular values", of: m.Tensor.Identity(), key: keyOf(m, "values", how.rank), work: how.work(0),
		run: func(ctx context.Context, engine linalg.Engine) (Spectrum, error) {
			found, err := how.decompose(ctx, engine, m, 0)
			return found.spectrum, err
		},
	}
}

func checkSpectrum(m tensor.Matrix, top int) error {
	if err := checkMatrix(m); err != nil {
		return err
	}
	return checkRank(m.Layout, affordable(m.Layout, top))
}

// SingularValues returns the top singular values. A top of 0 asks for all if there are at most 4096, and else for 256.
func SingularValues(ctx context.Context, env *analysis.Env, m tensor.Matrix, top int) (Spectrum, error) {
	if err := checkSpectrum(m, top); err != nil {
		return Spectrum{}, err
	}
	if known, found := KnownSpectrum(env, m, top); found {
		return known, nil
	}
	spectrum, err := spectrumJob(m, top).do(ctx, env)
	return spectrum.top(top), err
}

// KnownSpectrum is SingularValues if that takes no work. It prefers exact values, and then a longer estimate.
func KnownSpectrum(env *analysis.Env, m tensor.Matrix, top int) (Spectrum, bool) {
	if checkSpectrum(m, top) != nil {
		return Spectrum{}, false
	}
	wanted, tried := min(affordable(m.Layout, top), fullRank(m.Layout)), ""
	for _, count := range []int{mostRank(m.Layout), defaultTop, firstTier} {
		candidate := spectrumJob(m, count)
		if candidate.key == tried {
			continue
		}
		tried = candidate.key
		if known, found := candidate.recall(env); found && len(known.Values) >= wanted {
			return known.top(wanted), true
		}
	}
	return Spectrum{}, false
}

// SpectrumWork is about how many multiply-adds SingularValues takes if nothing is known.
func SpectrumWork(m tensor.Matrix, top int) float64 { return spectrumMethod(m.Layout, top).work(0) }
