package stack

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"tensormorph/internal/api"
	"tensormorph/internal/grid"
	"tensormorph/internal/metric"
	"tensormorph/internal/stats"
)

const (
	// The median of fewer tensors says nothing, so such stacks share their peers.
	fewestPeers = 3
	// The colours reach as far as this share of the bars lies, so that one outlier does not pale the rest.
	coveredShare = 0.98
	// Heights go on to this multiple of that reach, so that the outlier still towers.
	headroom = 2
)

// The ends that a scale may have.
var (
	ratioEnds     = []float64{1.25, 1.5, 2, 3, 4, 8, 16}
	deviationEnds = []float64{4, 6, 10, 20}
)

// comparison sets figures against the medians of their roles. How far away one lies is the logarithm of their ratio,
// unless a role has figures of both signs: then it is their difference, in robust deviations.
type comparison struct {
	byDifference bool
	// reach is how far away the ends of the scale lie.
	reach   float64
	isEmpty bool
}

// compare gives every member with a figure its peers, and its distance from them.
func compare(l lineup) comparison {
	var c comparison
	var known []*member
	for _, group := range peerGroups(l) {
		figures := figuresOf(group)
		peers := stats.PeersOf(figures)
		c.byDifference = c.byDifference || (slices.Min(figures) < 0 && slices.Max(figures) > 0)
		for _, m := range group {
			m.peers = &peers
			_, m.outlier = peers.Outlier(m.figure.Number)
		}
		known = append(known, group...)
	}
	// The experts of a layer count once, by the furthest, since that is what their closed bar shows.
	furthest := map[grid.Place]float64{}
	for _, m := range known {
		m.away = c.away(m.figure.Number, m.peers)
		shared := m.place
		shared.Expert = grid.Coordinate{}
		furthest[shared] = max(furthest[shared], min(math.Abs(m.away), math.MaxFloat64))
	}
	c.reach = c.endBeyond(stats.Quantile(slices.Collect(maps.Values(furthest)), coveredShare))
	c.isEmpty = len(known) == 0
	return c
}

// peerGroups has the members with a figure, by role and stack. No group is empty.
func peerGroups(l lineup) [][]*member {
	var groups [][]*member
	for _, r := range l.rows {
		var few []*member
		for _, t := range l.towers {
			group := r.members[t.place.Stack.Word]
			if len(group) < fewestPeers {
				few = append(few, group...)
			} else {
				groups = append(groups, withFigures(group))
			}
		}
		groups = append(groups, withFigures(few))
	}
	return slices.DeleteFunc(groups, func(group []*member) bool { return len(group) == 0 })
}

func withFigures(members []*member) []*member {
	return slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return !m.figure.Defined })
}

func figuresOf(members []*member) []float64 {
	figures := make([]float64, len(members))
	for i, m := range members {
		figures[i] = m.figure.Number
	}
	return figures
}

// away is infinite for what differs from a median of zero, or from peers that are all alike.
func (c comparison) away(figure float64, peers *stats.Peers) float64 {
	switch {
	case figure/2 == peers.Median/2:
		return 0
	case c.byDifference:
		return (figure/2 - peers.Median/2) / min(peers.Deviation/2, math.MaxFloat64)
	}
	return math.Log(math.Abs(figure)) - math.Log(math.Abs(peers.Median))
}

func (c comparison) endBeyond(distance float64) (reach float64) {
	ends, warp := ratioEnds, math.Log
	if c.byDifference {
		ends, warp = deviationEnds, math.Abs
	}
	for _, end := range ends {
		if reach = warp(end); reach >= distance {
			break
		}
	}
	return reach
}

func (c comparison) shade(away float64) float64 { return 0.5 + 0.5*min(max(away/c.reach, -1), 1) }

func (c comparison) rise(away float64) float64 { return min(math.Abs(away)/(headroom*c.reach), 1) }

// text is such as "×3.1", "÷2" or "+4.2σ".
func (c comparison) text(away float64) string {
	size, below, above, unit := math.Exp(math.Abs(away)), "÷", "×", ""
	if c.byDifference {
		size, below, above, unit = math.Abs(away), "−", "+", "σ"
	}
	sign := above
	if away < 0 {
		sign = below
	}
	switch {
	case math.IsInf(size, 0):
		return sign + "∞"
	case size >= 100 && size < 1e6:
		return sign + strconv.FormatFloat(size, 'f', 0, 64) + unit
	}
	return sign + strconv.FormatFloat(size, 'g', 3, 64) + unit
}

func (c comparison) legend(declared metric.Metric) api.Gauge {
	legend := api.Gauge{Metric: declared.ID, Signed: true, Ticks: []api.GaugeTick{}}
	legend.Meaning = declared.Label + " as a multiple of its role’s median"
	if c.byDifference {
		legend.Meaning = declared.Label + " less its role’s median, in robust deviations"
	}
	if !c.isEmpty {
		legend.Ticks = []api.GaugeTick{{At: 0, Text: c.text(-c.reach)}, {At: 0.5, Text: "median"}, {At: 1, Text: c.text(c.reach)}}
	}
	return legend
}

// ranked lists the members that differ from their medians: outliers first, and then the furthest.
func ranked(members []*member) []*member {
	list := slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return m.away == 0 })
	slices.SortStableFunc(list, func(a, b *member) int {
		return cmp.Or(
			compareBools(b.outlier, a.outlier),
			cmp.Compare(math.Abs(b.away), math.Abs(a.away)),
			cmp.Compare(math.Abs(b.figure.Number), math.Abs(a.figure.Number)),
		)
	})
	return list
}
