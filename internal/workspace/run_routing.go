package workspace

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"tensormorph/internal/analysis/units"
	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/lineup"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
	"tensormorph/internal/trace/routing"
)

// The spans of steps that routing is counted over.
const (
	SpanStep = "step"
	SpanRun  = "run"
)

const listedVisitors = 40

// router is a module of the open step that chooses experts.
type router struct {
	module string
	// block is the module's address, and gate that of its router if the graph has one.
	block, gate string
	// layer is the address and the label of the layer that it is in, or else of the block.
	layer api.NodeLink
}

func (m *Model) routers() []router {
	var found []router
	for _, node := range m.Run().InOrder() {
		if node.Capture.Kind != string(tmrun.Choices) || node.Capture.Call > 0 {
			continue
		}
		block := m.moduleAddress(node)
		each := router{module: node.Capture.Module, block: block, gate: node.Address, layer: api.NodeLink{Address: block, Label: lineup.Dotted(block)}}
		if gate, exists := m.Graph.Find(block + "/router"); exists {
			each.gate = gate.Address
		}
		if layer := node.Enclosing(model.KindLayer); layer != nil {
			each.layer = api.NodeLink{Address: layer.Address, Label: strings.ReplaceAll(lineup.Dotted(layer.Address), ".", " ")}
		}
		each.layer.Label = cmp.Or(each.layer.Label, "the model")
		found = append(found, each)
	}
	return found
}

func (m *Model) stepsOf(span string) ([]int64, error) {
	if err := m.needRun(); err != nil {
		return nil, err
	}
	run := m.Run()
	switch span {
	case SpanStep:
		return []int64{run.Step.Number}, nil
	case SpanRun:
		steps := run.Probe.Steps()
		place, _ := slices.BinarySearch(steps, run.Step.Number)
		return append(slices.Clone(steps[:place]), run.Step.Number), nil
	}
	return nil, fault.New(span, "no such span of steps").WithCure("use step or run")
}

// Routing counts the tokens that each expert was sent, for the routers of the open step.
func (m *Model) Routing(ctx context.Context, request api.RoutingRequest) (api.Routing, error) {
	steps, err := m.stepsOf(request.Span)
	if err != nil {
		return api.Routing{}, err
	}
	report, routers := api.Routing{Steps: len(steps), Layers: []api.RoutedLayer{}}, m.routers()
	if len(routers) == 0 {
		return report, nil
	}
	ctx, end := m.analysing(ctx, m.Graph.Root)
	defer end()
	loads, err := routing.Loads(ctx, m.workspace.analyses, m.Run().Probe.Step, steps)
	if err != nil {
		return api.Routing{}, err
	}
	ran := units.Mixtures(m.Run().Parameters())
	for _, each := range routers {
		report.Layers = append(report.Layers, m.routedLayer(each, cmp.Or(loads[each.module], &routing.Load{}), ran))
	}
	return report, nil
}

func expertsIn(mixtures []*units.Mixture, layer string) []units.Member {
	for _, mixture := range mixtures {
		if mixture.Node.Address == layer {
			return mixture.Experts
		}
	}
	return nil
}

// routedLayer counts the experts by the parameters that ran, since the choices do not show one that was never used.
func (m *Model) routedLayer(of router, load *routing.Load, ran []*units.Mixture) api.RoutedLayer {
	count := int64(len(expertsIn(ran, of.layer.Address)))
	if count == 0 {
		count = min(m.Run().Parameters().Architecture.Experts, routing.MostExperts)
	}
	layer := api.RoutedLayer{Address: of.layer.Address, Label: of.layer.Label, Gate: of.gate, Tokens: load.Tokens}
	layer.Experts = make([]api.ExpertLoad, max(count, int64(len(load.Experts))))
	for number := range layer.Experts {
		layer.Experts[number].Number = int64(number)
	}
	for number, share := range load.Experts {
		layer.Experts[number].Tokens, layer.Experts[number].Weight = share.Tokens, finiteOrZero(share.Weight)
		layer.Even += float64(share.Tokens)
	}
	layer.Even /= float64(max(len(layer.Experts), 1))
	for _, member := range expertsIn(m.mixtures(), of.layer.Address) {
		if member.Number < int64(len(layer.Experts)) {
			layer.Experts[member.Number].Address, layer.Experts[member.Number].Stacked = member.Address, member.IsStacked
		}
	}
	return layer
}

