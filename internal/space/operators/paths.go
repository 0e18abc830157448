package operators

import (
	"math"
	"slices"
)

// trace follows a route: straight through each rank, and across in the gaps between ranks and between columns.
func trace(group *item, route []end, columns []column) path {
	from, to := route[0], route[len(route)-1]
	start, stop := spot{from.x(), from.item.farEnd()}, spot{to.x(), to.item.nearEnd()}
	if from.item.kind == portKind {
		start.z = 0
	}
	if to.item.kind == portKind {
		stop.z = group.length
	}
	if to.item.rank <= from.item.rank {
		return path{spots: []spot{start, stop}, isBackward: true}
	}
	spots := []spot{start}
	for i, next := range route[1:] {
		before := route[i]
		spots = append(spots, spot{before.x(), before.item.rankEnd})
		if next.item.column == before.item.column {
			spots = append(spots, spot{before.x(), before.item.rankEnd + rankGap/5}, spot{next.x(), next.item.rankStart - rankGap/3})
		} else {
			spots = append(spots, turn(before, next, columns[before.item.column])...)
		}
		spots = append(spots, spot{next.x(), next.item.rankStart})
	}
	return path{spots: straightened(append(spots, stop))}
}

// nearEnd is the z at which wires meet an item, and farEnd that at which they leave. An operator lies midway along its weights.
func (i *item) nearEnd() float64 {
	if i.kind == operatorKind {
		return i.z + (i.length-operatorLength)/2
	}
	return i.z
}

func (i *item) farEnd() float64 { return 2*i.z + i.length - i.nearEnd() }

// turn leads from the end of a column up its gutter to the start of the next, in a track of its own.
func turn(from, to end, left column) []spot {
	lastRank := left.ranks[len(left.ranks)-1]
	track := laneGap * float64(len(lastRank)-1-slices.Index(lastRank, from.item))
	below, above := from.item.rankEnd+rankGap+track, to.item.rankStart-rankGap-track
	gutter := left.right + itemGap + track
	return []spot{{from.x(), below}, {gutter, below}, {gutter, above}, {to.x(), above}}
}

// straightened drops the spots that lie on a line along the flow with both their neighbours.
func straightened(spots []spot) []spot {
	const slack = 1e-6
	kept := spots[:1]
	for i := 1; i < len(spots)-1; i++ {
		if x := spots[i].x; math.Abs(kept[len(kept)-1].x-x) > slack || math.Abs(spots[i+1].x-x) > slack {
			kept = append(kept, spots[i])
		}
	}
	return append(kept, spots[len(spots)-1])
}
