package workspace

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
)

func (m *Model) planProfile(
	ctx context.Context, node *model.Node, request api.ProfileRequest,
) (profileFigure, lineup, error) {
	usual := "rms"
	if m.pair != nil {
		usual = "relf"
	}
	declared, err := m.profileFigure(cmp.Or(request.Metric, usual))
	switch {
	case err != nil:
		return declared, lineup{}, err
	case !slices.Contains([]string{"", overLayers, overExperts}, request.Over):
		return declared, lineup{}, fault.New(request.Over, "a profile cannot run over that").WithCure("use layers or experts")
	case !slices.Contains([]string{"", onlyMatrices, onlyVectors, everyTensor}, request.Tensors):
		return declared, lineup{}, fault.New(request.Tensors, "no such kind of tensor").WithCure("use matrices, vectors or all")
	}
	filter, err := m.Filter(ctx, request.Filter)
	if err != nil {
		return declared, lineup{}, err
	}
	return declared, m.lineupOf(node, request, filter), nil
}

// Profile draws a metric over the layers or experts around a node. Unless asked to compute, it reads no values.
func (m *Model) Profile(ctx context.Context, node *model.Node, request api.ProfileRequest) (api.Profile, error) {
	declared, l, err := m.planProfile(ctx, node, request)
	if err != nil {
		return api.Profile{}, err
	}
	known := m.standingOf(ctx, declared, l.nodes())
	if request.Compute {
		if err := m.computeFigure(ctx, declared, localOnes(known.Lacking)); err != nil {
			return api.Profile{}, err
		}
		known = m.standingOf(ctx, declared, l.nodes())
	}
	pending := localOnes(known.Lacking)
	places, indices := l.places()
	profile := api.Profile{
		Metric: declared.ID, Unit: string(declared.Unit), Over: l.over, Tensors: l.tensors, HasExperts: l.hasExperts,
		Places: places, Lines: []api.ProfileLine{}, Selected: -1, Pending: len(pending), Remote: len(known.Lacking) - len(pending),
	}
	if l.within != m.Graph.Root {
		profile.Within = l.within.Path
	}
	if index, found := indices[l.placeOf(seatOf(node))]; found {
		profile.Selected = index
	}
	if declared.Cost.IsBeyondIndex() && len(pending) > 0 {
		profile.Cost = pendingOf(m.standingOf(ctx, declared, pending).Cost).Cost
	}
	// Only the few points that are sent are worded.
	word := func(points []api.ProfilePoint) {
		for i := range points {
			node, _ := m.Graph.Find(points[i].Address)
			points[i].Text = known.Values[node].Text(declared.Unit) + m.gaugeSource().Beside(declared.Metric, node)
		}
	}
	roles := l.roles()
	placeOf := func(at seat) int { return indices[l.placeOf(at)] }
	profile.Faults = m.faultsAmong(slices.Concat(roles...), placeOf)
	isOwn := func(member seated) bool { return l.own.Get(member.Node) }
	ownsAll := !slices.ContainsFunc(roles, func(role []seated) bool { return !slices.ContainsFunc(role, isOwn) })
	for _, role := range roles {
		line := api.ProfileLine{Label: role[0].role, Lit: !ownsAll && slices.ContainsFunc(role, isOwn)}
		points := pointsOf(role, known.Values, placeOf)
		markOutliers(points, places)
		if line.Points, line.Others = condense(points, node.Address); len(points) > 0 {
			word(line.Points)
			word(line.Others)
			profile.Lines = append(profile.Lines, line)
		}
	}
	return profile, nil
}

// faultsAmong takes captures in the order of their execution, since the later ones only inherit a NaN.
func (m *Model) faultsAmong(members []seated, placeOf func(seat) int) []api.ProfileFault {
	firsts := map[int]*model.Node{}
	for _, member := range members {
		if m.known.healthOf(member.Node).NonFinite == 0 {
			continue
		}
		place := placeOf(member.seat)
		first := firsts[place]
		if first == nil || (isCaptured(first) && isCaptured(member.Node) && member.Capture.Order < first.Capture.Order) {
			firsts[place] = member.Node
		}
	}
	faults := []api.ProfileFault{}
	for _, place := range slices.Sorted(maps.Keys(firsts)) {
		faults = append(faults, api.ProfileFault{Place: place, Address: firsts[place].Address, Path: firsts[place].Path})
	}
	return faults
}

func pointsOf(role []seated, values map[*model.Node]metric.Value, placeOf func(seat) int) []api.ProfilePoint {
	points := make([]api.ProfilePoint, 0, len(role))
	for _, member := range role {
		if value := values[member.Node]; value.Defined {
			points = append(points, api.ProfilePoint{
				Place: placeOf(member.seat), Value: value.Number, Address: member.Address, Path: member.Path,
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
