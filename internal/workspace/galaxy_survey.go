package workspace

import (
	"cmp"
	"context"
	"slices"

	"tensormorph/internal/analysis/spectral"
	"tensormorph/internal/analysis/units"
	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/tql"
)

// survey is how far the comparison of each layer's experts has come.
type survey struct {
	compared []comparedLayer
	// waiting are the layers that cost has yet to be paid for.
	waiting  []*units.Mixture
	cost     tql.Cost
	refusals []string
}

type comparedLayer struct {
	mixture *units.Mixture
	found   Similarity
	nearest []api.Pair
	median  float64
}

func (s *survey) add(mixture *units.Mixture, found Similarity) {
	nearest, median := found.likeness().Ranking()
	if median == nil {
		s.refusals = append(s.refusals, mixture.Label+": no two experts have a value other than 0")
		return
	}
	s.compared = append(s.compared, comparedLayer{mixture, found, nearest, *median})
}

// knownSurvey reads no values.
func (m *Model) knownSurvey(ctx context.Context, by string) (*survey, error) {
	if err := units.Check(units.Expert, by); err != nil {
		return nil, err
	}
	known := &survey{refusals: []string{}}
	for _, mixture := range m.mixtures() {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		comparison, err := units.Compare(mixture.Tensors, units.Expert, by)
		if err == nil {
			err = spectral.CheckUnits(comparison.Matrices, comparison.Measure)
		}
		if err != nil {
			known.refusals = append(known.refusals, mixture.Label+": "+err.Error())
			continue
		}
		if found, isKnown := spectral.KnownSimilarity(m.workspace.analyses, comparison.Matrices, comparison.Measure); isKnown {
			known.add(mixture, Similarity{found, comparison.Units})
			continue
		}
		cost := costOfComparing(comparison)
		known.waiting = append(known.waiting, mixture)
		known.cost.Download += cost.Download
		known.cost.Work += cost.Work
	}
	return known, nil
}

// surveyExperts compares the experts within each layer. Before anything is read, allow is told the cost. If it refuses,
// its error comes with the layers that are known.
func (m *Model) surveyExperts(ctx context.Context, by string, allow func(tql.Cost) error) (*survey, error) {
	known, err := m.knownSurvey(ctx, by)
	if err != nil || len(known.waiting) == 0 {
		return known, err
	}
	if err := allow(known.cost); err != nil {
		return known, err
	}
	for _, mixture := range known.waiting {
		found, err := m.Similarity(ctx, mixture.Node, mixture.Tensors, string(units.Expert), by, allowIf(true))
		if err != nil {
			return nil, err
		}
		known.add(mixture, found)
	}
	return known, nil
}

// ranked breaks ties by address, so that the order is the same whichever layer was compared first.
func (s *survey) ranked() []comparedLayer {
	return slices.SortedFunc(slices.Values(s.compared), func(a, b comparedLayer) int {
		first, second := a.mixture.Node, b.mixture.Node
		return cmp.Or(
			cmp.Compare(b.nearest[0].Value, a.nearest[0].Value),
			cmp.Compare(first.Number, second.Number),
			cmp.Compare(first.Address, second.Address),
		)
	})
}

// ExpertSurvey answers the workbench.
func (m *Model) ExpertSurvey(ctx context.Context, request api.GalaxyRequest) (api.ExpertSurvey, error) {
	known, err := m.surveyExperts(ctx, request.By, allowGalaxy(request))
	pending, err := pendingFrom(err)
	if err != nil {
		return api.ExpertSurvey{}, err
	}
	answer := api.ExpertSurvey{Layers: []api.LayerLikeness{}, Refusals: known.refusals, Pending: pending}
	for _, layer := range known.ranked() {
		answer.Layers = append(answer.Layers, api.LayerLikeness{
			Address: layer.mixture.Node.Address, Label: layer.mixture.Label, Nearest: layer.nearest[0], Median: layer.median,
		})
	}
	return answer, nil
}

// ExpertsReport ranks layers by their most alike pair of experts. Its JSON is offered to programs.
type ExpertsReport struct {
	Origin
	Exactness
	Layers []LayerOfExperts `json:"layers"`
	// Skipped says why some layers cannot be compared.
	Skipped []string `json:"skipped"`
}

// LayerOfExperts has pairs by the experts' numbers, the most alike first.
type LayerOfExperts struct {
	Path    string     `json:"path"`
	Address string     `json:"address"`
	Experts int        `json:"experts"`
	Nearest []api.Pair `json:"nearest"`
	Median  float64    `json:"median"`
	// Chance is left out for the cosines of weights.
	Chance float64 `json:"chance,omitempty"`
}

// ExpertsReport compares the experts within each layer. Before anything is read, allow is told the cost, and may refuse.
func (m *Model) ExpertsReport(ctx context.Context, by string, allow func(tql.Cost) error) (ExpertsReport, error) {
	if len(m.mixtures()) == 0 {
		return ExpertsReport{}, fault.New(m.Label, "no experts are recognised in this model").
			WithCure("compare its heads or layers with `tmorph analyze similarity`")
	}
	known, err := m.surveyExperts(ctx, by, allow)
	if err != nil {
		return ExpertsReport{}, err
	}
	report := ExpertsReport{Origin: m.Origin(), Layers: []LayerOfExperts{}, Skipped: known.refusals}
	for _, layer := range known.ranked() {
		report.Estimate = report.Estimate || layer.found.Estimate
		report.NonFinite += layer.found.NonFinite
		report.Layers = append(report.Layers, LayerOfExperts{
			Path: layer.mixture.Node.Path, Address: layer.mixture.Node.Address, Experts: len(layer.mixture.Experts),
			Nearest: layer.nearest, Median: layer.median, Chance: layer.found.Chance,
		})
	}
	return report, nil
}
