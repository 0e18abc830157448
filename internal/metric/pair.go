package metric

import "tensormorph/internal/stats"

var pairTable = ofPairs([]Metric{
	{
		ID: "relf", Label: "Relative change", Unit: Relative, Group: "Change", Companion: "participation",
		Explanation: "‖B − A‖ ÷ ‖A‖: how far the values moved, beside their size. It is undefined where A is all zeros.",
		of:          pairFigure((*stats.Pair).RelF),
	},
	{
		ID: "participation", Label: "Participation", Unit: Share, Group: "Change", Companion: "relf",
		Explanation: "(Σd²)² ÷ nΣd⁴ of d = B − A: about the share of values that carry the change. Normal noise gives a third.",
		of:          pairFigure((*stats.Pair).Participation),
	},
	{
		ID: "cosine", Label: "Cosine", Unit: Cosine, Group: "Change", Companion: "rms_ratio",
		Explanation: "⟨A,B⟩ ÷ ‖A‖‖B‖: 1 where B points as A does, whatever its scale, and near 0 for unrelated values.",
		of:          pairFigure((*stats.Pair).Cosine),
	},
	{
		ID: "rms_ratio", Label: "RMS ratio", Unit: Ratio, Group: "Change", Companion: "cosine",
		Explanation: "The RMS of B ÷ that of A: the change of scale, to which the cosine is blind.",
		of:          pairFigure((*stats.Pair).RMSRatio),
	},
	{
		ID: "changed", Label: "Changed", Unit: Share, Group: "Change", Companion: "unchanged",
		Explanation: "The share of values where B differs from A, by however little.",
		of:          func(s *Subject) Value { return perPair(s, float64(s.Pair.Changed)) },
	},
	{
		ID: "unchanged", Label: "Unchanged", Unit: Share, Group: "Change", Companion: "changed",
		Explanation: "The share of values with the same bits in a type that holds both. Zeros of opposite signs are in neither share.",
		of:          func(s *Subject) Value { return perPair(s, float64(s.Pair.Identical)) },
	},
	{
		ID: "rms_change", Label: "RMS change", Unit: Plain, Group: "Size of the change", Companion: "rms_a",
		Explanation: "σ of B − A about zero: the typical size of a change.",
		of:          pairFigure((*stats.Pair).RMSChange),
	},
	{
		ID: "max_change", Label: "Max change", Unit: Plain, Group: "Size of the change", Companion: "rms_change", partial: AtLeast,
		Explanation: "The largest magnitude of B − A. One far above the RMS change means that a few values were singled out.",
		of:          maxChange,
	},
	{
		ID: "mean_change", Label: "Mean change", Unit: Plain, Group: "Size of the change", Companion: "mean_abs_change",
		Explanation: "The signed average of B − A. It nears the mean abs change where values drifted one way.",
		of:          func(s *Subject) Value { return perPair(s, s.Pair.SumD) },
	},
	{
		ID: "mean_abs_change", Label: "Mean abs change", Unit: Plain, Group: "Size of the change", Companion: "rms_change",
		Explanation: "The average magnitude of B − A.",
		of:          func(s *Subject) Value { return perPair(s, s.Pair.SumAbsD) },
	},
	{
		ID: "rms_a", Label: "RMS of A", Unit: Plain, Group: "Size of the change", Companion: "rms_b",
		Explanation: "σ of A about zero, over the values that are finite on both sides.",
		of:          pairFigure((*stats.Pair).RMSA),
	},
	{
		ID: "rms_b", Label: "RMS of B", Unit: Plain, Group: "Size of the change", Companion: "rms_a",
		Explanation: "σ of B about zero, over the values that are finite on both sides.",
		of:          pairFigure((*stats.Pair).RMSB),
	},
	{
		ID: "new_nonfinite", Label: "New NaN or Inf", Unit: Count, Group: "Health of the pair", Companion: "nonfinite", partial: AtLeast,
		Explanation: "Values that are finite in A, and NaN or infinite in B: the mark of a run that diverged.",
		of:          func(s *Subject) Value { return count(s.Pair.NewNonFinite) },
	},
	{
		ID: "nonfinite", Label: "Non-finite pairs", Unit: Count, Group: "Health of the pair", Companion: "new_nonfinite", partial: AtLeast,
		Explanation: "Values that are NaN or infinite on either side. They are left out of every other figure of the pair.",
		of:          func(s *Subject) Value { return count(s.Pair.NonFinite) },
	},
})

// ofPairs marks rows that come from the pass over both sides, which costs what an index does.
func ofPairs(rows []Metric) []Metric {
	for i := range rows {
		rows[i].OfPair, rows[i].Cost = true, Index
	}
	return rows
}

func pairFigure(take func(*stats.Pair) float64) func(*Subject) Value {
	return func(s *Subject) Value { return number(take(s.Pair)) }
}

func perPair(s *Subject, total float64) Value { return number(total / float64(s.Pair.Finite)) }

func maxChange(s *Subject) Value {
	if s.Pair.Finite == 0 {
		return Value{}
	}
	return number(s.Pair.MaxAbsD)
}
