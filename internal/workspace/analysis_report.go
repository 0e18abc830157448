package workspace

import (
	"cmp"
	"context"
	"math"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/tql"
)

// The JSON of this file is offered to programs: a key, once out, stays.

// rowsAtEachEnd is how many rows show what a component stands for.
const rowsAtEachEnd = 5

// Exactness says what keeps an analysis from being exact.
type Exactness struct {
	Estimate bool `json:"estimate"`
	// NonFinite counts the NaN and Inf, which were taken as 0.
	NonFinite int64 `json:"nonfinite_count"`
}

// SpectrumReport is a matrix's singular values.
type SpectrumReport struct {
	Origin
	TensorInfo
	Exactness
	SpectralNorm  *float64  `json:"spectral_norm"`
	StableRank    *float64  `json:"stable_rank"`
	EffectiveRank *float64  `json:"effective_rank"`
	Energy        float64   `json:"energy"`
	NoiseFloor    float64   `json:"noise_floor"`
	Values        []float64 `json:"singular_values"`

	Figures []api.Figure `json:"-"`
}

// SpectrumReport is Spectrum of a single matrix. Before anything is read, allow is told the cost, and may refuse.
func (m *Model) SpectrumReport(ctx context.Context, node *model.Node, top int, allow func(tql.Cost) error) (SpectrumReport, error) {
	cost := m.SpectrumCost(node, 0, top)
	if err := allow(cost); err != nil {
		return SpectrumReport{}, err
	}
	if cost.Download > 0 {
		if err := m.download(ctx, []*model.Node{node}); err != nil {
			return SpectrumReport{}, err
		}
	}
	found, err := m.Spectrum(ctx, node, 0, top)
	if err != nil {
		return SpectrumReport{}, err
	}
	figures := map[string]*float64{}
	for _, figure := range found.Figures {
		figures[figure.ID] = figure.Value
	}
	return SpectrumReport{
		Origin: m.Origin(), TensorInfo: tensorInfo(node), Exactness: Exactness{found.Estimate, found.NonFinite},
		SpectralNorm: figures["spectral_norm"], StableRank: figures["stable_rank"], EffectiveRank: figures["effective_rank"],
		Energy: found.Energy, NoiseFloor: found.NoiseFloor, Values: found.Values, Figures: found.Figures,
	}, nil
}

// ComponentsReport is the first principal components of a matrix's rows. Rows that are all the same have none.
type ComponentsReport struct {
	Origin
	TensorInfo
	Exactness
	Components []Component `json:"components"`
}

// Component is one of them, with the rows that lie furthest along it either way, the furthest first.
type Component struct {
	Variance  float64     `json:"variance"`
	Explained float64     `json:"explained"`
	Lowest    []ScoredRow `json:"lowest"`
	Highest   []ScoredRow `json:"highest"`
}

// ScoredRow is a row's coordinate along a component.
type ScoredRow struct {
	Row   int64   `json:"row"`
	Score float32 `json:"score"`
	Token *string `json:"token,omitempty"`
}

// ComponentsReport is Components of a single matrix.
func (m *Model) ComponentsReport(
	ctx context.Context, node *model.Node, count int, allow func(tql.Cost) error,
) (ComponentsReport, error) {
	found, err := m.Components(ctx, node, 0, count, allow)
	if err != nil {
		return ComponentsReport{}, err
	}
	report := ComponentsReport{
		Origin: m.Origin(), TensorInfo: tensorInfo(node), Exactness: Exactness{found.Estimate, found.NonFinite},
		Components: []Component{},
	}
	if !found.HasVariance() {
		return report, nil
	}
	for i, variance := range found.Variances {
		report.Components = append(report.Components, Component{Variance: variance, Explained: found.Explained[i]})
	}
	err = m.eachScores(ctx, found, func(row int64, scores []float32) {
		for i := range report.Components {
			component, scored := &report.Components[i], ScoredRow{Row: row, Score: scores[i]}
			component.Lowest, component.Highest = keepFurthest(component.Lowest, scored, -1), keepFurthest(component.Highest, scored, 1)
		}
	})
	if side, _ := m.tokenSide(node); side == "rows" {
		for _, component := range report.Components {
			m.nameRows(ctx, node, component.Lowest)
			m.nameRows(ctx, node, component.Highest)
		}
	}
	return report, err
}

func keepFurthest(rows []ScoredRow, next ScoredRow, direction float32) []ScoredRow {
	place, _ := slices.BinarySearchFunc(rows, next, func(kept, next ScoredRow) int {
		return cmp.Or(cmp.Compare(direction*next.Score, direction*kept.Score), -1)
	})
	if place == rowsAtEachEnd {
		return rows
	}
	rows = slices.Insert(rows, place, next)
	return rows[:min(len(rows), rowsAtEachEnd)]
}

// nameRows leaves the rows their numbers alone where the tokenizer is missing or damaged.
func (m *Model) nameRows(ctx context.Context, node *model.Node, rows []ScoredRow) {
	for i := range rows {
		if found, err := m.Tokens(ctx, node, rows[i].Row, 1, 1); err == nil && len(found.Tokens) > 0 {
			rows[i].Token = &found.Tokens[0].Text
		}
	}
}

// SimilarityReport compares each unit with each.
type SimilarityReport struct {
	Origin
	Exactness
	Units []string `json:"units"`
	Roles []string `json:"roles"`
	// Rank and Chance are left out for the cosines of weights.
	Rank    int          `json:"rank,omitempty"`
	Chance  float64      `json:"chance,omitempty"`
	Nearest []api.Pair   `json:"nearest"`
	Matrix  [][]*float64 `json:"similarity"`
}

// SimilarityReport gives a similarity the form that programs read.
func (m *Model) SimilarityReport(of Similarity) SimilarityReport {
	report := SimilarityReport{
		Origin: m.Origin(), Exactness: Exactness{of.Estimate, of.NonFinite},
		Roles: of.Roles(), Rank: of.Rank, Chance: of.Chance, Nearest: of.Nearest(),
	}
	for a, unit := range of.Units {
		row := make([]*float64, of.Count)
		for b := range row {
			if value := &of.Values[a*of.Count+b]; !math.IsNaN(*value) {
				row[b] = value
			}
		}
		report.Units, report.Matrix = append(report.Units, unit.Label), append(report.Matrix, row)
	}
	return report
}
