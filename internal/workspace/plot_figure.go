package workspace

import (
	"context"
	"regexp"
	"slices"

	"tensormorph/internal/fault"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/tql"
)

var oneWord = regexp.MustCompile(`^\w+$`)

// profileFigure is a row of the table of metrics, or else a formula.
type profileFigure struct {
	metric.Metric
	formula *tql.Formula
}

func (m *Model) profileFigure(text string) (profileFigure, error) {
	// A morph's figures are measured by TQL.
	if declared, found := m.workspace.Metrics().Find(text); found && !declared.OfMorph {
		if declared.OfPair {
			return profileFigure{Metric: declared}, m.requirePair()
		}
		return profileFigure{Metric: declared}, nil
	}
	formula, err := tql.BindFormula(m.Source(), text)
	switch {
	case err == nil:
		return profileFigure{formula.Metric, formula}, nil
	case oneWord.MatchString(text):
		err = fault.New(text, "no such figure").WithCure(`use one such as rms, or TQL such as whatif.relf("nf4")`)
	}
	return profileFigure{}, err
}

// standingOf reads no values.
func (m *Model) standingOf(ctx context.Context, figure profileFigure, nodes []*model.Node) tql.Standing {
	if figure.formula != nil {
		return figure.formula.Known(ctx, nodes)
	}
	standing := tql.Standing{Values: make(map[*model.Node]metric.Value, len(nodes))}
	switch {
	case figure.OfQuantised:
		standing.Lacking = m.lackingLoss(nodes)
	case figure.OfPair:
		standing.Lacking = m.Unmeasured(nodes)
	case figure.Cost == metric.Index:
		standing.Lacking = m.Unindexed(nodes)
	case figure.Cost == metric.Plugin:
		standing.Lacking, standing.Cost = m.pluginStanding(figure.ID, nodes)
	case figure.Cost == metric.Analysis:
		standing.Lacking, standing.Cost = m.lackingSpectra(nodes), m.SpectraCost(nodes)
	}
	for _, node := range nodes {
		standing.Values[node] = figure.Of(m.Subject(node))
	}
	return standing
}

func localOnes(nodes []*model.Node) []*model.Node {
	return slices.DeleteFunc(slices.Clone(nodes), isRemote)
}

// computeFigure downloads nothing.
func (m *Model) computeFigure(ctx context.Context, figure profileFigure, nodes []*model.Node) error {
	switch {
	case figure.formula != nil:
		ctx, end := m.analysing(ctx, m.Graph.Root)
		defer end()
		reader := &tql.Reader{Allow: allowIf(true), Index: m.indexLocal, Fetch: m.allReady, Measure: m.measureLocal, Explain: m.Explain}
		return figure.formula.Compute(ctx, reader, nodes)
	case figure.OfQuantised:
		return m.measureLocalLosses(ctx, nodes)
	case figure.OfPair:
		return m.measureLocal(ctx, nodes)
	case figure.Cost == metric.Plugin:
		return m.plugLocal(ctx, nodes)
	case figure.Cost == metric.Analysis:
		return m.ComputeSpectra(ctx, nodes)
	}
	return m.indexLocal(ctx, nodes)
}
