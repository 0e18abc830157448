package products

import (
	"math"
	"slices"
)

const (
	keptTerms = 10
	// runningPoints is about as many as a side panel is wide.
	runningPoints = 256
)

// Term is left[Index] × right[Index].
type Term struct {
	Index       int64
	Left, Right float64
}

// Value is the product.
func (t Term) Value() float64 { return float64(t.Left * t.Right) } // the conversion keeps it from fusing with a sum

// IsFinite reports whether the product is.
func (t Term) IsFinite() bool { return t.size() <= math.MaxFloat64 }

// size ranks NaN with the infinities.
func (t Term) size() float64 {
	if value := t.Value(); !math.IsNaN(value) {
		return math.Abs(value)
	}
	return math.Inf(1)
}

// Sum takes the terms of a dot product in order, and holds little of them.
type Sum struct {
	// Total includes the terms that are not finite. NonFinite counts those, and nothing else includes them but Largest.
	Total     float64
	NonFinite int64

	Positive, Negative float64
	// Largest is in order of magnitude, and of index among equals. Rest adds up the other terms.
	Largest []Term
	Rest    float64
	// Running is the sum after each Stride terms, and after the last.
	Running []float64
	Stride  int64

	added, length int64
}

// NewSum expects length terms.
func NewSum(length int64) *Sum {
	return &Sum{length: length, Stride: (length + runningPoints - 1) / runningPoints, Running: []float64{}}
}

// Add takes the next terms.
func (s *Sum) Add(left, right []float64) {
	for i := range left {
		term := Term{Index: s.added, Left: left[i], Right: right[i]}
		s.Total += term.Value()
		switch {
		case !term.IsFinite():
			s.NonFinite++
		case term.Value() > 0:
			s.Positive += term.Value()
		default:
			s.Negative += term.Value()
		}
		s.rank(term)
		if s.added++; s.added%s.Stride == 0 || s.added == s.length {
			s.Running = append(s.Running, s.Positive+s.Negative)
		}
	}
}

func (s *Sum) rank(term Term) {
	place := len(s.Largest)
	for place > 0 && s.Largest[place-1].size() < term.size() {
		place--
	}
	s.Largest = slices.Insert(s.Largest, place, term)
	if len(s.Largest) <= keptTerms {
		return
	}
	if dropped := s.Largest[keptTerms]; dropped.IsFinite() {
		s.Rest += dropped.Value()
	}
	s.Largest = s.Largest[:keptTerms]
}
