package quantloss

import (
	"context"
	"math"
	"slices"

	"tensormorph/internal/tensor"
)

const (
	// shortestLine is the fewest values that a scale is fitted to.
	shortestLine = 16
	// Rows and columns are fitted in turn until a pass moves the error's energy by less than the share settled.
	settled    = 2e-3
	mostPasses = 24
	// Scales must leave at most these shares of the energy of the error, and of that of the weights.
	mostOfError, mostOfWeights = 0.8, 0.5
)

// Scales says what the rows and the columns of a matrix were multiplied by before it was quantised. A side without
// scales is nil.
type Scales struct{ Rows, Columns []float32 }

// Exist reports whether either side has any.
func (s Scales) Exist() bool { return s.Rows != nil || s.Columns != nil }

func (s *Scales) of(which side) *[]float32 {
	if which == rows {
		return &s.Rows
	}
	return &s.Columns
}

// undo divides a box of quantised values by them.
func (s Scales) undo(box tensor.Box, values []float32) {
	for row := int64(0); row < box.Rows && s.Exist(); row++ {
		line, ofRow := values[row*box.Cols:][:box.Cols], float32(1)
		if s.Rows != nil {
			ofRow = s.Rows[box.Row+row]
		}
		if s.Columns == nil {
			for i := range line {
				line[i] /= ofRow
			}
			continue
		}
		for i, ofColumn := range s.Columns[box.Col:][:len(line)] {
			line[i] /= ofRow * ofColumn
		}
	}
}

// refit multiplies one side's scales by those that its lines still show.
func (s *Scales) refit(which side, left lines) {
	scales := s.of(which)
	if *scales == nil {
		*scales = slices.Repeat([]float32{1}, len(left[which]))
	}
	for i, one := range left[which] {
		if refitted := (*scales)[i] * float32(one.scale()); refitted > 0 && refitted <= math.MaxFloat32 {
			(*scales)[i] = refitted
		}
	}
}

// centre settles the factor that either side could hold: the rows' geometric mean becomes 1.
func (s *Scales) centre() {
	var logs float64
	for _, scale := range s.Rows {
		logs += math.Log(float64(scale))
	}
	mean := float32(math.Exp(logs / float64(len(s.Rows))))
	for i := range s.Rows {
		s.Rows[i] /= mean
	}
	for i := range s.Columns {
		s.Columns[i] *= mean
	}
}

func (w Weights) mayHaveScales() bool { return min(w.Layout.Rows, w.Layout.Cols) >= shortestLine }

func (l lines) gain(of side) float64 { return gainOf(l[of], len(l[of.other()])) }

// fit finds the scales from the lines as they are stored. It fits only a side that shows some, and gives none unless
// they explain much.
func (m matrix) fit(ctx context.Context, stored lines) (scales Scales, err error) {
	next := columns
	if stored.gain(rows) > stored.gain(columns) {
		next = rows
	}
	if stored.gain(next) == 0 {
		return Scales{}, nil
	}
	weights, before, after := totalOf(stored[next])
	scales.refit(next, stored)
	for pass := range mostPasses {
		left, err := m.linesLeft(ctx, scales)
		if err != nil {
			return Scales{}, err
		}
		if next = next.other(); pass == 0 && left.gain(next) == 0 {
			break
		}
		scales.refit(next, left)
		previous := after
		if _, _, after = totalOf(left[next]); math.Abs(after-previous) <= settled*previous {
			break
		}
	}
	if after > mostOfError*before || after > mostOfWeights*weights {
		return Scales{}, nil
	}
	if scales.Rows != nil && scales.Columns != nil {
		scales.centre()
	}
	return scales, nil
}

func (m matrix) linesLeft(ctx context.Context, scales Scales) (all lines, err error) {
	look := func(b band) (lines, error) {
		b.zeroNonFinite()
		return linesOf(b), nil
	}
	err = eachBand(ctx, m, scales, look, all.extend)
	return all, err
}

// Cancel reports whether two lists of scales undo each other up to one factor, as those of a matrix's inputs and of
// whatever makes those inputs do. Places where either is not positive are passed over.
func Cancel(scales, others []float32) bool {
	if len(scales) != len(others) {
		return false
	}
	var own, products []float64
	for i, scale := range scales {
		if both := float64(scale) * float64(others[i]); both > 0 && !math.IsInf(both, 0) {
			own, products = append(own, math.Log(float64(scale))), append(products, math.Log(both))
		}
	}
	return 2*len(own) > len(scales) && scatterOf(products) < scatterOf(own)/2
}

// scatterOf sorts logarithms, and sums their distances from the median. None counts for much, since the scale of a
// channel that was all but erased is anyone's guess.
func scatterOf(logs []float64) (sum float64) {
	const farthest = 0.5
	slices.Sort(logs)
	for _, value := range logs {
		sum += min(math.Abs(value-logs[len(logs)/2]), farthest)
	}
	return sum
}
