package workspace

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/whatif"
)

const (
	// unaskedWeights take about a second to measure.
	unaskedWeights = 1 << 25
	mostRanked     = 200
)

// WhatIfReport is a study as programs get it: a key, once out, stays.
type WhatIfReport struct {
	Origin
	// Calibrated is false: no activations guide any scheme.
	Calibrated bool           `json:"calibrated"`
	Schemes    []SchemeReport `json:"schemes"`
	Tensors    []TrialReport  `json:"tensors"`
}

// SchemeReport is one scheme, over the tensors that it can take.
type SchemeReport struct {
	Scheme     string `json:"scheme"`
	Tensors    int    `json:"tensors"`
	Parameters int64  `json:"parameters"`
	whatif.Summary
}

// TrialReport is one tensor, under each scheme that can take it.
type TrialReport struct {
	TensorInfo
	// Skipped is the reason why no scheme was tried.
	Skipped string                    `json:"skipped,omitempty"`
	Schemes map[string]whatif.Summary `json:"schemes"`
}

// Report is of a study that has run. The skipped tensors come last.
func (s *Study) Report() WhatIfReport {
	report := WhatIfReport{Origin: s.model.Origin(), Tensors: []TrialReport{}}
	for i, scheme := range s.Schemes {
		outcome := s.Outcome(i)
		report.Schemes = append(report.Schemes, SchemeReport{scheme.Name, outcome.Tensors, outcome.Values, outcome.Summary()})
	}
	for _, trial := range slices.Concat(s.Trials, s.Skipped) {
		entry := TrialReport{tensorInfo(trial.Node), trial.Why, map[string]whatif.Summary{}}
		for i, tally := range trial.Tallies {
			if tally.Values > 0 {
				entry.Schemes[s.Schemes[i].Name] = tally.Summary()
			}
		}
		report.Tensors = append(report.Tensors, entry)
	}
	return report
}

// Skips counts the skipped tensors by their reason.
func (s *Study) Skips() []api.WhatIfSkip {
	skips := []api.WhatIfSkip{}
	for _, trial := range s.Skipped {
		place := slices.IndexFunc(skips, func(skip api.WhatIfSkip) bool { return skip.Reason == trial.Why })
		if place < 0 {
			place, skips = len(skips), append(skips, api.WhatIfSkip{Reason: trial.Why})
		}
		skips[place].Tensors++
	}
	return skips
}

// studied lets a filter narrow a group, but not take away the one tensor that is selected.
func studied(node *model.Node, filter *Filter) []*model.Node {
	if node.Values == nil {
		return filter.narrow(node.ValuesUnder())
	}
	return node.ValuesUnder()
}

func (m *Model) standardStudy(node *model.Node, filter *Filter) *Study {
	return m.Study(studied(node, filter), whatif.Schemes())
}

// WhatIfState is the standard table if it is known, and otherwise what it costs. It reads no values.
func (m *Model) WhatIfState(node *model.Node, filter *Filter) api.WhatIf {
	return m.standardStudy(node, filter).table()
}

// WhatIf measures whatever the standard table lacks.
func (m *Model) WhatIf(ctx context.Context, node *model.Node, filter *Filter) (api.WhatIf, error) {
	study := m.standardStudy(node, filter)
	if err := study.Run(ctx, node); err != nil {
		return api.WhatIf{}, err
	}
	return study.table(), nil
}

func (s *Study) table() api.WhatIf {
	table := api.WhatIf{Tensors: len(s.Trials), Weights: s.Weights(), Skipped: s.Skips(), Rows: []api.WhatIfRow{}}
	for _, figure := range whatif.Figures {
		table.Columns = append(table.Columns,
			api.WhatIfColumn{ID: figure.ID, Label: figure.Label, Explanation: figure.Explanation})
	}
	if left := weightsIn(s.unmeasured()); left > 0 {
		cost := fmt.Sprintf("%d round trips of %s weights", len(s.Schemes), humanize.Comma(left))
		table.Pending = &api.Pending{Cost: cost, Costly: left > unaskedWeights}
		return table
	}
	table.NonFinite, table.Requantised = s.NonFinite(), s.Requantised()
	for i, scheme := range s.Schemes {
		outcome := s.Outcome(i)
		row := api.WhatIfRow{
			Scheme: scheme.Name, Family: scheme.Family, Label: scheme.Label, Grain: scheme.Grain, About: scheme.About,
			Figures: whatIfFigures(outcome.Tally), Coverage: outcome.Coverage, Note: outcome.Note,
		}
		if outcome.Worst != nil {
			row.Worst = outcome.Worst.Address
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}

// WhatIfRanking orders the tensors of a standard table that is known by one figure of one scheme.
func (m *Model) WhatIfRanking(node *model.Node, filter *Filter, scheme, figure string) (api.WhatIfRanking, error) {
	study := m.standardStudy(node, filter)
	i := slices.IndexFunc(study.Schemes, func(s whatif.Scheme) bool { return s.Name == scheme })
	column := slices.IndexFunc(whatif.Figures, func(f whatif.Figure) bool { return f.ID == figure })
	if i < 0 || column < 0 {
		return api.WhatIfRanking{}, fault.New("", "the table has no %q of %q", figure, scheme).
			WithCure("choose one of its rows and columns")
	}
	if len(study.unmeasured()) > 0 {
		return api.WhatIfRanking{}, fault.New(node.Path, "some tensors are not measured yet").WithCure("run the table first")
	}
	ranked := study.Ranking(i, whatif.Figures[column].Of)
	ranking := api.WhatIfRanking{Rows: []api.WhatIfRank{}, Total: len(ranked)}
	for _, trial := range ranked[:min(len(ranked), mostRanked)] {
		ranking.Rows = append(ranking.Rows,
			api.WhatIfRank{Path: trial.Node.Path, Address: trial.Node.Address, Figures: whatIfFigures(trial.Tallies[i])})
	}
	return ranking, nil
}

func whatIfFigures(tally whatif.Tally) []api.Figure {
	figures := make([]api.Figure, len(whatif.Figures))
	for i, figure := range whatif.Figures {
		figures[i] = api.Figure{ID: figure.ID, Value: figure.Number(tally), Text: figure.Text(tally)}
	}
	return figures
}
