package whatif

import (
	"math"

	"tensormorph/internal/compute/quantise"
)

// Tally is what a scheme did to some weights. Tallies merge exactly. NaN and infinities are in none of the sums.
type Tally struct {
	// Values counts all the weights, and Finite those that were compared.
	Values, Finite, Zeros, Clipped int64
	// Bits is the room that the weights would take, scales included.
	Bits float64
	// Squares is of the weights, and ErrorSquares of their errors. That is not finite if a scale overflowed.
	Squares, ErrorSquares float64
	LargestError          float64
}

func tallyOf(loss quantise.Loss, values int64, bits float64) Tally {
	return Tally{
		Values: values, Finite: loss.Finite, Zeros: loss.Zeros, Clipped: loss.Clipped, Bits: bits,
		Squares: loss.Squares, ErrorSquares: loss.ErrorSquares, LargestError: loss.LargestError,
	}
}

// Merge adds other weights.
func (t *Tally) Merge(other Tally) {
	t.Values += other.Values
	t.Finite += other.Finite
	t.Zeros += other.Zeros
	t.Clipped += other.Clipped
	t.Bits += other.Bits
	t.Squares += other.Squares
	t.ErrorSquares += other.ErrorSquares
	t.LargestError = max(t.LargestError, other.LargestError)
}

// Overflows reports whether some weights are too large for the scheme's scales. Their error is then undefined.
func (t Tally) Overflows() bool { return !(t.ErrorSquares < math.Inf(1)) }

// RelF is ‖error‖ ÷ ‖weights‖. It is NaN where it is undefined, as the other figures are.
func (t Tally) RelF() float64 { return t.ifCompared(math.Sqrt(t.ErrorSquares / t.Squares)) }

// P0 is the share of weights that become exactly 0.
func (t Tally) P0() float64 { return t.ifCompared(float64(t.Zeros) / float64(t.Finite)) }

// Saturation is the share of weights that lie more than half a step beyond the outermost level.
func (t Tally) Saturation() float64 { return t.ifCompared(float64(t.Clipped) / float64(t.Finite)) }

// MaxError is the furthest that one weight moves.
func (t Tally) MaxError() float64 { return t.ifCompared(t.LargestError) }

// BitsPerWeight counts the scales too.
func (t Tally) BitsPerWeight() float64 { return t.Bits / float64(t.Values) }

func (t Tally) ifCompared(figure float64) float64 {
	if t.Finite == 0 || t.Overflows() {
		return math.NaN()
	}
	return figure
}
