package lineup

import (
	"cmp"
	"maps"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
)

// Profile draws a line for each role through the members' values, and marks where the selected node lies. Its points
// have no Text yet.
func (l *Lineup) Profile(selected *model.Node, values map[*model.Node]metric.Value, isFaulty func(*model.Node) bool) api.Profile {
	places, indices := l.places()
	profile := api.Profile{
		Over: l.over, Tensors: l.tensors, HasExperts: l.hasExperts, Places: places, Lines: []api.ProfileLine{}, Selected: -1,
	}
	if l.within.Parent != nil {
		profile.Within = l.within.Path
	}
	if index, found := indices[l.placeOf(SeatOf(selected))]; found {
		profile.Selected = index
	}
	roles := l.roles()
	placeOf := func(at Seat) int { return indices[l.placeOf(at)] }
	profile.Faults = faultsAmong(slices.Concat(roles...), isFaulty, placeOf)
	isOwn := func(member Member) bool { return l.own.Get(member.Node) }
	ownsAll := !slices.ContainsFunc(roles, func(role []Member) bool { return !slices.ContainsFunc(role, isOwn) })
	for _, role := range roles {
		line := api.ProfileLine{Label: role[0].Seat.Role, Lit: !ownsAll && slices.ContainsFunc(role, isOwn)}
		points := pointsOf(role, values, placeOf)
		markOutliers(points, places)
		if line.Points, line.Others = condense(points, selected.Address); len(points) > 0 {
			profile.Lines = append(profile.Lines, line)
		}
	}
	return profile
}

// faultsAmong takes captures in the order of their execution, since the later ones only inherit a NaN.
func faultsAmong(members []Member, isFaulty func(*model.Node) bool, placeOf func(Seat) int) []api.ProfileFault {
	firsts := map[int]*model.Node{}
	for _, member := range members {
		if !isFaulty(member.Node) {
			continue
		}
		place := placeOf(member.Seat)
		first := firsts[place]
		if first == nil || (first.Capture != nil && member.Capture != nil && member.Capture.Order < first.Capture.Order) {
			firsts[place] = member.Node
		}
	}
	faults := []api.ProfileFault{}
	for _, place := range slices.Sorted(maps.Keys(firsts)) {
		faults = append(faults, api.ProfileFault{Place: place, Address: firsts[place].Address, Path: firsts[place].Path})
	}
	return faults
}

func pointsOf(role []Member, values map[*model.Node]metric.Value, placeOf func(Seat) int) []api.ProfilePoint {
	points := make([]api.ProfilePoint, 0, len(role))
	for _, member := range role {
		if value := values[member.Node]; value.Defined {
			points = append(points, api.ProfilePoint{
				Place: placeOf(member.Seat), Value: value.Number, Address: member.Address, Path: member.Path,
			})
		}
	}
	return points
}

func markOutliers(points []api.ProfilePoint, places []api.ProfilePlace) {
	stacks := map[string][]*api.ProfilePoint{}
	for i, point := range points {
		stack := places[point.Place].Stack
		stacks[stack] = append(stacks[stack], &points[i])
	}
	for _, peers := range stacks {
		values := make([]float64, len(peers))
		for i, point := range peers {
			values[i] = point.Value
		}
		usual := stats.PeersOf(values)
		for _, point := range peers {
			point.Distance, point.Outlier = usual.Outlier(point.Value)
		}
	}
}

// condense keeps the median of each place for the line, and beside it the extremes and the selected tensor.
func condense(points []api.ProfilePoint, selected string) (line, others []api.ProfilePoint) {
	line, others = []api.ProfilePoint{}, []api.ProfilePoint{}
	byPlace := map[int][]api.ProfilePoint{}
	for _, point := range points {
		byPlace[point.Place] = append(byPlace[point.Place], point)
	}
	for _, place := range slices.Sorted(maps.Keys(byPlace)) {
		shared := byPlace[place]
		slices.SortStableFunc(shared, func(a, b api.ProfilePoint) int { return cmp.Compare(a.Value, b.Value) })
		for rank, point := range shared {
			point.Among = len(shared)
			if rank == (len(shared)-1)/2 {
				line = append(line, point)
			} else if rank == 0 || rank == len(shared)-1 || point.Address == selected {
				others = append(others, point)
			}
		}
	}
	return line, others
}
