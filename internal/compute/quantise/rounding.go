package quantise

import (
	"math"
	"slices"

	"tensormorph/internal/compute"
	"tensormorph/internal/tensor"
)

// Rounding is a code, and which weights share one of its grids. It is plain data.
type Rounding struct {
	Code Code
	// Group is how many neighbours share a grid, counted from a line's first weight and cut short by its end. If it is
	// 0 they all share Grid, which has been fitted to them and perhaps to others.
	Group int
	Grid  Grid
	// Down says that a block's lines are its columns, and not its rows.
	Down bool
}

// Loss is what a Rounding did to some weights. NaN and infinities count as 0 in choosing a grid, and are in no figure.
type Loss struct {
	Finite, Zeros, Clipped              int64
	Squares, ErrorSquares, LargestError float64
}

// Merge adds other weights.
func (l *Loss) Merge(other Loss) {
	l.Finite += other.Finite
	l.Zeros += other.Zeros
	l.Clipped += other.Clipped
	l.Squares += other.Squares
	l.ErrorSquares += other.ErrorSquares
	l.LargestError = max(l.LargestError, other.LargestError)
}

// RoundLine quantises and restores finite weights of one line, from where a group begins, and returns how many it
// clipped. steps may be nil; otherwise it receives each weight's scale.
func (r *Rounding) RoundLine(dst, steps, src []float32) (clipped int) {
	if r.Group == 0 {
		return r.Code.RoundTo(dst, steps, src, r.Grid)
	}
	for start := 0; start < len(src); start += r.Group {
		end := min(start+r.Group, len(src))
		var groupSteps []float32
		if steps != nil {
			groupSteps = steps[start:end]
		}
		clipped += r.Code.roundGroup(dst[start:end], groupSteps, src[start:end])
	}
	return clipped
}

// Lines is weights as a quantiser takes them, line after line.
type Lines struct {
	Values []float32
	Length int
	// nonFinite lists where Values holds a 0 in place of NaN or an infinity.
	nonFinite []int32
}

// LinesOf overwrites NaN and infinities with 0, and remembers where they were.
func LinesOf(values []float32, length int) Lines { return Lines{values, length, ZeroNonFinite(values)} }

// LinesIn copies the rows of a block of BF16, F16 or F32, or its columns.
func LinesIn(block compute.Block, down bool) Lines {
	values := make([]float32, block.Rows*block.Cols)
	for row := range block.Rows {
		tensor.Decode(block.DType, block.Cut(row, 0, 1, block.Cols).Data, values[row*block.Cols:][:block.Cols])
	}
	if !down {
		return LinesOf(values, block.Cols)
	}
	turned := make([]float32, len(values))
	tensor.Transpose(turned, values, int64(block.Rows), int64(block.Cols))
	return LinesOf(turned, block.Rows)
}

// Losses takes each line through all the roundings while it is in the processor's cache.
func (l Lines) Losses(roundings ...Rounding) []Loss {
	losses := make([]Loss, len(roundings))
	rounded, release := tensor.Scratch[float32](int64(l.Length))
	defer release()
	nonFinite := l.nonFinite
	for start := 0; start < len(l.Values); start += l.Length {
		line := l.Values[start:][:l.Length]
		inLine, _ := slices.BinarySearch(nonFinite, int32(start+l.Length))
		clear(rounded)
		squares := compare(rounded, line).squares
		for i := range roundings {
			clipped := roundings[i].RoundLine(rounded, nil, line)
			for _, place := range nonFinite[:inLine] {
				rounded[int(place)-start] = 0
			}
			left := compare(rounded, line)
			losses[i].Merge(Loss{
				Finite: int64(l.Length - inLine), Zeros: left.zeros - int64(inLine), Clipped: int64(clipped),
				Squares: squares, ErrorSquares: left.squares, LargestError: float64(left.largest),
			})
		}
		nonFinite = nonFinite[inLine:]
	}
	return losses
}

// ZeroNonFinite keeps NaN and infinities from setting a scale, and returns where they were.
func ZeroNonFinite(values []float32) (places []int32) {
	if _, _, sum := spanOf(values); sum < math.Inf(1) {
		return nil
	}
	for i, value := range values {
		if !(abs(value) <= math.MaxFloat32) {
			values[i] = 0
			places = append(places, int32(i))
		}
	}
	return places
}
