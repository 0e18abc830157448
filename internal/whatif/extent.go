package whatif

// extent is all that a rule needs to know of a group to choose its scale. Extents of a group's parts merge.
type extent struct {
	low, high float32
	all       magnitudes
	// above is of the weights beyond the threshold. It takes a second look, so only the threshold rule fills it.
	above magnitudes
}

type magnitudes struct {
	sum   float64
	count int64
}

func extentOf(values []float32) extent {
	low, high, sum := spanOf(values)
	return extent{low: low, high: high, all: magnitudes{sum, int64(len(values))}}
}

func (e *extent) merge(other extent) {
	if e.all.count == 0 {
		*e = other
		return
	}
	e.low, e.high = min(e.low, other.low), max(e.high, other.high)
	e.all.merge(other.all)
}

func (e extent) absMax() float32 { return max(-e.low, e.high) }

func (e extent) threshold() float32 {
	return float32(thresholdInMeans * e.all.sum / float64(e.all.count))
}

func (m *magnitudes) merge(other magnitudes) {
	m.sum += other.sum
	m.count += other.count
}

func (m magnitudes) mean() float32 { return float32(m.sum / float64(max(m.count, 1))) }
