package stats

import "math"

const (
	// An outlier lies this many robust deviations from the median, and this factor above or below it too, so that a
	// flat line has none. Among fewer than fewestToJudge there is no telling.
	outlierDeviations = 4
	outlierFactor     = 1.5
	fewestToJudge     = 5
	// deviationPerMAD turns the median absolute deviation of normal values into their σ.
	deviationPerMAD = 1.4826
)

// Peers describes figures that ought to be alike, such as those of one role in every layer.
type Peers struct {
	Count  int
	Median float64
	// Deviation is an estimate of σ that outliers do not move.
	Deviation float64
}

// PeersOf takes figures, none of which is NaN.
func PeersOf(figures []float64) Peers {
	// Halves cannot overflow when they are subtracted.
	halves := make([]float64, len(figures))
	for i, figure := range figures {
		halves[i] = figure / 2
	}
	middle := Quantile(halves, 0.5)
	for i := range halves {
		halves[i] = math.Abs(halves[i] - middle)
	}
	return Peers{Count: len(figures), Median: 2 * middle, Deviation: 2 * deviationPerMAD * Quantile(halves, 0.5)}
}

// Outlier says whether a figure stands far from its peers. The distance ranks those that do.
func (p Peers) Outlier(figure float64) (distance float64, isOutlier bool) {
	away, ratio, reach := math.Abs(figure-p.Median), figure/p.Median, outlierDeviations*p.Deviation
	isFar := away > reach && (ratio > outlierFactor || ratio < 1/outlierFactor)
	if p.Count < fewestToJudge || !isFar {
		return 0, false
	}
	return min(away/max(reach, math.Abs(p.Median)), math.MaxFloat64), true
}
