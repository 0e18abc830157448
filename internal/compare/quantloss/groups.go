package quantloss

import (
	"math"
	"slices"

	"tensormorph/internal/tensor"
)

const (
	// A Spread has binsPerOctave bins for each power of two from 2^lowestOctave to 2^highestOctave.
	binsPerOctave, lowestOctave, highestOctave = 8, -14, 1
	spreadBins                                 = binsPerOctave * (highestOctave - lowestOctave)

	worstKept = 12
)

// Group is some weights that share a scale.
type Group struct {
	Matrix int64
	Box    tensor.Box
	RelF   float64
}

// Spread counts groups by their relative error. The outermost bins also hold all that lies beyond them.
type Spread [spreadBins]int64

// Edge is the error at which a bin of a Spread begins.
func Edge(bin int) float64 { return math.Exp2(lowestOctave + float64(bin)/binsPerOctave) }

func (s *Spread) add(relF float64) {
	s[int(min(max((math.Log2(relF)-lowestOctave)*binsPerOctave, 0), spreadBins-1))]++
}

func (s *Spread) merge(other *Spread) {
	for bin, count := range other {
		s[bin] += count
	}
}

// addGroup passes over a group of zeros, which has no relative error.
func (l *Loss) addGroup(matrix int64, box tensor.Box, sums energy) {
	if sums.weights == 0 {
		return
	}
	relF := sums.relF()
	l.Groups++
	l.WorstGroup = max(l.WorstGroup, relF)
	l.Spread.add(relF)
	l.consider(Group{Matrix: matrix, Box: box, RelF: relF})
}

// consider keeps a group if it is among the worst. Of equal ones, the first stays ahead.
func (l *Loss) consider(group Group) {
	place := len(l.Worst)
	for place > 0 && l.Worst[place-1].RelF < group.RelF {
		place--
	}
	if place < worstKept {
		l.Worst = slices.Insert(l.Worst[:min(len(l.Worst), worstKept-1)], place, group)
	}
}

// energy is the sums of squares of some weights and of their errors.
type energy struct{ weights, errors float64 }

func (e *energy) add(other energy) {
	e.weights += other.weights
	e.errors += other.errors
}

// relF is 0 for zeros that stayed, and infinite for zeros that did not.
func (e energy) relF() float64 {
	if e.errors == 0 {
		return 0
	}
	return math.Sqrt(e.errors / e.weights)
}

func energyOf(original, quantised []float32) energy {
	var weights, errors float64
	quantised = quantised[:len(original)]
	for i, value := range original {
		w := float64(value)
		d := float64(quantised[i]) - w
		weights += w * w
		errors += d * d
	}
	return energy{weights, errors}
}

// grid divides a matrix into groups.
type grid struct {
	whole      tensor.Box
	rows, cols int64
	// isReal is false where rows only stand in for groups that are no rectangles.
	isReal bool
}

func (w Weights) grid() grid {
	g := grid{whole: tensor.Box{Rows: w.Layout.Rows, Cols: w.Layout.Cols}}
	if g.rows, g.cols, g.isReal = w.GroupSides(); !g.isReal {
		g.rows, g.cols = 1, w.Layout.Cols
	}
	return g
}

// hull widens a box to whole groups.
func (g grid) hull(box tensor.Box) tensor.Box {
	row, col := box.Row/g.rows*g.rows, box.Col/g.cols*g.cols
	return tensor.Box{
		Row: row, Rows: min(tensor.CeilDiv(box.Row+box.Rows, g.rows)*g.rows, g.whole.Rows) - row,
		Col: col, Cols: min(tensor.CeilDiv(box.Col+box.Cols, g.cols)*g.cols, g.whole.Cols) - col,
	}
}

// groupRows is a band's share of the groups that it touches, row of groups after row.
type groupRows struct {
	band   tensor.Box
	across int64
	sums   []energy
}

// sum takes a band that begins at a group's first column.
func (g grid) sum(b band) groupRows {
	first, last := b.Row/g.rows, (b.Row+b.Rows-1)/g.rows
	found := groupRows{band: b.Box, across: tensor.CeilDiv(b.Cols, g.cols)}
	found.sums = make([]energy, (last-first+1)*found.across)
	for row := range b.Rows {
		original, quantised := b.row(row)
		sums := found.sums[((b.Row+row)/g.rows-first)*found.across:][:found.across]
		for group := range found.across {
			start, end := group*g.cols, min((group+1)*g.cols, b.Cols)
			sums[group].add(energyOf(original[start:end], quantised[start:end]))
		}
	}
	return found
}

// gatherer takes bands of whole rows in order, and finishes each group, in row-major order, when its last row is in.
type gatherer struct {
	grid
	finish func(tensor.Box, energy)
	// open is the row of groups that the last band ended in the middle of.
	open []energy
}

func (g *gatherer) add(part groupRows) {
	for i, sums := range g.open {
		part.sums[i].add(sums)
	}
	g.open = nil
	row := part.band.Row / g.rows * g.rows
	for sums := range slices.Chunk(part.sums, int(part.across)) {
		height := min(g.rows, g.whole.Rows-row)
		if row+height > part.band.Row+part.band.Rows {
			g.open = sums
			return
		}
		for i, one := range sums {
			col := int64(i) * g.cols
			g.finish(tensor.Box{Row: row, Col: col, Rows: height, Cols: min(g.cols, g.whole.Cols-col)}, one)
		}
		row += height
	}
}
