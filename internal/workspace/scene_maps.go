package workspace

import (
	"context"
	"maps"
	"slices"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/space"
	"tensormorph/internal/space/gauge"
	"tensormorph/internal/space/stack"
	"tensormorph/internal/space/treemap"
	"tensormorph/internal/tql"
)

func (m *Model) gaugeSource() gauge.Source {
	figures := func(ctx context.Context, text string, nodes []*model.Node) (gauge.Figures, error) {
		figure, err := m.profileFigure(text)
		if err != nil {
			return gauge.Figures{}, err
		}
		known := m.standingOf(ctx, figure, nodes)
		return gauge.Figures{Metric: figure.Metric, Values: known.Values, Lacking: known.Lacking}, ctx.Err()
	}
	return gauge.Source{Figures: figures, Health: m.known.healthOf, Companion: m.companionOf}
}

// companionOf keeps a relative change from being shown without its participation, and a what-if error without its p₀.
func (m *Model) companionOf(of metric.Metric, node *model.Node) (metric.Metric, metric.Value) {
	if of.ID == "relf" {
		companion, _ := metric.Find(of.Companion)
		return companion, companion.Of(m.Subject(node))
	}
	if !strings.HasPrefix(of.Companion, "whatif.p0") || node.Values == nil {
		return metric.Metric{}, metric.Value{}
	}
	zeros, err := tql.BindFormula(m.Source(), of.Companion)
	if err != nil {
		return metric.Metric{}, metric.Value{}
	}
	return metric.Metric{ID: "p₀", Unit: zeros.Unit}, zeros.Known(m.lifetime, []*model.Node{node}).Values[node]
}

func (m *Model) stackLayout(ctx context.Context, options space.Options) (space.Layout, error) {
	return stack.New(ctx, m.Graph, m.gaugeSource(), options)
}

func (m *Model) treemapLayout(ctx context.Context, options space.Options) (space.Layout, error) {
	return treemap.New(ctx, m.Graph, m.gaugeSource(), options)
}

// StackSummary is the legend and the standouts of a Layer Stack. Unless asked to compute, it reads no values.
func (m *Model) StackSummary(ctx context.Context, request api.MapRequest) (api.StackSummary, error) {
	filter, err := m.Filter(ctx, request.Filter)
	if err != nil {
		return api.StackSummary{}, err
	}
	layout, lacking, err := m.gaugedLayout(ctx, "stack", request)
	if err != nil {
		return api.StackSummary{}, err
	}
	summary := layout.(*stack.Layout).Summary(filter.holds)
	summary.Lacking = lacking
	return summary, nil
}

// MapSummary is the legends and the shares of a Parameter Map. Unless asked to compute, it reads no values.
func (m *Model) MapSummary(ctx context.Context, request api.MapRequest) (api.MapSummary, error) {
	layout, lacking, err := m.gaugedLayout(ctx, "treemap", request)
	if err != nil {
		return api.MapSummary{}, err
	}
	summary := layout.(*treemap.Layout).Summary()
	summary.Lacking = lacking
	return summary, nil
}

// gauged is a layout that figures shade.
type gauged interface {
	Lacking() map[string][]*model.Node
}

// gaugedLayout is the layout that the scene's solids come from, with what is missing from it.
func (m *Model) gaugedLayout(ctx context.Context, scene string, request api.MapRequest) (space.Layout, api.Lacking, error) {
	layout, err := m.layout(ctx, scene, request.Options)
	if err != nil {
		return nil, api.Lacking{}, err
	}
	byFigure := layout.(gauged).Lacking()
	if !request.Compute {
		lacking, err := m.countLacking(ctx, byFigure)
		return layout, lacking, err
	}
	for _, text := range slices.Sorted(maps.Keys(byFigure)) {
		figure, err := m.profileFigure(text)
		if err == nil {
			err = m.computeFigure(ctx, figure, localOnes(byFigure[text]))
		}
		if err != nil {
			return nil, api.Lacking{}, err
		}
	}
	request.Compute = false
	return m.gaugedLayout(ctx, scene, request)
}

// countLacking takes a tensor that lacks two figures once. Their costs may be of the same work, so the greater is stated.
func (m *Model) countLacking(ctx context.Context, byFigure map[string][]*model.Node) (api.Lacking, error) {
	var lacking api.Lacking
	var cost tql.Cost
	counted := map[*model.Node]bool{}
	for text, nodes := range byFigure {
		figure, err := m.profileFigure(text)
		if err != nil {
			return lacking, err
		}
		local := localOnes(nodes)
		if figure.Cost.IsBeyondIndex() && len(local) > 0 {
			if own := m.standingOf(ctx, figure, local).Cost; own.Work >= cost.Work {
				cost, lacking.Cost = own, pendingOf(own).Cost
			}
		}
		for _, node := range nodes {
			switch {
			case counted[node]:
			case isRemote(node):
				lacking.Remote++
			default:
				lacking.Pending++
			}
			counted[node] = true
		}
	}
	return lacking, nil
}
