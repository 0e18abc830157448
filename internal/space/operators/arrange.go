package operators

import (
	"math"

	"tensormorph/internal/model"
)

// Lengths on the ground, in which an operator is wide enough for its name.
const (
	operatorWidth, operatorLength = 5.4, 0.9
	rankGap, itemGap, laneGap     = 0.5, 0.6, 0.35
	// A group has a margin all round, and room for its label at the far end.
	margin, labelRoom = 0.4, 0.8
	weightGap         = 0.25

	// The top is cut into columns that give it about this shape, and any other group only if it is longer than this.
	screenShape  = 2
	longestGroup = 300
)

// placement is where an item lies in its group: x to the right, and z along the flow.
type placement struct {
	rank          int
	x, z          float64
	width, length float64
	// rankStart and rankEnd are the z of its rank, and column says which column that was cut into.
	rankStart, rankEnd float64
	column             int
	// paths are those of a group's wires.
	paths []path
}

type spot struct{ x, z float64 }

type path struct {
	spots []spot
	// isBackward says that it runs against the flow.
	isBackward bool
}

// middle is how far from its left side wires meet an item.
func (i *item) middle() float64 {
	if i.kind == operatorKind {
		return operatorWidth / 2
	}
	return i.width / 2
}

func (e end) offset() float64 {
	if e.port != nil {
		return e.port.x
	}
	return e.item.middle()
}

func (e end) x() float64 { return e.item.x + e.offset() }

func gapBetween(a, b *item) float64 {
	if a.width == 0 || b.width == 0 {
		return laneGap
	}
	return itemGap
}

// slabSize goes by the square root of each side, so that a bias and an embedding can both be seen beside an operator.
func slabSize(weight *model.Node) (width, length float64) {
	const shortest, longest, perRoot = 0.4, 4, 1.0 / 16
	side := func(values int64) float64 { return min(max(perRoot*math.Sqrt(float64(values)), shortest), longest) }
	return side(weight.Layout.Cols), side(weight.Layout.Rows)
}

// arrange gives an item its size, and everything in it a place.
func arrange(i *item) {
	if i.kind != groupKind {
		i.width, i.length = operatorWidth, operatorLength
		for _, weight := range i.weights {
			width, length := slabSize(weight)
			i.width, i.length = i.width+weightGap+width, max(i.length, length)
		}
		return
	}
	for _, child := range i.children {
		arrange(child)
	}
	l := layer(i)
	l.spread()
	columns := chooseColumns(l.ranks, i.parent == nil)
	placeColumns(i, columns)
	for _, route := range l.routes {
		i.paths = append(i.paths, trace(i, route, columns))
	}
}

// column is ranks that follow each other without a break.
type column struct {
	ranks               [][]*item
	left, right, length float64
}

func lengthOf(rank []*item) (length float64) {
	for _, member := range rank {
		length = max(length, member.length)
	}
	return length
}

// cutColumns begins a new column at each rank that would pass the limit. Ports stay with their neighbours.
func cutColumns(ranks [][]*item, limit float64) []column {
	var columns []column
	for _, rank := range ranks {
		length := lengthOf(rank)
		if last := len(columns) - 1; last < 0 || (length > 0 && columns[last].length > rankGap && columns[last].length+length > limit) {
			columns = append(columns, column{left: math.Inf(1), right: math.Inf(-1)})
		}
		last := &columns[len(columns)-1]
		last.ranks, last.length = append(last.ranks, rank), last.length+length+rankGap
		for _, member := range rank {
			last.left, last.right = min(last.left, member.x), max(last.right, member.x+member.width)
		}
	}
	for i := range columns {
		if columns[i].left > columns[i].right {
			columns[i].left, columns[i].right = 0, 0
		}
	}
	return columns
}

// chooseColumns tries ever shorter columns, and keeps those that would be largest on a screen.
func chooseColumns(ranks [][]*item, isTop bool) []column {
	const shortening, worthACut = 0.9, 0.9
	best := cutColumns(ranks, math.Inf(1))
	if !isTop && best[0].length <= longestGroup {
		return best
	}
	extent := func(columns []column) float64 {
		var width, length float64
		for _, one := range columns {
			width, length = width+one.right-one.left+gutterFor(one), max(length, one.length)
		}
		return max(width/screenShape, length)
	}
	// A graph that is shorter than this can be read whole as it is.
	const shortestColumn = 16
	for limit := best[0].length; limit > shortestColumn; limit *= shortening {
		if next := cutColumns(ranks, limit); extent(next) < worthACut*extent(best) {
			best = next
		}
	}
	return best
}

// gutterFor leaves a track for each member of a column's last rank.
func gutterFor(before column) float64 {
	return 2*itemGap + laneGap*float64(len(before.ranks[len(before.ranks)-1]))
}

func placeColumns(group *item, columns []column) {
	var turns float64 // room for the wires that pass from one column to the next
	for _, one := range columns[:len(columns)-1] {
		turns = max(turns, gutterFor(one)-itemGap)
	}
	x := margin
	for number := range columns {
		one := &columns[number]
		z := labelRoom + turns
		for _, rank := range one.ranks {
			length := lengthOf(rank)
			for _, member := range rank {
				member.x, member.z, member.column = member.x-one.left+x, z+(length-member.length)/2, number
				member.rankStart, member.rankEnd = z, z+length
			}
			z += length + rankGap
		}
		one.left, one.right = x, x+one.right-one.left
		group.width, group.length = one.right+margin, max(group.length, z+turns)
		x = one.right + gutterFor(*one)
	}
	if len(group.exits.list) > 0 {
		group.length -= rankGap
	}
	group.width, group.length = max(group.width, operatorWidth), max(group.length, operatorLength)
}
