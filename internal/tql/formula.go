package tql

import (
	"context"
	"slices"

	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/whatif"
)

// Formula is a number of each tensor, such as absmax / rms or whatif.relf("nf4").
type Formula struct {
	// Metric describes it as the table describes a figure. It cannot take values.
	metric.Metric
	plan *Plan
	term *expression
}

// BindFormula compiles a formula for one model. It reads only headers. The error is an *Error.
func BindFormula(source Source, text string) (*Formula, error) {
	query, err := compileFor(source.Plugins, text)
	if err != nil {
		return nil, err
	}
	head, term := query.written.head, query.columns[len(query.columns)-1].expression
	isBare := head != nil && !isSelection(head) && !isSearch(head) && len(query.stages)+len(query.written.stages) == 0
	if !isBare || term.typ != Number {
		return nil, &Error{
			Text: text, Span: Span{0, len(text)}, Cause: "this is not a number of each tensor",
			Cure: `write one such as kurtosis, absmax / rms or whatif.relf("nf4")`,
		}
	}
	declared := metric.Metric{ID: text, Label: text, Unit: term.unit, Cost: metric.Header}
	switch {
	case query.analysed != nil:
		declared.Cost = metric.Analysis
	case term.indexed:
		declared.Cost = metric.Index
	}
	if term.field != nil {
		declared.Explanation = term.field.Explanation
		if companion := term.field.companion; companion != nil {
			declared.Companion = companion.Name
		}
		if place := slices.IndexFunc(whatif.Figures, func(f whatif.Figure) bool { return f.ID == term.field.figure }); place >= 0 {
			declared.Explanation = "Uncalibrated. " + whatif.Figures[place].Explanation
		}
	}
	plan, err := query.Bind(source)
	return &Formula{Metric: declared, plan: plan, term: term}, err
}

// Standing is what is known of a formula over some tensors.
type Standing struct {
	Values map[*model.Node]metric.Value
	// Lacking are those whose value takes reading, and Cost is the analysis that it takes.
	Lacking []*model.Node
	Cost    Cost
}

// Known reads no values.
func (f *Formula) Known(ctx context.Context, nodes []*model.Node) Standing {
	r := f.plan.newRun(ctx, nil)
	standing := Standing{Values: map[*model.Node]metric.Value{}}
	for _, node := range nodes {
		switch value := r.evaluate(f.term, row{node: node}); {
		case value.kind == pendingKind:
			standing.Lacking = append(standing.Lacking, node)
		case computed(value.number).isKnown() && value.isKnown():
			figure := metric.Value{Defined: true, Number: value.number}
			if value.estimate {
				figure.Bound = metric.About
			}
			standing.Values[node] = figure
		}
	}
	standing.Cost = r.withNeeds(Cost{}, r.possibleNeeds(rowsOf(standing.Lacking)), map[*model.Node]bool{})
	return standing
}

// Compute has the reader bring what the nodes' values lack.
func (f *Formula) Compute(ctx context.Context, reader *Reader, nodes []*model.Node) error {
	_, _, err := f.plan.newRun(ctx, reader).tabulate(rowsOf(nodes), []*expression{f.term})
	return err
}