func finiteOrZero(value float64) float64 {
	if !stats.IsFinite(value) {
		return 0
	}
	return value
}

func ifFinite(value float64) *float64 {
	if !stats.IsFinite(value) {
		return nil
	}
	return &value
}

// RouteOf follows one token through the routers.
func (m *Model) RouteOf(ctx context.Context, place api.TokenPlace) (api.TokenRoute, error) {
	route := api.TokenRoute{Hops: []api.RouteHop{}}
	steps, err := m.stepsOf(SpanRun)
	if err != nil {
		return route, err
	}
	number, found, err := routing.StepOfToken(ctx, m.Run().Probe, steps, place.Token)
	if !found {
		return route, err
	}
	step, err := m.Run().Probe.Step(ctx, number)
	if err != nil {
		return route, err
	}
	all, err := routing.DecisionsOf(ctx, step, nil)
	route.Step = number
	for _, each := range m.routers() {
		first := slices.IndexFunc(all, func(d routing.Decisions) bool { return d.Module == each.module })
		if first < 0 {
			continue
		}
		if row, found := all[first].RowOf(place.Batch, place.Token); found {
			hop := api.RouteHop{Gate: each.gate, Experts: []api.ChosenExpert{}}
			for _, choice := range heaviestFirst(all[first].Of(row)) {
				hop.Experts = append(hop.Experts, api.ChosenExpert{Number: int64(choice.Expert), Weight: ifFinite(choice.Weight)})
			}
			route.Hops = append(route.Hops, hop)
		}
	}
	return route, err
}

func heaviestFirst(choices []routing.Choice) []routing.Choice {
	slices.SortStableFunc(choices, func(a, b routing.Choice) int { return cmp.Compare(b.Weight, a.Weight) })
	return choices
}

// ExpertUse tells of the expert that a node lies in. It has no label if that one's router was not traced.
func (m *Model) ExpertUse(ctx context.Context, node *model.Node, request api.RoutingRequest) (api.ExpertUse, error) {
	use := api.ExpertUse{Tokens: []api.TokenUse{}}
	loads, err := m.Routing(ctx, request)
	if err != nil {
		return use, err
	}
	routers, number := m.routers(), lineup.SeatOf(node).Expert
	place := slices.IndexFunc(routers, func(r router) bool { return strings.HasPrefix(node.Address, r.block+"/") })
	if place < 0 || number < 0 || number >= int64(len(loads.Layers[place].Experts)) {
		return use, nil
	}
	layer := loads.Layers[place]
	use.Label, use.Load = fmt.Sprintf("Expert %d of %s", number, layer.Label), layer.Experts[number]
	use.Routed, use.Even, use.Steps = layer.Tokens, layer.Even, loads.Steps

	ctx, end := m.analysing(ctx, node)
	defer end()
	steps, _ := m.stepsOf(request.Span)
	visitors, err := routing.Visitors(ctx, m.workspace.analyses, m.Run().Probe.Step, steps, routers[place].module, int(number))
	use.Kinds = len(visitors)
	for _, visitor := range visitors[:min(len(visitors), listedVisitors)] {
		weight := finiteOrZero(visitor.Weight / float64(visitor.Tokens))
		use.Tokens = append(use.Tokens, api.TokenUse{Text: visitor.Text, Count: visitor.Tokens, Of: visitor.Routed, Weight: weight})
	}
	return use, err
}
