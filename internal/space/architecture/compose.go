package architecture

import (
	"math"
	"slices"
)

// series wires pieces from left to right, in one straight line.
func (s scope) series(form string, pieces ...piece) piece {
	pieces = present(pieces)
	return s.join(form, pieces, lanes(pieces))
}

// abreast is series for pieces so unlike that one line would waste room. Large ones stay within the depth of the deepest.
func (s scope) abreast(form string, pieces ...piece) piece {
	pieces = present(pieces)
	offsets := make([]float64, len(pieces))
	deepest := 0
	for i, p := range pieces {
		if p.depth > pieces[deepest].depth {
			deepest = i
		}
	}
	within := func(i int, z float64) float64 {
		if room := pieces[deepest].depth - pieces[i].depth; pieces[i].depth > max(room/3, 4*s.unit) {
			z = min(z, room)
		}
		return max(0, z)
	}
	for i := deepest + 1; i < len(pieces); i++ {
		offsets[i] = within(i, offsets[i-1]+pieces[i-1].out.z-pieces[i].in.z)
	}
	for i := deepest - 1; i >= 0; i-- {
		offsets[i] = within(i, offsets[i+1]+pieces[i+1].in.z-pieces[i].out.z)
	}
	return s.join(form, pieces, offsets)
}

// lanes is how far forward each piece must lie for data to enter it where it left the one before.
func lanes(pieces []piece) []float64 {
	offsets := make([]float64, len(pieces))
	var furthestBack float64
	for i := 1; i < len(pieces); i++ {
		offsets[i] = offsets[i-1] + pieces[i-1].out.z - pieces[i].in.z
		furthestBack = min(furthestBack, offsets[i])
	}
	for i := range offsets {
		offsets[i] -= furthestBack
	}
	return offsets
}

func (s scope) join(form string, pieces []piece, offsets []float64) piece {
	var joined piece
	for i, p := range pieces {
		if i == 0 {
			joined.in, joined.out = joined.put(p, spot{0, offsets[0]})
			joined.unfed = p.unfed
			continue
		}
		gap := s.gapFor(min(p.width*p.depth, pieces[i-1].width*pieces[i-1].depth))
		x := joined.width + gap
		in, out := joined.put(p, spot{x, offsets[i]})
		if !p.unfed {
			joined.bridge(form, joined.out, in, x-gap/2)
		}
		joined.out = out
	}
	return joined
}

// parallel puts pieces one before another, gives each the same input, and gathers their outputs.
func (s scope) parallel(pieces ...piece) piece { return s.fan(formFlow, true, pieces) }

// fork is parallel for pieces in which the data ends.
func (s scope) fork(form string, pieces ...piece) piece { return s.fan(form, false, pieces) }

func (s scope) fan(form string, gathers bool, pieces []piece) piece {
	if pieces = present(pieces); len(pieces) < 2 {
		return s.series(form, pieces...)
	}
	var fan piece
	var ins, outs []spot
	lead, z := s.gap()*0.6, 0.0
	for _, p := range pieces {
		in, out := fan.put(p, spot{lead, z})
		if outs = append(outs, out); !p.unfed {
			ins = append(ins, in)
		}
		z = fan.depth + s.gap()*0.6
	}
	fan.width += lead
	fan.in, fan.out, fan.unfed = spot{0, middle(ins)}, spot{fan.width, middle(outs)}, len(ins) == 0
	for _, in := range ins {
		fan.connect(form, fan.in, spot{0, in.z}, in)
	}
	for _, out := range outs {
		if gathers {
			fan.connect(form, out, spot{fan.width, out.z}, fan.out)
		}
	}
	return fan
}

func middle(ports []spot) float64 {
	if len(ports) == 0 {
		return 0
	}
	return (ports[0].z + ports[len(ports)-1].z) / 2
}

// bypass takes data round a piece through another, which lies in front of it.
func (s scope) bypass(form string, main, detour piece) piece {
	if main.empty() || detour.empty() {
		return either(main, detour)
	}
	var p piece
	lead := s.gap() * 0.6
	in, out := p.put(main, spot{lead, 0})
	detourIn, detourOut := p.put(detour, spot{lead, main.depth + lead})
	p.width += lead
	p.in, p.out = spot{0, in.z}, spot{p.width, out.z}
	p.connect(form, p.in, in)
	p.connect(form, out, p.out)
	p.connect(form, p.in, spot{0, detourIn.z}, detourIn)
	p.connect(form, detourOut, spot{p.width, detourOut.z}, p.out)
	return p
}

