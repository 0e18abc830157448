// Package stack lays out the Layer Stack: a bar for each tensor, with its layer along x and its role along z.
package stack

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/space"
	"tensormorph/internal/space/gauge"
)

const listedStandouts = 12

// Layout is a Layer Stack by the figures that were known when it was made.
type Layout struct {
	lineup
	source     gauge.Source
	metric     metric.Metric
	lacking    []*model.Node
	isRelative bool

	comparison comparison
	legend     api.Gauge
	ranking    []*member
	byNode     *model.ByNode[*member]

	fullHeight float64
	bars, top  []*bar
	links      []api.Link
	signs      []api.Sign
}

// New takes the options "metric", an id or a formula; "against", which is median or nothing; and "tensors": all, matrices or vectors.
func New(ctx context.Context, graph *model.Graph, source gauge.Source, options space.Options) (*Layout, error) {
	against := cmp.Or(options["against"], "median")
	if against != "median" && against != "nothing" {
		return nil, fault.New(against, "figures cannot be set against that").WithCure("use median or nothing")
	}
	wanted, err := Wanted(options["tensors"])
	if err != nil {
		return nil, err
	}
	s := &Layout{lineup: lineupOf(graph.Root, wanted), source: source, isRelative: against == "median"}
	s.byNode = model.NewByNode[*member](graph)
	nodes := make([]*model.Node, len(s.members))
	for i, m := range s.members {
		nodes[i], *s.byNode.At(m.node) = m.node, m
	}
	figures, err := source.Figures(ctx, cmp.Or(options["metric"], "rms"), nodes)
	if err != nil {
		return nil, err
	}
	s.metric, s.lacking = figures.Metric, figures.Lacking
	for _, m := range s.members {
		m.figure = figures.Values[m.node]
	}
	s.measure()
	s.arrange()
	return s, nil
}

// Wanted tells the tensors of a kind: matrices, vectors, or all, which is the default.
func Wanted(kind string) (func(*model.Node) bool, error) {
	kind = cmp.Or(kind, "all")
	if !slices.Contains([]string{"all", "matrices", "vectors"}, kind) {
		return nil, fault.New(kind, "no such kind of tensor").WithCure("use matrices, vectors or all")
	}
	return func(node *model.Node) bool {
		return kind == "all" || (len(node.Tensor.Shape()) < 2) == (kind == "vectors")
	}, nil
}

// measure gives the members their colours and heights.
func (s *Layout) measure() {
	s.comparison = compare(s.lineup)
	s.ranking = ranked(s.members)
	known := withFigures(s.members)
	if s.isRelative {
		s.legend = s.comparison.legend(s.metric)
		for _, m := range known {
			m.shade, m.rise = s.comparison.shade(m.away), s.comparison.rise(m.away)
		}
		return
	}
	scale := gauge.ScaleOf(s.metric, figuresOf(known))
	s.legend = scale.Legend()
	for _, m := range known {
		m.shade, m.rise = scale.Shade(m.figure.Number), scale.Rise(m.figure.Number)
	}
}

func (s *Layout) Open(id string) (api.Contents, bool) {
	if id == space.Top {
		return api.Contents{Solids: s.solidsOf(s.top), Links: s.links, Signs: s.signs}, true
	}
	number, err := strconv.Atoi(id)
	if err != nil || number < 0 || number >= len(s.bars) {
		return api.Contents{}, false
	}
	return api.Contents{Solids: s.solidsOf(s.bars[number].inside)}, true
}

// Locate shows a plane by its tensor, and a group or a fused tensor by the first bar at the top that lies in it.
func (s *Layout) Locate(node *model.Node) []api.Solid {
	for node.Kind == model.KindPlane {
		node = node.Parent
	}
	var first *member
	node.Walk(func(under *model.Node) bool {
		if first == nil {
			first = s.byNode.Get(under)
		}
		return first == nil
	})
	if first == nil || node.Parent == nil {
		return nil
	}
	var path []*bar
	for b := first.bar; b != nil; b = b.parent {
		path = append(path, b)
	}
	slices.Reverse(path)
	if first.node != node && node.Kind != model.KindExpert {
		path = path[:1]
	}
	return s.solidsOf(path)
}

// Lacking lists the nodes whose figures are not known, by the figure's id.
func (s *Layout) Lacking() map[string][]*model.Node {
	return map[string][]*model.Node{s.metric.ID: s.lacking}
}

// Summary has the legend, and the standouts among the nodes that pass.
func (s *Layout) Summary(passes func(*model.Node) bool) api.StackSummary {
	summary := api.StackSummary{Gauge: s.legend, Tensors: len(s.members), LeftOut: s.leftOut, Standouts: []api.Standout{}}
	for _, m := range s.ranking {
		if !passes(m.node) {
			continue
		}
		if m.outlier {
			summary.Outliers++
		}
		if len(summary.Standouts) < listedStandouts {
			summary.Standouts = append(summary.Standouts, api.Standout{
				Address: m.node.Address, Place: m.where(), Role: m.row.name,
				Figure:  m.figure.Text(s.metric.Unit) + s.source.Beside(s.metric, m.node),
				Median:  gauge.Brief(m.peers.Median, s.metric.Unit),
				Against: s.comparison.text(m.away), Shade: m.shade, Outlier: m.outlier,
			})
		}
	}
	return summary
}
