// Package stats holds statistics that merge: those of a region follow from those of its parts.
package stats

import "math"

// TileSide is the height and width of a tile, in values.
const TileSide = 128

// Summary describes a set of values. The zero Summary describes none, and Merge is associative but for the
// rounding of its sums. NaN and ±Inf are counted and take no other part.
type Summary struct {
	Finite int64 // zeros included
	NaN    int64
	Inf    int64
	Zero   int64

	Min, Max float64 // both 0 while Finite is 0; a zero is +0

	Sum, SumAbs, SumSquares, SumFourths float64

	Octaves Octaves
}

// Count is the number of values, finite or not.
func (s *Summary) Count() int64 { return s.Finite + s.NaN + s.Inf }

// AbsMax is the largest finite magnitude.
func (s *Summary) AbsMax() float64 { return max(math.Abs(s.Min), math.Abs(s.Max)) }

// Merge adds the values that other describes.
func (s *Summary) Merge(other *Summary) {
	s.NaN += other.NaN
	s.Inf += other.Inf
	if other.Finite == 0 {
		return
	}
	if s.Finite == 0 {
		s.Min, s.Max = other.Min, other.Max
	}
	s.Finite += other.Finite
	s.Zero += other.Zero
	s.Min = min(s.Min, other.Min)
	s.Max = max(s.Max, other.Max)
	s.Sum += other.Sum
	s.SumAbs += other.SumAbs
	s.SumSquares += other.SumSquares
	s.SumFourths += other.SumFourths
	s.Octaves.Merge(&other.Octaves)
}

// Add adds one value. It is the definition that kernels are held to, and too slow to be one.
func (s *Summary) Add(value float64) {
	var one Summary
	switch {
	case math.IsNaN(value):
		one.NaN = 1
	case math.IsInf(value, 0):
		one.Inf = 1
	case value == 0:
		one.Finite, one.Zero = 1, 1
	default:
		square := value * value
		one = Summary{
			Finite: 1, Min: value, Max: value,
			Sum: value, SumAbs: math.Abs(value), SumSquares: square, SumFourths: square * square,
			Octaves: Octaves{Top: math.Ilogb(value), Counts: [OctaveCount]int64{1}},
		}
	}
	s.Merge(&one)
}