// beside puts a piece that has no place in the flow to the right of another.
func beside(main, extra piece, gap float64) piece {
	if main.empty() || extra.empty() {
		return either(main, extra)
	}
	depth := max(main.depth, extra.depth)
	joined := piece{unfed: main.unfed}
	joined.in, joined.out = joined.put(main, spot{0, (depth - main.depth) / 2})
	joined.put(extra, spot{main.width + gap, (depth - extra.depth) / 2})
	joined.out.x = joined.width
	return joined
}

// ahead puts such a piece in front of another.
func ahead(main, extra piece, gap float64) piece {
	if main.empty() || extra.empty() {
		return either(main, extra)
	}
	joined := piece{unfed: main.unfed}
	joined.in, joined.out = joined.put(main, spot{})
	joined.put(extra, spot{0, main.depth + gap})
	return joined
}

// behind puts it behind.
func behind(main, extra piece, gap float64) piece {
	if main.empty() || extra.empty() {
		return either(main, extra)
	}
	joined := piece{unfed: main.unfed}
	joined.in, joined.out = joined.put(main, spot{0, extra.depth + gap})
	joined.put(extra, spot{})
	return joined
}

func either(first, second piece) piece {
	if first.empty() {
		return second
	}
	return first
}

// branch takes a piece off the residual stream, which runs in front of it, and adds what it makes.
func (s scope) branch(body piece) piece {
	var b piece
	gap, sum := s.gap(), s.sum()
	in, out := b.put(body, spot{gap, 0})
	lane := body.depth + gap*1.4
	corner := spot{b.width + gap - sum.width/2, lane - sum.depth/2}
	b.put(sum, corner)
	b.in, b.out = spot{0, lane}, spot{b.width, lane}
	b.connect(formStream, b.in, b.out)
	b.connect(formFlow, b.in, spot{0, in.z}, in)
	centre := corner.x + sum.width/2
	b.connect(formFlow, out, spot{centre, out.z}, spot{centre, corner.z})
	return b
}

func (s scope) sum() piece {
	size := s.unit * sumDiameter
	return single(box{extent: extent{size, size, size / 2, size / 2}, form: formSphere, label: "+"})
}

// passage is a stretch of wire that stands in for a piece.
func passage(form string, length float64) piece {
	p := piece{extent: extent{width: length}, out: spot{length, 0}}
	p.connect(form, p.in, p.out)
	return p
}

// shelf puts pieces in rows, in reading order and unwired. Together they have about the given width ÷ depth.
func (s scope) shelf(pieces []piece, aspect float64) piece {
	if pieces = present(pieces); len(pieces) < 2 {
		return s.series(formFlow, pieces...)
	}
	usual := math.Sqrt(areaOf(pieces, 0) / float64(len(pieces)))
	gap := max(s.gap()*0.6, usual*0.09)
	for i, p := range pieces {
		// A tiny one gets room for its label.
		if spare := usual*0.45 - p.width; spare > 0 && p.depth < usual {
			pieces[i] = piece{}
			pieces[i].put(p, spot{spare / 2, 0})
			pieces[i].width += spare / 2
		}
	}
	var shelf piece
	z := 0.0
	for _, row := range breakRows(pieces, gap, math.Sqrt(areaOf(pieces, gap)*aspect)) {
		x := 0.0
		for _, p := range row {
			shelf.put(p, spot{x, z})
			x += p.width + gap
		}
		z = shelf.depth + gap
	}
	shelf.in, shelf.out = spot{0, shelf.depth / 2}, spot{shelf.width, shelf.depth / 2}
	return shelf
}

func areaOf(pieces []piece, gap float64) (area float64) {
	for _, p := range pieces {
		area += (p.width + gap) * (p.depth + gap)
	}
	return area
}

// breakRows divides pieces into rows of about the given width.
func breakRows(pieces []piece, gap, width float64) [][]piece {
	if !slices.ContainsFunc(pieces, func(p piece) bool { return !nearly(p.width, pieces[0].width) }) {
		return slices.Collect(slices.Chunk(pieces, perRow(len(pieces), width/(pieces[0].width+gap))))
	}
	var rows [][]piece
	start, x := 0, 0.0
	for i, p := range pieces {
		if i > start && x+p.width/2 > width {
			rows, start, x = append(rows, pieces[start:i]), i, 0
		}
		x += p.width + gap
	}
	return append(rows, pieces[start:])
}

// perRow is a length of row near the ideal that leaves few places empty.
func perRow(count int, ideal float64) int {
	best, least := 1, math.Inf(1)
	for length := 1; length <= count; length++ {
		places := (count + length - 1) / length * length
		cost := math.Abs(math.Log(float64(length)/ideal)) + 2*float64(places-count)/float64(places)
		if cost < least {
			best, least = length, cost
		}
	}
	return best
}
