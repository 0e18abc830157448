package stats

// OctaveCount is the number of powers of two that a log histogram spans.
const OctaveCount = 16

// Octaves is the log histogram: exact counts of finite, non-zero magnitudes in the OctaveCount powers of two
// from the largest down. Smaller magnitudes are in no bin. The window of a whole lies at or above those of its
// parts, so merged counts stay exact.
type Octaves struct {
	Top    int                // ⌊log₂⌋ of the largest magnitude; 0 when there is none
	Counts [OctaveCount]int64 // Counts[k] is the magnitudes in [2^(Top−k), 2^(Top−k+1))
}

// Empty reports whether no value has been counted. The top bin holds the largest, if there is any.
func (o *Octaves) Empty() bool { return o.Counts[0] == 0 }

// Merge adds the counts of other, raising the window if other's is higher.
func (o *Octaves) Merge(other *Octaves) {
	switch {
	case other.Empty():
	case o.Empty():
		*o = *other
	case other.Top > o.Top:
		lower := *o
		*o = *other
		o.addBelow(&lower)
	default:
		o.addBelow(other)
	}
}

// addBelow takes a window that lies no higher.
func (o *Octaves) addBelow(lower *Octaves) {
	shared := o.Counts[min(o.Top-lower.Top, OctaveCount):]
	for bin, count := range lower.Counts[:len(shared)] {
		shared[bin] += count
	}
}
