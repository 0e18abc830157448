package workspace

import (
	"context"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
)

// RoutingReport is what tmorph analyze routing prints.
type RoutingReport struct {
	Origin
	Steps  int         `json:"steps"`
	Layers []LayerLoad `json:"layers"`
}

// LayerLoad is how one router shared out its tokens.
type LayerLoad struct {
	Address string        `json:"address"`
	Label   string        `json:"-"`
	Tokens  int64         `json:"tokens"`
	Experts []LoadedShare `json:"experts"`
}

// LoadedShare is an expert's tokens, those over the even share, and their mean gate weight.
type LoadedShare struct {
	Number int64    `json:"index"`
	Tokens int64    `json:"tokens"`
	Load   *float64 `json:"load"`
	Gate   *float64 `json:"gate"`
}

// RoutingReport fails for a step in which no router was traced.
func (m *Model) RoutingReport(ctx context.Context, span string) (RoutingReport, error) {
	routed, err := m.Routing(ctx, api.RoutingRequest{Span: span})
	if err != nil {
		return RoutingReport{}, err
	}
	if len(routed.Layers) == 0 {
		return RoutingReport{}, fault.New(m.Label, "this step has no routing").
			WithCure("trace a mixture of experts, with its blocks at any level but off")
	}
	report := RoutingReport{Origin: m.Origin(), Steps: routed.Steps}
	for _, layer := range routed.Layers {
		load := LayerLoad{Address: layer.Address, Label: layer.Label, Tokens: layer.Tokens, Experts: []LoadedShare{}}
		for _, expert := range layer.Experts {
			tokens := float64(expert.Tokens)
			share := LoadedShare{expert.Number, expert.Tokens, ifFinite(tokens / layer.Even), ifFinite(expert.Weight / tokens)}
			load.Experts = append(load.Experts, share)
		}
		report.Layers = append(report.Layers, load)
	}
	return report, nil
}
