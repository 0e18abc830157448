package operators

import (
	"cmp"
	"slices"
)

const sweeps = 4

// layering is a group's children in ranks, with lanes so that every hop leads from one rank to the next.
type layering struct {
	ranks [][]*item
	// routes has a wire's ends and the lanes between them. That of a wire against the flow has only its ends.
	routes       [][]end
	above, below map[*item][]hop
}

// hop is a piece of a wire, seen from one of its ends.
type hop struct{ own, other end }

func layer(group *item) *layering {
	last := assignRanks(group)
	l := &layering{ranks: make([][]*item, last+1), above: map[*item][]hop{}, below: map[*item][]hop{}}
	for _, member := range slices.Concat(group.entries.list, group.children, group.exits.list) {
		l.ranks[member.rank] = append(l.ranks[member.rank], member)
	}
	// All the wires of one value run in the same lanes.
	lanes := map[end][]end{}
	for _, one := range group.wires {
		first, passed := one.from.item.rank+1, one.to.item.rank-one.from.item.rank-1
		if passed < 0 {
			l.routes = append(l.routes, []end{one.from, one.to})
			continue
		}
		route := lanes[one.from]
		if route == nil {
			route = []end{one.from}
		}
		for len(route) <= passed {
			lane := end{item: &item{kind: laneKind, placement: placement{rank: first + len(route) - 1}}}
			l.ranks[lane.item.rank] = append(l.ranks[lane.item.rank], lane.item)
			l.join(route[len(route)-1], lane)
			route = append(route, lane)
		}
		lanes[one.from] = route
		l.join(route[passed], one.to)
		l.routes = append(l.routes, append(slices.Clone(route[:passed+1]), one.to))
	}
	return l
}

func (l *layering) join(from, to end) {
	l.below[from.item] = append(l.below[from.item], hop{from, to})
	l.above[to.item] = append(l.above[to.item], hop{to, from})
}

// assignRanks puts each child as early as it can run, and one without inputs just before its first use. Entries have the
// first rank to themselves, and exits the last, which it returns.
func assignRanks(group *item) (last int) {
	first := min(len(group.entries.list), 1)
	next, isFed := map[*item][]*item{}, map[*item]bool{}
	for _, one := range group.wires {
		isFed[one.to.item] = true
		if one.from.item.kind != portKind && one.to.item.kind != portKind {
			next[one.from.item] = append(next[one.from.item], one.to.item)
		}
	}
	ordered, isRanked := runningOrder(group.children, next), map[*item]bool{}
	for _, child := range ordered {
		child.rank, isRanked[child] = max(child.rank, first), true
		last = max(last, child.rank)
		for _, later := range next[child] {
			if !isRanked[later] {
				later.rank = max(later.rank, child.rank+1)
			}
		}
	}
	for _, child := range ordered {
		if !isFed[child] && len(next[child]) > 0 {
			soonest := slices.MinFunc(next[child], func(a, b *item) int { return cmp.Compare(a.rank, b.rank) })
			child.rank = max(child.rank, soonest.rank-1)
		}
	}
	if len(group.exits.list) > 0 {
		last++
	}
	for _, exit := range group.exits.list {
		exit.rank = last
	}
	return last
}

// runningOrder is topological. A module that is called twice makes a cycle, which the earliest child left then breaks.
func runningOrder(children []*item, next map[*item][]*item) []*item {
	waits := map[*item]int{}
	for _, later := range next {
		for _, child := range later {
			waits[child]++
		}
	}
	left, ordered := slices.Clone(children), make([]*item, 0, len(children))
	for len(left) > 0 {
		place := max(0, slices.IndexFunc(left, func(child *item) bool { return waits[child] == 0 }))
		for _, later := range next[left[place]] {
			waits[later]--
		}
		ordered = append(ordered, left[place])
		left = slices.Delete(left, place, place+1)
	}
	return ordered
}

// spread orders each rank and gives its members their x, by pulling each towards what it is wired to.
func (l *layering) spread() {
	for _, rank := range l.ranks {
		pack(rank)
	}
	for range sweeps {
		for _, rank := range l.ranks {
			pull(rank, l.above)
		}
		for _, rank := range slices.Backward(l.ranks) {
			pull(rank, l.below)
		}
	}
	for _, rank := range l.ranks {
		pull(rank, l.above)
	}
}

func pull(rank []*item, hops map[*item][]hop) {
	for _, member := range rank {
		if len(hops[member]) > 0 {
			member.x = wantedBy(hops[member])
		}
	}
	slices.SortStableFunc(rank, func(a, b *item) int { return cmp.Compare(a.x+a.middle(), b.x+b.middle()) })
	pack(rank)
}

// wantedBy is the x at which hops would be straight, on average. Lanes give way, so that the main flow stays in line.
func wantedBy(hops []hop) float64 {
	var sum, weights float64
	for _, one := range hops {
		weight := 1.0
		if one.other.item.kind == laneKind {
			weight = 1e-3
		}
		sum += weight * (one.other.item.x + one.other.offset() - one.own.offset())
		weights += weight
	}
	return sum / weights
}

// pack moves the members of a rank as little as keeps them apart, in the weighted least-squares sense.
func pack(rank []*item) {
	// A run is members that touch. Its sum is of the weighted places at which each would have the rank begin.
	type run struct {
		end          int
		sum, weights float64
	}
	var runs []run
	starts := make([]float64, len(rank))
	for i, member := range rank {
		if i > 0 {
			starts[i] = starts[i-1] + rank[i-1].width + gapBetween(rank[i-1], member)
		}
		weight := 1.0
		if member.kind == laneKind {
			weight = 1e-3
		}
		next := run{i + 1, weight * (member.x - starts[i]), weight}
		for len(runs) > 0 {
			before := runs[len(runs)-1]
			if before.sum/before.weights <= next.sum/next.weights {
				break
			}
			next.sum, next.weights, runs = next.sum+before.sum, next.weights+before.weights, runs[:len(runs)-1]
		}
		runs = append(runs, next)
	}
	first := 0
	for _, one := range runs {
		for ; first < one.end; first++ {
			rank[first].x = one.sum/one.weights + starts[first]
		}
	}
}
