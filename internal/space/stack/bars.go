package stack

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"

	"tensormorph/internal/api"
	"tensormorph/internal/space/gauge"
)

const (
	// The top has about this many bars at most, and an opened bar this many layers or experts.
	mostAtTop, mostLayersInside, mostExpertsInside = 4096, 32, 512
	// gapShare of a cell's shorter side stays free on each side of its bar.
	gapShare = 0.1
	// leastHeight is that of a bar without a figure, or at the median.
	leastHeight = 0.05
)

// cell is a rectangle of the floor.
type cell struct{ left, back, right, front float64 }

func (c cell) width() float64 { return c.right - c.left }
func (c cell) depth() float64 { return c.front - c.back }

func (c cell) inset() cell {
	gap := gapShare * min(c.width(), c.depth())
	return cell{c.left + gap, c.back + gap, c.right - gap, c.front - gap}
}

// part is one of so many equal columns and rows.
func (c cell) part(column, columns, row, rows int) cell {
	x := func(i int) float64 { return c.left + c.width()*float64(i)/float64(columns) }
	z := func(i int) float64 { return c.back + c.depth()*float64(i)/float64(rows) }
	return cell{x(column), z(row), x(column + 1), z(row + 1)}
}

// bar stands for one member, or for several of one role. Then it is as tall as the tallest, so that none is hidden.
type bar struct {
	id int
	cell
	members []*member
	tallest *member
	parent  *bar
	inside  []*bar
}

// addRanges makes a bar for each run of span layers in which the role has members, which are sorted by layer.
func (s *Layout) addRanges(parent *bar, floor cell, layers []int64, span int, members []*member) []*bar {
	var bars []*bar
	for first := 0; first < len(layers); first += span {
		end := min(first+span, len(layers))
		count, _ := slices.BinarySearchFunc(members, layers[end-1], func(m *member, last int64) int {
			if m.place.Layer.Number <= last {
				return -1
			}
			return 1
		})
		if count == 0 {
			continue
		}
		within := floor.part(first, len(layers), 0, 1)
		within.right = floor.part(end-1, len(layers), 0, 1).right
		b := s.addBar(parent, within, members[:count])
		if count > 1 && end-first > 1 {
			b.inside = s.addRanges(b, b.cell, layers[first:end], divideUp(end-first, mostLayersInside), b.members)
		} else if count > 1 {
			s.addExperts(b)
		}
		bars, members = append(bars, b), members[count:]
	}
	return bars
}

// addExperts fills a bar with its experts, in reading order.
func (s *Layout) addExperts(parent *bar) {
	runs := slices.Collect(slices.Chunk(parent.members, divideUp(len(parent.members), mostExpertsInside)))
	columns := int(math.Ceil(math.Sqrt(float64(len(runs)) * parent.width() / parent.depth())))
	rows := divideUp(len(runs), columns)
	columns = divideUp(len(runs), rows)
	for i, run := range runs {
		b := s.addBar(parent, parent.part(i%columns, columns, i/columns, rows), run)
		if len(run) > 1 {
			s.addExperts(b)
		}
		parent.inside = append(parent.inside, b)
	}
}

func (s *Layout) addBar(parent *bar, within cell, members []*member) *bar {
	b := &bar{id: len(s.bars), cell: within.inset(), members: members, parent: parent}
	b.tallest = slices.MaxFunc(members, func(a, b *member) int {
		return cmp.Or(
			cmp.Compare(a.rise, b.rise),
			compareBools(a.figure.Defined, b.figure.Defined),
			cmp.Compare(math.Abs(a.away), math.Abs(b.away)),
		)
	})
	if len(members) == 1 {
		members[0].bar = b
	}
	s.bars = append(s.bars, b)
	return b
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

func divideUp(count, by int) int { return (count + by - 1) / by }

func byLayerAndExpert(a, b *member) int {
	return cmp.Or(cmp.Compare(a.place.Layer.Number, b.place.Layer.Number), cmp.Compare(a.place.Expert.Number, b.place.Expert.Number))
}

func (s *Layout) heightOf(m *member) float64 { return leastHeight + m.rise*s.fullHeight }

func (s *Layout) solidsOf(bars []*bar) []api.Solid {
	solids := make([]api.Solid, len(bars))
	for i, b := range bars {
		solids[i] = s.solidOf(b)
	}
	return solids
}

func (s *Layout) solidOf(b *bar) api.Solid {
	m := b.tallest
	solid := api.Solid{
		ID: strconv.Itoa(b.id), Form: "block", Block: m.node.Block, Inside: len(b.inside),
		Min: api.Point{X: b.left, Z: b.back}, Max: api.Point{X: b.right, Y: s.heightOf(m), Z: b.front},
	}
	if m.figure.Defined {
		text := s.metric.Label + " " + m.figure.Text(s.metric.Unit) + s.source.Beside(s.metric, m.node)
		solid.Figure = &api.Figure{ID: s.metric.ID, Value: &m.shade, Text: text}
		solid.Caption = s.against(m)
	}
	if len(b.members) == 1 {
		solid.Address = m.node.Address
		return solid
	}
	solid.Members = Pattern(b.members[0].place, b.members[len(b.members)-1].place)
	for _, each := range b.members {
		gauge.AddHealth(&solid.Health, s.source.Health(each.node))
	}
	if solid.Figure != nil {
		solid.Caption = fmt.Sprintf("The tallest of %d %s is in %s: %s", len(b.members), m.row.name, m.where(), solid.Caption)
	} else {
		solid.Caption = fmt.Sprintf("%d × %s, from %s", len(b.members), m.row.name, b.members[0].where())
	}
	return solid
}

func (s *Layout) against(m *member) string {
	if m.away == 0 {
		return "at its role’s median"
	}
	return s.comparison.text(m.away) + " against a median of " + gauge.Brief(m.peers.Median, s.metric.Unit)
}
