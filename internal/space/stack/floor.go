package stack

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/api"
)

// Lengths are in rows: a role takes one unit of z.
const (
	// Layers are as wide as makes the floor about this much wider than deep, within limits.
	// With many roles it is narrower, so that the picture's height goes to their names.
	floorAspect, narrowAspect, manyRoles = 0.8, 0.5, 20
	narrowestLayer, widestLayer          = 0.2, 3
	// With fewer rows, the floor is as wide as with this many.
	fewestRows                  = 8
	blockGap, towerGap, signGap = 0.3, 0.6, 0.3
	// The tallest bar is this share of the floor's longer side. Where all bars rise, they are lower, to hide less.
	relativeHeight, absoluteHeight = 0.2, 0.08
)

const namedStandouts = 3

// The ranks of signs.
const (
	rankStandout = -1
	rankTitle    = 0
	rankRole     = 1
	rankBias     = 2
	rankTick     = 3
)

// arrange lays roles from the back to the front, and layers from left to right, one stack beside the other.
func (s *Layout) arrange() {
	if len(s.members) == 0 {
		return
	}
	layers := 0
	for _, t := range s.towers {
		t.leaveGaps()
		layers += len(t.layers)
	}
	backs, depth := s.arrangeRows()
	width := floorAspect * max(depth, fewestRows)
	if len(s.rows) > manyRoles {
		width = narrowAspect * depth
	}
	pitch := min(max(width/float64(layers), narrowestLayer), widestLayer)
	span := divideUp(layers*len(s.rows), mostAtTop)
	if span > 1 {
		pitch = width / float64(layers)
	}
	side := max(depth, pitch*float64(layers))
	s.fullHeight = absoluteHeight * side
	if s.isRelative {
		s.fullHeight = relativeHeight * side
	}

	left := 0.0
	for _, t := range s.towers {
		floor := cell{left: left, right: left + pitch*float64(len(t.layers)), front: depth}
		for i, r := range s.rows {
			members := r.members[t.place.Stack.Word]
			slices.SortStableFunc(members, byLayerAndExpert)
			strip := cell{floor.left, backs[i], floor.right, backs[i] + 1}
			s.top = append(s.top, s.addRanges(nil, strip, t.layers, span, members)...)
		}
		s.markLayers(t, floor, span)
		left = floor.right + towerGap
	}
	s.nameRows(backs, left-towerGap)
	s.nameStandouts(left - towerGap)
}

func (s *Layout) arrangeRows() (backs []float64, depth float64) {
	for i, r := range s.rows {
		if i > 0 && r.block != s.rows[i-1].block {
			depth += blockGap
		}
		backs = append(backs, depth)
		depth++
	}
	return backs, depth
}

// nameRows leads a line from each name along its row, which may have gaps.
func (s *Layout) nameRows(backs []float64, width float64) {
	for i, r := range s.rows {
		name := api.Sign{At: api.Point{X: -signGap, Z: backs[i] + 0.5}, Text: r.name, Rank: rankRole, Align: "right"}
		if strings.HasSuffix(r.name, ".bias") {
			name.Rank = rankBias
		}
		s.signs = append(s.signs, name)
		s.links = append(s.links, api.Link{Form: "guide", Points: []api.Point{name.At, {X: width, Z: name.At.Z}}})
	}
}

// markLayers draws a stack's axis along its front. Where numbers would crowd, the roundest in binary stay.
func (s *Layout) markLayers(t *tower, floor cell, span int) {
	axis := floor.front + signGap/2
	s.links = append(s.links, api.Link{Form: "guide", Points: []api.Point{{X: floor.left, Z: axis}, {X: floor.right, Z: axis}}})
	step := max(span, divideUp(len(t.layers), mostAtTop/mostLayersInside))
	for i := 0; i < len(t.layers); i += step {
		column := floor.part(i, len(t.layers), 0, 1)
		s.signs = append(s.signs, api.Sign{
			At:   api.Point{X: (column.left + column.right) / 2, Z: floor.front + 2*signGap},
			Text: strconv.FormatInt(t.layers[i], 10),
			Rank: rankTick + 8 - bits.TrailingZeros8(uint8(i/step)),
		})
	}
	s.signs = append(s.signs, api.Sign{
		At:   api.Point{X: (floor.left + floor.right) / 2, Z: floor.front + 3*signGap + floor.front/25},
		Text: cmp.Or(t.place.StackName(), "layer"),
		Rank: rankTitle,
	})
}

func (s *Layout) nameStandouts(width float64) {
	for _, m := range s.ranking[:min(len(s.ranking), namedStandouts)] {
		if !m.outlier && math.Abs(m.away) < s.comparison.reach {
			return
		}
		foot := api.Point{X: (m.bar.left + m.bar.right) / 2, Y: s.heightOf(m), Z: (m.bar.back + m.bar.front) / 2}
		head := api.Point{X: foot.X, Y: foot.Y + s.fullHeight/4, Z: foot.Z}
		s.links = append(s.links, api.Link{Form: "guide", Points: []api.Point{foot, head}})
		text := m.where() + " " + m.row.name + " " + s.comparison.text(m.away)
		// A name near an edge runs inwards, clear of the roles' names.
		align := [...]string{"left", "", "", "right"}[int(4*head.X/width)]
		s.signs = append(s.signs, api.Sign{At: head, Text: text, Rank: rankStandout, Align: align})
	}
}
