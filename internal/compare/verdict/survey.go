package verdict

import (
	"context"
	"math"

	"tensormorph/internal/linalg"
	"tensormorph/internal/stats"
)

// mostLines bounds the rows or columns that get sums of their own, above the largest vocabularies.
const mostLines = 1 << 19

// census is the first pass over a sheet: its sums, and the grid that each side really lies on.
type census struct {
	stats.Pair
	gridA, gridB grid
}

func takeCensus(ctx context.Context, engine linalg.Engine, s *sheet) (census, error) {
	type tally struct {
		stats.Pair
		usedA, usedB uint64
	}
	var total tally
	err := scan(ctx, engine, s, func(p *piece) (t tally) {
		for i, a := range p.a {
			t.Add(a, p.b[i])
			t.usedA |= math.Float64bits(a)
			t.usedB |= math.Float64bits(p.b[i])
		}
		return t
	}, func(t tally) {
		total.Merge(&t.Pair)
		total.usedA |= t.usedA
		total.usedB |= t.usedB
	})
	return census{
		Pair:  total.Pair,
		gridA: gridInUse(plainType(s.a.Tensor), total.usedA, s.count()),
		gridB: gridInUse(plainType(s.b.Tensor), total.usedB, s.count()),
	}, err
}

// line holds the sums of a row, a column or a whole sheet.
type line struct {
	aa, ad, dd float64
	// floor is the energy of the error that storing B adds.
	floor float64
	// edited counts changes that rounding to a narrower B does not explain, and kept the values of B that are not zero.
	edited, kept int64
}

func (l *line) add(other *line) {
	l.aa += other.aa
	l.ad += other.ad
	l.dd += other.dd
	l.floor += other.floor
	l.edited += other.edited
	l.kept += other.kept
}

// cell is one changed value.
type cell struct {
	row, column int64
	a, b        float64
}

func (c cell) size() float64 { return math.Abs(c.b - c.a) }

// survey is the second pass, which sets each change against the rounding of its own value.
type survey struct {
	whole line
	// lines has none for a side that is too long.
	lines  [2][]line
	floorA float64

	// beyondHalfStep counts changes of more than half a step of the coarser grid, and beyondTruncation those that
	// cutting off bits does not explain. squaredSteps sums the squares of all changes, in such steps.
	beyondHalfStep, beyondTruncation int64
	squaredSteps                     float64
	editedEnergy                     float64
	largest                          cell

	// zeroed counts the edits that leave a zero, and crowdedFours the aligned runs of four with more than two values left.
	zeroed, crowdedFours        int64
	largestZeroed, smallestKept float64
}

// scaling multiplies A's rows and columns before it is compared. Either may be nil.
type scaling [2][]float64

func (f scaling) at(of side, index int64) float64 {
	if f[of] == nil {
		return 1
	}
	return f[of][index]
}

func takeSurvey(ctx context.Context, engine linalg.Engine, s *sheet, c *census, factors scaling) (*survey, error) {
	total := &survey{smallestKept: math.Inf(1)}
	for _, of := range sides {
		if s.length(of) <= mostLines {
			total.lines[of] = make([]line, s.length(of))
		}
	}
	type surveyed struct {
		*survey
		first [2]int64
	}
	return total, scan(ctx, engine, s, func(p *piece) surveyed {
		factors.apply(p)
		return surveyed{surveyPiece(p, c.gridA, c.gridB), [2]int64{p.Row, p.Col}}
	}, func(part surveyed) { total.merge(part.survey, part.first) })
}

func (f scaling) apply(p *piece) {
	if f[rows] == nil && f[columns] == nil {
		return
	}
	for i := range p.Rows {
		a, _ := p.row(i)
		for j := range a {
			a[j] *= f.at(rows, p.Row+i) * f.at(columns, p.Col+int64(j))
		}
	}
}

func surveyPiece(p *piece, gridA, gridB grid) *survey {
	s := &survey{smallestKept: math.Inf(1), lines: [2][]line{make([]line, p.Rows), make([]line, p.Cols)}}
	coarser, narrowsB := gridA, gridB.isCoarserThan(gridA)
	if narrowsB {
		coarser = gridB
	}
	// BF16 and F16 are each the coarser somewhere.
	coarser.finest = max(gridA.finest, gridB.finest)
	for i := range p.Rows {
		rowA, rowB := p.row(i)
		var row line
		var keptOfFour int
		for j, a := range rowA {
			b := rowB[j]
			d := b - a
			value := line{aa: a * a, ad: a * d, dd: d * d, floor: gridB.variance(b)}
			s.floorA += gridA.variance(a)
			if b != 0 {
				value.kept = 1
				keptOfFour++
				if size := math.Abs(a); size < s.smallestKept {
					s.smallestKept = size
				}
			}
			if j%4 == 3 {
				if keptOfFour > 2 {
					s.crowdedFours++
				}
				keptOfFour = 0
			}
			if d != 0 && (s.exceedsRounding(a, b, coarser) || !narrowsB) {
				value.edited = 1
				s.addEdit(cell{p.Row + i, p.Col + int64(j), a, b})
			}
			row.add(&value)
			s.lines[columns][j].add(&value)
		}
		s.lines[rows][i] = row
		s.whole.add(&row)
	}
	return s
}

func (s *survey) exceedsRounding(a, b float64, coarser grid) bool {
	sizeA, sizeB := math.Abs(a), math.Abs(b)
	smaller := sizeA
	if sizeB < sizeA {
		smaller = sizeB
	}
	steps := math.Abs(b-a) / coarser.step(smaller)
	s.squaredSteps += steps * steps
	if steps >= 1 || sizeB > sizeA {
		s.beyondTruncation++
	}
	if steps > 0.5 {
		s.beyondHalfStep++
	}
	return steps > 0.5
}

func (s *survey) addEdit(edit cell) {
	s.editedEnergy += edit.size() * edit.size()
	if edit.size() > s.largest.size() {
		s.largest = edit
	}
	if edit.b == 0 {
		s.zeroed++
		s.largestZeroed = max(s.largestZeroed, edit.size())
	}
}

func (s *survey) merge(part *survey, first [2]int64) {
	s.whole.add(&part.whole)
	for _, of := range sides {
		if s.lines[of] == nil {
			continue
		}
		for i := range part.lines[of] {
			s.lines[of][first[of]+int64(i)].add(&part.lines[of][i])
		}
	}
	s.floorA += part.floorA
	s.beyondHalfStep += part.beyondHalfStep
	s.beyondTruncation += part.beyondTruncation
	s.squaredSteps += part.squaredSteps
	s.editedEnergy += part.editedEnergy
	if part.largest.size() > s.largest.size() {
		s.largest = part.largest
	}
	s.zeroed += part.zeroed
	s.crowdedFours += part.crowdedFours
	s.largestZeroed = max(s.largestZeroed, part.largestZeroed)
	s.smallestKept = min(s.smallestKept, part.smallestKept)
}

// touched lists the rows or columns that hold an edit.
func (s *survey) touched(of side) (numbers []int) {
	for i, sums := range s.lines[of] {
		if sums.edited > 0 {
			numbers = append(numbers, i)
		}
	}
	return numbers
}
