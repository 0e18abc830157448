package workspace

import (
	"context"
	"maps"
	"slices"

	"tensormorph/internal/analysis/units"
	"tensormorph/internal/api"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/space/gauge"
	"tensormorph/internal/tql"
)

// Roster lists a layer's experts with their figures. Unless asked to compute, it reads no values.
func (m *Model) Roster(ctx context.Context, layer *model.Node, request api.RosterRequest) (api.Roster, error) {
	mixture, err := m.mixtureAt(layer)
	if err != nil {
		return api.Roster{}, err
	}
	colors, err := m.gaugeExperts(ctx, mixture, request.Color, request.Compute)
	if err != nil {
		return api.Roster{}, err
	}
	sizes, err := m.gaugeExperts(ctx, mixture, request.Size, request.Compute)
	if err != nil {
		return api.Roster{}, err
	}
	roster := api.Roster{Layer: layer.Address, Color: colors.legend, Size: sizes.legend}
	for _, member := range mixture.Experts {
		expert := api.Expert{
			Number: member.Number, Address: member.Address, Stacked: member.IsStacked,
			Color: colors.figures[member.Number], Size: sizes.figures[member.Number],
		}
		for _, node := range member.Values {
			gauge.AddHealth(&expert.Health, m.known.healthOf(node))
		}
		roster.Experts = append(roster.Experts, expert)
	}
	lacking := map[string][]*model.Node{request.Color: colors.lacking, request.Size: sizes.lacking}
	delete(lacking, "")
	roster.Lacking, err = m.countLacking(ctx, lacking)
	return roster, err
}

// gaugedExperts is one figure of a layer's experts, by their numbers.
type gaugedExperts struct {
	figures map[int64]*api.Figure
	legend  *api.Gauge
	lacking []*model.Node
}

func (m *Model) gaugeExperts(ctx context.Context, mixture *units.Mixture, text string, computes bool) (gaugedExperts, error) {
	if text == "" {
		return gaugedExperts{}, nil
	}
	figure, err := m.profileFigure(text)
	if err != nil {
		return gaugedExperts{}, err
	}
	var nodes []*model.Node
	for _, member := range mixture.Experts {
		nodes = append(nodes, member.Values...)
	}
	standing := m.standingOf(ctx, figure, nodes)
	if computes {
		if err := m.computeFigure(ctx, figure, localOnes(standing.Lacking)); err != nil {
			return gaugedExperts{}, err
		}
		standing = m.standingOf(ctx, figure, nodes)
	}
	values, isMean := m.figuresOfExperts(figure, mixture.Experts, standing)
	scale := gauge.ScaleOf(figure.Metric, slices.Collect(maps.Values(values)))
	gauged := gaugedExperts{figures: map[int64]*api.Figure{}, legend: new(scale.Legend()), lacking: standing.Lacking}
	if isMean {
		gauged.legend.Meaning += ", mean of its tensors"
	}
	for number, value := range values {
		written := metric.Value{Defined: true, Number: value}.Text(figure.Unit)
		gauged.figures[number] = &api.Figure{ID: figure.ID, Text: written, Value: new(scale.Shade(value))}
	}
	return gauged, ctx.Err()
}

// figuresOfExperts merges an expert's tensors as a group's are. Of a figure that no group has, it takes their mean.
func (m *Model) figuresOfExperts(
	figure profileFigure, experts []units.Member, standing tql.Standing,
) (values map[int64]float64, isMean bool) {
	isLacking := map[*model.Node]bool{}
	for _, node := range standing.Lacking {
		isLacking[node] = true
	}
	values = map[int64]float64{}
	for _, expert := range experts {
		if slices.ContainsFunc(expert.Values, func(node *model.Node) bool { return isLacking[node] }) {
			continue
		}
		value := meanOver(expert.Values, standing)
		if group := m.groupOf(expert.Values); figure.formula == nil && figure.Applies(group) {
			value = figure.Of(group)
		} else {
			isMean = true
		}
		if value.Defined {
			values[expert.Number] = value.Number
		}
	}
	return values, isMean
}

func meanOver(nodes []*model.Node, standing tql.Standing) metric.Value {
	var sum, count float64
	for _, node := range nodes {
		if value := standing.Values[node]; value.Defined {
			sum += value.Number
			count++
		}
	}
	return metric.Value{Defined: count > 0, Number: sum / max(count, 1)}
}

func (m *Model) groupOf(members []*model.Node) *metric.Subject {
	subject := m.groupHeader(members)
	m.mergeInto(subject, members)
	return subject
}
