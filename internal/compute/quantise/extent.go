package quantise

// thresholdInMeans is the share of mean |w| that Ternary Weight Networks round to zero.
const thresholdInMeans = 0.7

// Extent is all that a rule needs to know of a group to choose its scale. Extents of a group's parts merge.
type Extent struct {
	Low, High float32
	All       Magnitudes
	// Above is of the weights beyond the threshold. It takes a second look, so only ByThreshold fills it.
	Above Magnitudes
}

// Magnitudes adds up |w|.
type Magnitudes struct {
	Sum   float64
	Count int64
}

// ExtentOf takes at least one value, and only finite ones.
func ExtentOf(values []float32) Extent {
	low, high, sum := spanOf(values)
	return Extent{Low: low, High: high, All: Magnitudes{sum, int64(len(values))}}
}

// Above adds up the magnitudes beyond a threshold.
func Above(values []float32, threshold float32) Magnitudes { return sumAbove(values, threshold) }

// Merge adds another part of the group.
func (e *Extent) Merge(other Extent) {
	if e.All.Count == 0 {
		*e = other
		return
	}
	e.Low, e.High = min(e.Low, other.Low), max(e.High, other.High)
	e.All.Merge(other.All)
}

// AbsMax is the largest magnitude.
func (e Extent) AbsMax() float32 { return max(-e.Low, e.High) }

// Threshold is the magnitude up to which ByThreshold rounds to zero.
func (e Extent) Threshold() float32 {
	return float32(thresholdInMeans * e.All.Sum / float64(e.All.Count))
}

// Merge adds other weights.
func (m *Magnitudes) Merge(other Magnitudes) {
	m.Sum += other.Sum
	m.Count += other.Count
}

func (m Magnitudes) mean() float32 { return float32(m.Sum / float64(max(m.Count, 1))) }
