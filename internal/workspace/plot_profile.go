package workspace

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

const (
	// An outlier lies this many robust deviations from the median, and this share of the median too, so that a flat
	// line has none. Among fewer tensors than fewestToJudge there is no telling.
	outlierDeviations = 4
	outlierShare      = 0.25
	fewestToJudge     = 5
	// deviationPerMAD turns the median absolute deviation of normal values into their σ.
	deviationPerMAD = 1.4826
)

func (m *Model) planProfile(
	ctx context.Context, node *model.Node, request api.ProfileRequest,
) (metric.Metric, lineup, error) {
	declared, found := metric.Find(cmp.Or(request.Metric, "rms"))
	switch {
	case !found:
		return declared, lineup{}, fault.New(request.Metric, "no such figure").WithCure("use one such as rms or kurtosis")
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

// ProfileNodes lists the tensors and parts that a profile is of, so that a caller can fetch them first.
func (m *Model) ProfileNodes(ctx context.Context, node *model.Node, request api.ProfileRequest) ([]*model.Node, error) {
	_, l, err := m.planProfile(ctx, node, request)
	nodes := make([]*model.Node, len(l.members))
	for i, member := range l.members {
		nodes[i] = member.Node
	}
	return nodes, err
}

// Profile draws a metric over the layers or experts around a node. Unless asked to compute, it reads no values.
func (m *Model) Profile(ctx context.Context, node *model.Node, request api.ProfileRequest) (api.Profile, error) {
	declared, l, err := m.planProfile(ctx, node, request)
	if err != nil {
		return api.Profile{}, err
	}
	if request.Compute {
		pending, _ := m.lackingFigure(l.members, declared)
		if err := m.computeFigure(ctx, pending, declared); err != nil {
			return api.Profile{}, err
		}
	}
	pending, remote := m.lackingFigure(l.members, declared)
	places, indices := l.places()
	profile := api.Profile{
		Metric: declared.ID, Over: l.over, Tensors: l.tensors, HasExperts: l.hasExperts,
		Places: places, Lines: []api.ProfileLine{}, Selected: -1, Pending: len(pending), Remote: remote,
	}
	if l.within != m.Graph.Root {
		profile.Within = l.within.Path
	}
	if index, found := indices[l.placeOf(seatOf(node))]; found {
		profile.Selected = index
	}
	for _, member := range pending {
		profile.PendingValues += member.Tensor.Shape().Count()
	}
	roles := l.roles()
	isOwn := func(member seated) bool { return l.own[member.Node] }
	ownsAll := !slices.ContainsFunc(roles, func(role []seated) bool { return !slices.ContainsFunc(role, isOwn) })
	for _, role := range roles {
		line := api.ProfileLine{Label: role[0].role, Lit: !ownsAll && slices.ContainsFunc(role, isOwn)}
		points := m.pointsOf(role, declared, func(at seat) int { return indices[l.placeOf(at)] })
		markOutliers(points, places)
		if line.Points, line.Others = condense(points, node.Address); len(points) > 0 {
			profile.Lines = append(profile.Lines, line)
		}
	}
	return profile, nil
}

// lackingFigure finds the members whose figure is not known yet, and counts those of them that are remote.
func (m *Model) lackingFigure(members []seated, declared metric.Metric) (local []*model.Node, remote int) {
	for _, member := range members {
		switch {
		case declared.Cost == metric.Header || tensor.WhyUnreadable(member.Tensor) != nil:
		case m.recall(member.Node) != nil:
		case isRemote(member.Node):
			remote++
		default:
			local = append(local, member.Node)
		}
	}
	return local, remote
}

func (m *Model) computeFigure(ctx context.Context, nodes []*model.Node, _ metric.Metric) error {
	return m.indexLocal(ctx, m.Unindexed(nodes))
}

func (m *Model) pointsOf(role []seated, declared metric.Metric, placeOf func(seat) int) []api.ProfilePoint {
	var points []api.ProfilePoint
	for _, member := range role {
		if value := declared.Of(m.Subject(member.Node)); value.Defined {
			points = append(points, api.ProfilePoint{
				Place: placeOf(member.seat), Value: value.Number, Text: value.Text(declared.Unit),
				Address: member.Address, Path: member.Path,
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
		if len(peers) < fewestToJudge {
			continue
		}
		values := make([]float64, len(peers))
		for i, point := range peers {
			values[i] = point.Value
		}
		median := stats.Quantile(values, 0.5)
		for i := range values {
			values[i] = math.Abs(values[i] - median)
		}
		reach := max(outlierDeviations*deviationPerMAD*stats.Quantile(values, 0.5), outlierShare*math.Abs(median))
		for _, point := range peers {
			if away := math.Abs(point.Value - median); away > reach {
				point.Outlier, point.Distance = true, min(away/reach, math.MaxFloat64)
			}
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
