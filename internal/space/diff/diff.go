// Package diff lays a comparison out by role and layer: flat as the change map, and in space as the Diff view.
package diff

import (
	"cmp"
	"context"
	"math"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/space"
	"tensormorph/internal/space/gauge"
	"tensormorph/internal/space/stack"
)

// Beyond these, neighbouring layers share a column, and the least changed weights outside layers are left out.
const mostColumns, mostOutside = 128, 256

// linearReach is how many times the median the greatest change may be on a linear scale.
const linearReach = 10

// Source is what is known of a comparison now.
type Source struct {
	gauge.Source
	Graph      *model.Graph
	Comparable func(*model.Node) bool
	Match      func(*model.Node) *api.Match
	// Sides are the nodes with A's and B's values. One is nil if its model lacks the tensor.
	Sides func(*model.Node) (a, b *model.Node)
}

// Layout is a comparison by the figures that were known when it was made.
type Layout struct {
	source Source
	table  stack.Table
	// metric is as it was asked for, and gauged as it is coloured: see distance.
	metric, gauged metric.Metric
	scale          gauge.Scale
	weights        map[*model.Node]*weight
	lacking        []*model.Node
	floor          floor
}

// New takes the options "metric", an id or a formula; "tensors": all, matrices or vectors; and "sides": apart or together.
func New(ctx context.Context, source Source, options space.Options) (*Layout, error) {
	sides := cmp.Or(options["sides"], "apart")
	if sides != "apart" && sides != "together" {
		return nil, fault.New(sides, "the sides cannot be arranged so").WithCure("use apart or together")
	}
	wanted, err := stack.Wanted(options["tensors"])
	if err != nil {
		return nil, err
	}
	l := &Layout{source: source, table: stack.TableOf(source.Graph.Root, wanted, mostColumns)}
	if err := l.measure(ctx, cmp.Or(options["metric"], "relf")); err != nil {
		return nil, err
	}
	l.trimOutside()
	l.arrange(sides == "together")
	return l, nil
}

func (l *Layout) measure(ctx context.Context, figure string) error {
	nodes := slices.Clone(l.table.Outside)
	for _, cell := range l.table.Cells {
		nodes = append(nodes, cell.Nodes...)
	}
	compared := slices.DeleteFunc(slices.Clone(nodes), func(node *model.Node) bool { return !l.source.Comparable(node) })
	figures, err := l.source.Figures(ctx, figure, compared)
	if err != nil {
		return err
	}
	known := slices.DeleteFunc(compared, func(node *model.Node) bool { return l.source.Health(node).Measured == 0 })
	shares, err := l.source.Figures(ctx, "changed", known)
	if err != nil {
		return err
	}
	l.metric, l.gauged, l.lacking = figures.Metric, asDistance(figures.Metric), figures.Lacking
	l.weights = make(map[*model.Node]*weight, len(nodes))
	for _, node := range nodes {
		l.weights[node] = l.weigh(node, figures.Values[node], shares.Values[node])
	}
	for _, node := range l.lacking {
		if w := l.weights[node]; w.state != unchanged {
			w.state = waiting
		}
	}
	l.scale = l.fitScale()
	return nil
}

// fitScale has "no change" at its dark end, or at its middle for a figure with a direction. It turns logarithmic,
// from the least change, only where most weights would lie in the dark: a few quiet biases must not wash out the rest.
func (l *Layout) fitScale() gauge.Scale {
	var sizes []float64
	for _, w := range l.weights {
		if w.state == changed {
			sizes = append(sizes, math.Abs(w.distance))
		}
	}
	if len(sizes) == 0 {
		return gauge.ScaleOf(l.gauged, nil)
	}
	slices.Sort(sizes)
	median, greatest := sizes[len(sizes)/2], sizes[len(sizes)-1]
	if hasDirection(l.metric) {
		return gauge.ScaleOf(l.gauged, []float64{-greatest, greatest})
	}
	if wide := gauge.ScaleOf(l.gauged, sizes); greatest > linearReach*median && wide.IsLogarithmic() {
		return wide
	}
	return gauge.ScaleOf(l.gauged, []float64{0, greatest})
}

func (l *Layout) trimOutside() {
	outside := l.table.Outside
	if len(outside) <= mostOutside {
		return
	}
	slices.SortStableFunc(outside, func(a, b *model.Node) int {
		first, second := l.weights[a], l.weights[b]
		return cmp.Or(cmp.Compare(gravity(second.mark), gravity(first.mark)), byChange(second, first))
	})
	l.table.Outside, l.table.LeftOut = outside[:mostOutside], l.table.LeftOut+len(outside)-mostOutside
}

// Lacking lists the nodes whose figures are not known, by the figure's id.
func (l *Layout) Lacking() map[string][]*model.Node {
	return map[string][]*model.Node{l.metric.ID: l.lacking}
}

func hasDirection(of metric.Metric) bool { return of.ID == "mean_change" || of.ID == "rms_ratio" }

// distance is how far a figure lies from what it is where nothing changed.
func distance(of metric.Metric, figure float64) float64 {
	switch of.ID {
	case "cosine", "unchanged":
		return math.Max(0, 1-figure)
	case "rms_ratio":
		return figure - 1
	}
	return figure
}

func asDistance(of metric.Metric) metric.Metric {
	switch of.ID {
	case "cosine", "unchanged":
		of.Label = "1 − " + of.ID
	case "rms_ratio":
		of.Label += " − 1"
	}
	return of
}
