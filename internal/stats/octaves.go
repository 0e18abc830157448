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
	if other.Empty() {
		return
	}
	lower := *other
	if o.Empty() || other.Top > o.Top {
		*o, lower = *other, *o
	}
	if lower.Empty() {
		return
	}
	shift := o.Top - lower.Top
	for bin := shift; bin < OctaveCount; bin++ {
		o.Counts[bin] += lower.Counts[bin-shift]
	}
}
