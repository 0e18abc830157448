package verdict

import (
	"context"
	"fmt"
	"math"

	"tensormorph/internal/compute"
	"tensormorph/internal/linalg"
)

const (
	// sketchWidth random sums stand for a line. They keep the distances between lines to about a quarter.
	sketchWidth = 32
	// A line of B came from another line of A if that is nearer than its own by nearer, in squared distance.
	nearer = 0.1
	// An order explains a change if it leaves at most leftShare of the energy.
	leftShare = 0.2
	// exactShare of the energy is what float32 sums leave of lines that are equal.
	exactShare = 1e-10
	// The search ends unless most of the change in the firstTried lines that changed most is explained.
	firstTried   = 8
	linesPerStep = 64
)

// sketches has a short stand-in for each line of both sides.
type sketches struct {
	a, b compute.Matrix[float32]
}

// signs gives each position across the lines the same random row of ±1 in any piece.
func signs(first, count int64) compute.Matrix[float32] {
	matrix := compute.NewMatrix[float32](int(count), sketchWidth)
	for i := range matrix.Rows {
		bits := uint64(first+int64(i)+1) * 0x9E3779B97F4A7C15
		bits = (bits ^ bits>>30) * 0xBF58476D1CE4E5B9
		bits = (bits ^ bits>>27) * 0x94D049BB133111EB
		for j := range sketchWidth {
			matrix.Row(i)[j] = float32(bits>>(63-j)&1)*2 - 1
		}
	}
	return matrix
}

func sketchLines(ctx context.Context, engine linalg.Engine, s *sheet, of side) (sketches, error) {
	count := int(s.length(of))
	total := sketches{compute.NewMatrix[float32](count, sketchWidth), compute.NewMatrix[float32](count, sketchWidth)}
	type share struct {
		sketches
		first int64
	}
	return total, scan(ctx, engine, s, func(p *piece) share {
		box := p.Box
		if of == columns {
			box = box.Transposed()
		}
		across := signs(box.Col, box.Cols)
		sketch := func(values []float64) compute.Matrix[float32] {
			lines := linalg.Convert[float32](compute.MatrixOf(values, int(p.Rows), int(p.Cols)))
			if of == columns {
				lines = lines.T()
			}
			sums := compute.NewMatrix[float32](lines.Rows, sketchWidth)
			// Equal lines must get equal bits, whichever steps they are in.
			engine.Backend.CPU().MultiplyAdd32(sums, lines, across)
			return sums
		}
		return share{sketches{sketch(p.a), sketch(p.b)}, box.Row}
	}, func(part share) {
		for i := range part.a.Data {
			total.a.Data[part.first*sketchWidth+int64(i)] += part.a.Data[i]
			total.b.Data[part.first*sketchWidth+int64(i)] += part.b.Data[i]
		}
	})
}

// distance is the squared one between a line of A and a line of B. It stops once it is above limit.
func (s sketches) distance(ofA, ofB int, limit float64) (sum float64) {
	b := s.b.Row(ofB)
	for i, a := range s.a.Row(ofA) {
		gap := float64(b[i]) - float64(a)
		if sum += gap * gap; sum > limit {
			break
		}
	}
	return sum
}

// residue is the energies that judge an order: of A, of the change, and of what the order leaves of the change.
type residue struct {
	ofA, ofChange, left float64
}

func (s sketches) residue(from []int) (r residue) {
	for i, source := range from {
		r.ofChange += s.distance(i, i, math.Inf(1))
		r.left += s.distance(source, i, math.Inf(1))
		for _, a := range s.a.Row(i) {
			r.ofA += float64(a) * float64(a)
		}
	}
	return r
}

func (r residue) isExact() bool { return r.left <= exactShare*r.ofA }

// explains reports whether the order takes away most of a change.
func (r residue) explains() bool {
	return r.ofChange > exactShare*r.ofA && r.left <= leftShare*r.ofChange
}

func (r residue) closeness() string {
	if r.isExact() {
		return "In that order the values are equal."
	}
	return fmt.Sprintf("In that order they differ by about %s.", percent(math.Sqrt(r.left/r.ofA)))
}

func movedIn(from []int) (moved []int) {
	for i, source := range from {
		if source != i {
			moved = append(moved, i)
		}
	}
	return moved
}

// mappingText is such as "2 of 8 heads moved: 3→5 and 5→3."
func mappingText(unit string, from []int) string {
	const mostShown = 8
	moved := movedIn(from)
	moves := make([]string, len(moved))
	for i, target := range moved {
		moves[i] = fmt.Sprintf("%d→%d", from[target], target)
	}
	return fmt.Sprintf("%s of %s moved: %s.", grouped(len(moved)), counted(len(from), unit), firstOf(moves, mostShown))
}

// reordering finds rows or columns in a new order, where the block has not already said what they are.
func (x *examination) reordering(ctx context.Context) (*Verdict, error) {
	if !mayBeReordered(&x.Pair) || x.isFaint() {
		return nil, nil
	}
	for _, of := range sides {
		if x.length(of) < 2 || x.length(of) > mostLines {
			continue
		}
		// Short lines have near neighbours by chance, so many of them must be found exactly.
		isShort := x.length(of.other()) < fewestForPattern
		if isShort && math.Abs(x.SumBB-x.SumAA) > exactShare*x.SumAA {
			continue
		}
		lines, err := sketchLines(ctx, x.engine, x.sheet, of)
		if err != nil {
			return nil, err
		}
		from, err := findOrder(ctx, x.engine, lines)
		if err != nil {
			return nil, err
		}
		left := lines.residue(from)
		if from == nil || isShort && (!left.isExact() || len(movedIn(from)) < firstTried) {
			continue
		}
		unit := of.noun()
		if x.isVector() {
			unit = "value"
		}
		verdict := finding(Permuted, "", "%s %s Whether other tensors make up for it is not known.",
			mappingText(unit, from), left.closeness())
		verdict.Permutation = &Permutation{Unit: unit, From: from}
		return verdict, nil
	}
	return nil, nil
}
