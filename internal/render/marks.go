package render

import (
	"cmp"
	"math"
	"slices"
)

// mark is a block that holds something which its colour would hide.
type mark struct {
	block     int
	nonFinite bool
	// weight is the count of NaN and Inf, or how many times its threshold an outlier is.
	weight float64
}

const (
	diamondRadius = 5.5
	mostMarks     = 200
	// A cell with sides this long is framed instead of ringed, and shows NaN by its colour alone.
	leastFrame = 9
)

// radius keeps one value far beyond the threshold from drowning in the hundred just beyond it.
func (m mark) radius() float64 {
	if m.nonFinite {
		return diamondRadius
	}
	return min(3+2.5*math.Log2(m.weight), 8)
}

// drawMarks puts diamonds over rings, since a NaN matters more.
func (g *grid) drawMarks(p *pen, frame rect) {
	rows, cols := tracksOf(g.cells, frame)
	areLarge := min(rows.step(), cols.step()) >= leastFrame
	for _, ring := range g.thinned(frame, false) {
		box := g.boxOf(ring.block, frame)
		if areLarge {
			p.outline(box.inset(1), black)
			p.outline(box.inset(1+p.hairline()), white)
		} else {
			drawRing(p, box.middle(), ring.radius())
		}
	}
	for _, diamond := range g.thinned(frame, true) {
		if !areLarge && !g.isInFlood(diamond.block) {
			drawDiamond(p, g.boxOf(diamond.block, frame).middle())
		}
	}
}

// thinned keeps the weightiest marks of a kind that do not touch.
func (g *grid) thinned(frame rect, nonFinite bool) []mark {
	place := func(m mark) point { return g.boxOf(m.block, frame).middle() }
	kept := slices.DeleteFunc(slices.Clone(g.marks), func(m mark) bool { return m.nonFinite != nonFinite })
	// Squares widen until marks no longer bury the picture, so that a crowd cannot displace a lone one elsewhere.
	for side := 10.0; len(kept) > mostMarks; side *= 1.5 {
		squares := map[[2]int]int{}
		var best []mark
		for _, m := range kept {
			square := [2]int{int(place(m).x / side), int(place(m).y / side)}
			if i, taken := squares[square]; !taken {
				squares[square] = len(best)
				best = append(best, m)
			} else if m.weight > best[i].weight {
				best[i] = m
			}
		}
		kept = best
	}
	slices.SortStableFunc(kept, func(a, b mark) int { return cmp.Compare(b.weight, a.weight) })
	var apart []mark
	for _, m := range kept {
		touches := func(other mark) bool { return place(m).distance(place(other)) < m.radius()+other.radius()+2 }
		if !slices.ContainsFunc(apart, touches) {
			apart = append(apart, m)
		}
	}
	return apart
}

// isInFlood reports whether a block is the corner of a square without finite values, which is plain to see.
func (g *grid) isInFlood(block int) bool {
	height, width := int(g.window.Rows), int(g.window.Cols)
	const side = 8
	rows, cols := min(side, height), min(side, width)
	isFlooded := func(top, left int) bool {
		if top < 0 || left < 0 || top+rows > height || left+cols > width {
			return false
		}
		for row := top; row < top+rows; row++ {
			if slices.Min(g.nonFinite[row*width+left:][:cols]) < 1 {
				return false
			}
		}
		return true
	}
	row, col := block/width, block%width
	up, back := row-rows+1, col-cols+1
	return isFlooded(row, col) || isFlooded(up, col) || isFlooded(row, back) || isFlooded(up, back)
}

func drawRing(p *pen, centre point, radius float64) {
	width := max(radius/4, 1.4)
	p.stroke(circle(centre, radius), width+1.5, faded(black, 0.7))
	p.stroke(circle(centre, radius), width, white)
}

func drawDiamond(p *pen, centre point) {
	p.polygon(regular(centre, diamondRadius+2.2, 4), faded(black, 0.7))
	p.polygon(regular(centre, diamondRadius+1.1, 4), white)
	p.polygon(regular(centre, diamondRadius, 4), nonFiniteColor)
}
