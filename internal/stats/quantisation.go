package stats

import "math"

// Quantisation is what a quantiser did to some weights, and merges as Summary does. The weights are those of the
// side that is not quantised. One that is NaN or infinite on either side is only among the Values.
type Quantisation struct {
	Values, Finite int64
	// Collapsed counts those that became zero and were not.
	Collapsed int64
	// Limited counts those whose outermost levels are known, and Clipped those of them that lie beyond.
	Limited, Clipped int64
	// Scaled counts the Values of matrices whose channels were scaled before they were quantised.
	Scaled int64
	// Bytes holds the codes, the scales and all else that decoding takes.
	Bytes int64
	// Squares is of the weights, ErrorSquares of the error once channel scales are undone, and StoredErrorSquares before.
	Squares, ErrorSquares, StoredErrorSquares float64
	// Groups counts the groups with a relative error, and WorstGroup is the largest.
	Groups     int64
	WorstGroup float64
}

// Merge adds the weights that other describes.
func (q *Quantisation) Merge(other *Quantisation) {
	q.Values += other.Values
	q.Finite += other.Finite
	q.Collapsed += other.Collapsed
	q.Limited += other.Limited
	q.Clipped += other.Clipped
	q.Scaled += other.Scaled
	q.Bytes += other.Bytes
	q.Squares += other.Squares
	q.ErrorSquares += other.ErrorSquares
	q.StoredErrorSquares += other.StoredErrorSquares
	q.Groups += other.Groups
	q.WorstGroup = max(q.WorstGroup, other.WorstGroup)
}

// RelF is ‖error‖ ÷ ‖weights‖ with channel scales undone. It is not finite where the weights are all zero.
func (q *Quantisation) RelF() float64 { return math.Sqrt(q.ErrorSquares / q.Squares) }

// StoredRelF is RelF of the values as they are stored.
func (q *Quantisation) StoredRelF() float64 { return math.Sqrt(q.StoredErrorSquares / q.Squares) }

// BitsPerWeight counts the scales too.
func (q *Quantisation) BitsPerWeight() float64 { return 8 * float64(q.Bytes) / float64(q.Values) }
