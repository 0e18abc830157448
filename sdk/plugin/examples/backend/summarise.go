package main

import "math"

const tileSide = 128

// summary is the protocol's record, field for field.
type summary struct {
	Finite, NaN, Inf, Zero                        int64
	Min, Max, Sum, SumAbs, SumSquares, SumFourths float64
	Top                                           int64
	Octaves                                       [16]int64
}

// summarise returns those of its three arrays whose wanted size is not 0.
func summarise(of block, box view, level int, wanted []int) (results []byte) {
	cell := func(index int) int { return index / tileSide >> level }
	across := cell(box.Cols-1) + 1
	summaries := make([]summary, (cell(box.Rows-1)+1)*across)
	rowSquares, colSquares := make([]float64, box.Rows), make([]float64, box.Cols)
	for row := range box.Rows {
		for col, value := range of.values[(box.Row+row)*of.cols+box.Col:][:box.Cols] {
			square := summaries[cell(row)*across+cell(col)].add(float64(value))
			rowSquares[row] += square
			colSquares[col] += square
		}
	}
	for i, array := range []any{summaries, rowSquares, colSquares} {
		if wanted[i] > 0 {
			results = append(results, pack(array)...)
		}
	}
	return results
}

// add returns the value's square, or 0 if it is not finite.
func (s *summary) add(value float64) (square float64) {
	switch {
	case math.IsNaN(value):
		s.NaN++
		return 0
	case math.IsInf(value, 0):
		s.Inf++
		return 0
	case value == 0:
		s.Zero++
		value = 0 // and not −0
	default:
		s.count(int64(math.Ilogb(value)))
	}
	if s.Finite++; s.Finite == 1 {
		s.Min, s.Max = value, value
	}
	square = value * value
	s.Min, s.Max = min(s.Min, value), max(s.Max, value)
	s.Sum += value
	s.SumAbs += math.Abs(value)
	s.SumSquares += square
	s.SumFourths += square * square
	return square
}

// count raises the window of octaves if it must, which drops the lowest.
func (s *summary) count(octave int64) {
	const window = int64(len(s.Octaves))
	if s.Octaves[0] == 0 {
		s.Top = octave
	}
	if rise := min(octave-s.Top, window); rise > 0 {
		copy(s.Octaves[rise:], s.Octaves[:])
		clear(s.Octaves[:rise])
		s.Top = octave
	}
	if below := s.Top - octave; below < window {
		s.Octaves[below]++
	}
}
