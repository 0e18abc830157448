package workspace

import (
	"cmp"
	"context"

	"tensormorph/internal/api"
	"tensormorph/internal/lineup"
	"tensormorph/internal/model"
)

func (m *Model) planProfile(
	ctx context.Context, node *model.Node, request api.ProfileRequest,
) (profileFigure, lineup.Lineup, error) {
	usual := "rms"
	if m.pair != nil {
		usual = "relf"
	}
	declared, err := m.profileFigure(cmp.Or(request.Metric, usual))
	if err := cmp.Or(err, lineup.Check(request)); err != nil {
		return declared, lineup.Lineup{}, err
	}
	filter, err := m.Filter(ctx, request.Filter)
	if err != nil {
		return declared, lineup.Lineup{}, err
	}
	if captures, own := m.capturesBeside(node); len(captures) > 0 {
		return declared, lineup.OfCaptures(m.Graph, captures, own, filter.holds), nil
	}
	return declared, lineup.Around(m.Graph, node, request, filter.holds), nil
}

// Profile draws a metric over the layers or experts around a node. Unless asked to compute, it reads no values.
func (m *Model) Profile(ctx context.Context, node *model.Node, request api.ProfileRequest) (api.Profile, error) {
	declared, l, err := m.planProfile(ctx, node, request)
	if err != nil {
		return api.Profile{}, err
	}
	known := m.standingOf(ctx, declared, l.Nodes())
	if request.Compute {
		if err := m.computeFigure(ctx, declared, localOnes(known.Lacking)); err != nil {
			return api.Profile{}, err
		}
		known = m.standingOf(ctx, declared, l.Nodes())
	}
	pending := localOnes(known.Lacking)
	profile := l.Profile(node, known.Values, func(member *model.Node) bool { return m.known.healthOf(member).NonFinite > 0 })
	profile.Metric, profile.Unit = declared.ID, string(declared.Unit)
	profile.Pending, profile.Remote = len(pending), len(known.Lacking)-len(pending)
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
	for _, line := range profile.Lines {
		word(line.Points)
		word(line.Others)
	}
	return profile, nil
}
