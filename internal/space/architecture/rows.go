package architecture

import (
	"cmp"
	"math"
	"slices"

	"tensormorph/internal/model"
)

const (
	// A stack of more layers than this is drawn in ranges, without a stream.
	mostLayers = 512
	// Layers keep to columns unless one is this many times as wide as most.
	mostUneven = 3
)

// layers puts a stack's layers in rows, with the stream through them. A layer's place follows from its number, so
// that those of a shard or of an adapter lie where the whole model's do.
func (s scope) layers(nodes []*model.Node) piece {
	if len(nodes) > mostLayers {
		return s.gather(nodes)
	}
	pieces := s.each(nodes)
	widths := make([]float64, len(pieces))
	for i, p := range pieces {
		widths[i] = p.width
	}
	form := formGuess
	if slices.ContainsFunc(nodes, hasBlocks) {
		form = formStream
	}
	pitch := slices.Max(widths)
	if pitch > mostUneven*median(widths) {
		return s.rows(form, pieces)
	}
	vacancy := piece{extent: pieces[0].extent, in: pieces[0].in, out: spot{pitch, pieces[0].in.z}}
	vacancy.width = pitch
	vacancy.connect(form, vacancy.in, vacancy.out)
	var places []piece
	for i, p := range pieces {
		for nodes[i].Number < mostLayers && int64(len(places)) < nodes[i].Number {
			places = append(places, vacancy)
		}
		p.width = pitch
		places = append(places, p)
	}
	return s.rows(form, places)
}

// rows wires pieces in series and wraps them like text, so that each reads from left to right.
func (s scope) rows(form string, pieces []piece) piece {
	gap := s.gapFor(areaOf(pieces, 0) / float64(len(pieces)))
	rows := [][]piece{pieces}
	if !s.straight {
		rows = breakRows(pieces, 2*gap, cmp.Or(s.rowWidth, math.Sqrt(areaOf(pieces, 2*gap)*s.aspect)))
	}
	var all piece
	var takers [][]spot // of the encoder's output, in each row
	var backs []float64
	z := 0.0
	for i, row := range rows {
		line, memories := inLine(form, row, gap)
		if len(memories) > 0 {
			z += gap
		}
		at := spot{gap, z}
		in, out := all.put(line, at)
		if i == 0 {
			all.in = in
		} else {
			turn, back := max(all.out.x, all.width)+gap*0.7, backs[i-1]+depthOf(rows[i-1])+gap*0.9
			left := gap * 0.3
			all.connect(thinner(form), all.out, spot{turn, all.out.z}, spot{turn, back}, spot{left, back}, spot{left, in.z}, in)
		}
		for j := range memories {
			memories[j] = memories[j].plus(at)
		}
		all.out, z = out, all.depth+gap*1.8
		takers, backs = append(takers, memories), append(backs, at.z)
	}
	all.width += gap
	all.distribute(takers, backs, gap)
	return all
}

// thinner is for the way back to the start of a row, which would otherwise look like a second stream.
func thinner(form string) string {
	if form == formStream {
		return formFlow
	}
	return form
}

func depthOf(row []piece) (depth float64) {
	for i, offset := range lanes(row) {
		depth = max(depth, offset+row[i].depth)
	}
	return depth
}

// inLine is one row, with the places in it that take the encoder's output.
func inLine(form string, row []piece, gap float64) (line piece, memories []spot) {
	x := 0.0
	for i, offset := range lanes(row) {
		at := spot{x, offset}
		in, out := line.put(row[i], at)
		if i == 0 {
			line.in = in
		} else {
			line.connect(form, line.out, in)
		}
		if row[i].memory != nil {
			memories = append(memories, row[i].memory.plus(at))
		}
		line.out, x = out, x+row[i].width+gap
	}
	return line, memories
}

// distribute brings the encoder's output down the right side of the rows, and along the back of each to its takers.
func (p *piece) distribute(takers [][]spot, backs []float64, gap float64) {
	p.memory = nil
	trunk := spot{p.width + gap/2, 0}
	for i, row := range takers {
		lane := backs[i] - gap*0.8
		for _, taker := range row {
			p.connect(formFlow, trunk, spot{trunk.x, lane}, spot{taker.x, lane}, taker)
			p.memory, p.width = &trunk, trunk.x
		}
	}
}
