package workspace

import (
	"context"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/analysis/outliers"
	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/whatif"
)

// unaskedOutlierWork takes a second or two, in multiply-adds.
const unaskedOutlierWork = 2e9

// OutlierReport is an outlier study as programs get it.
type OutlierReport struct {
	Origin
	api.Outliers
}

// Skips counts the tensors that are left out, by their reason.
func (o *OutlierStudy) Skips() []api.WhatIfSkip { return o.study.Skips() }

// Report is of a study that has run.
func (o *OutlierStudy) Report() OutlierReport {
	whole := o.total(nil)
	costOf := func(kept keeping) api.OutlierCost {
		var count int64
		for _, trial := range kept {
			count += trial.weights.KeptValues()
		}
		return outlierCost(whole, o.total(kept), count)
	}
	report := api.Outliers{
		Scheme: o.study.Schemes[0].Name, Ratio: o.search.Ratio, Tensors: len(o.trials), Parameters: whole.Values,
		Found: o.found, Channels: []api.OutlierChannel{}, Quantised: costOf(nil), Kept: costOf(o.together),
	}
	for i, channel := range o.channels {
		listed := api.OutlierChannel{
			Name: channel.String(), Kind: channel.Kind, Within: channel.Within, Index: channel.Index, Kept: costOf(o.alone[i]),
		}
		for _, line := range channel.Lines {
			listed.Lines = append(listed.Lines, o.describe(line, o.alone[i][line.Node]))
		}
		report.Channels = append(report.Channels, listed)
	}
	return OutlierReport{o.study.model.Origin(), report}
}

func (o *OutlierStudy) describe(line outliers.Line, kept *keptTrial) api.OutlierLine {
	node, plain := line.Node, o.trials[line.Node].Tallies[0]
	described := api.OutlierLine{
		Name: node.Name, Path: node.Path, Address: node.Address, Side: "column", Length: node.Layout.Rows, Ratio: line.Ratio,
		Quantised: outlierCost(plain, plain, 0), Kept: outlierCost(plain, kept.tally, kept.weights.KeptValues()),
	}
	if line.IsRow {
		described.Side, described.Length = "row", node.Layout.Cols
	}
	if layer := node.Enclosing(model.KindLayer); layer != nil {
		described.Layer = &layer.Number
	}
	return described
}

func outlierCost(plain, kept whatif.Tally, keptWeights int64) api.OutlierCost {
	figures := kept.Summary()
	cost := api.OutlierCost{
		KeptWeights: keptWeights, BitsPerWeight: figures.BitsPerWeight, RelF: figures.RelF, MaxError: figures.MaxError,
	}
	if saved := 1 - kept.ErrorSquares/plain.ErrorSquares; !plain.Overflows() && !math.IsNaN(saved) && !math.IsInf(saved, 0) {
		cost.Saved = &saved
	}
	return cost
}

// Outliers studies the weights at or under a node, unless that takes long and is not confirmed.
func (m *Model) Outliers(
	ctx context.Context, node *model.Node, filter *Filter, search OutlierSearch, confirmed bool,
) (api.OutlierAnswer, error) {
	o, err := m.OutlierStudy(studied(node, filter), search)
	if err != nil {
		return api.OutlierAnswer{}, err
	}
	answer := api.OutlierAnswer{Skipped: o.Skips(), Layers: m.Graph.Architecture.Layers}
	var work float64
	for _, trial := range o.study.unmeasured() {
		work += o.study.Schemes[0].Work(trial.weights)
	}
	if work > unaskedOutlierWork && !confirmed {
		cost := fmt.Sprintf("a few round trips of %s weights", humanize.Comma(weightsIn(o.study.unmeasured())))
		answer.Pending = &api.Pending{Cost: cost, Costly: true}
		return answer, nil
	}
	if err := o.Run(ctx, node); err != nil {
		return api.OutlierAnswer{}, err
	}
	answer.Outliers = new(o.Report().Outliers)
	return answer, nil
}
