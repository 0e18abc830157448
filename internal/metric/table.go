package metric

import (
	"math"
	"math/big"
)

var valueTable = []Metric{
	{
		ID: "parameters", Label: "Parameters", Unit: Count, Cost: Header, Group: "Size", partial: AtLeast,
		Explanation: "Learned values. Buffers are left out, and tied weights count once.",
		of:          func(s *Subject) Value { return count(s.Parameters) },
	},
	{
		ID: "tensors", Label: "Tensors", Unit: Count, Cost: Header, Group: "Size", partial: AtLeast,
		Explanation: "Stored tensors, buffers included.",
		of:          func(s *Subject) Value { return count(s.Tensors) },
		applies:     func(s *Subject) bool { return s.IsGroup },
	},
	{
		ID: "bytes", Label: "Bytes", Unit: Bytes, Cost: Header, Group: "Size", partial: AtLeast,
		Explanation: "What the tensors take in the files, buffers included and headers left out.",
		of:          func(s *Subject) Value { return count(s.Bytes) },
	},
	{
		ID: "bits_per_weight", Label: "Bits per weight", Unit: Bits, Cost: Header, Group: "Size", Companion: "bytes",
		Explanation: "The bits that store the parameters, divided by their number: 16 for a model in BF16.",
		of:          func(s *Subject) Value { return number(8 * float64(s.ParameterBytes) / float64(s.Parameters)) },
		applies:     func(s *Subject) bool { return !s.IsChange },
	},
	{
		ID: "min", Label: "Min", Unit: Plain, Cost: Index, Group: "Range", Companion: "max", partial: AtMost,
		Explanation: "The lowest finite value.",
		of:          func(s *Subject) Value { return extreme(s, s.Min, s.ExactMin) },
	},
	{
		ID: "max", Label: "Max", Unit: Plain, Cost: Index, Group: "Range", Companion: "min", partial: AtLeast,
		Explanation: "The highest finite value.",
		of:          func(s *Subject) Value { return extreme(s, s.Max, s.ExactMax) },
	},
	{
		ID: "absmax", Label: "Abs max", Unit: Plain, Cost: Index, Group: "Range", Companion: "rms", partial: AtLeast,
		Explanation: "The largest finite magnitude. It sets a quantiser's scale, so one far above the RMS costs precision.",
		of:          absMax,
	},
	{
		ID: "mean", Label: "Mean", Unit: Plain, Cost: Index, Group: "Magnitude", Companion: "rms",
		Explanation: "The signed average. In a trained matrix it is usually tiny beside the RMS.",
		of:          func(s *Subject) Value { return perValue(s, s.Sum) },
	},
	{
		ID: "mean_abs", Label: "Mean abs", Unit: Plain, Cost: Index, Group: "Magnitude", Companion: "rms",
		Explanation: "The average magnitude: about 0.8 of the RMS for normal values, and less where tails are heavy.",
		of:          func(s *Subject) Value { return perValue(s, s.SumAbs) },
	},
	{
		ID: "rms", Label: "RMS", Unit: Plain, Cost: Index, Group: "Magnitude", Companion: "absmax",
		Explanation: "The root of the mean square, or σ about zero: the typical size of a value.",
		of:          func(s *Subject) Value { return number(math.Sqrt(s.SumSquares / float64(s.Finite))) },
	},
	{
		ID: "l1", Label: "L1 norm", Unit: Plain, Cost: Index, Group: "Magnitude", Companion: "mean_abs", partial: AtLeast,
		Explanation: "The sum of the magnitudes. It grows with the tensor's size.",
		of:          func(s *Subject) Value { return number(s.SumAbs) },
	},
	{
		ID: "l2", Label: "L2 norm", Unit: Plain, Cost: Index, Group: "Magnitude", Companion: "rms", partial: AtLeast,
		Explanation: "The root of the sum of squares, or Frobenius norm. It grows with the tensor's size.",
		of:          func(s *Subject) Value { return number(math.Sqrt(s.SumSquares)) },
	},
	{
		ID: "kurtosis", Label: "Kurtosis", Unit: Ratio, Cost: Index, Group: "Outliers", Companion: "absmax",
		Explanation: "E[w⁴] ÷ E[w²]². Normal values give 3. Far more means that a few values hold much of the energy.",
		of: func(s *Subject) Value {
			return number(s.SumFourths / s.SumSquares / s.SumSquares * float64(s.Finite))
		},
	},
	{
		ID: "row_norm_ratio", Label: "Row norm ratio", Unit: Ratio, Cost: Index, Group: "Outliers",
		Companion:   "col_norm_ratio",
		Explanation: "p99 ÷ p50 of the rows' L2 norms: near 1 where rows are alike, and high where a few stand out.",
		of:          func(s *Subject) Value { return normRatio(s.RowNormRatio) },
		applies:     func(s *Subject) bool { return s.IsMatrix },
	},
	{
		ID: "col_norm_ratio", Label: "Column norm ratio", Unit: Ratio, Cost: Index, Group: "Outliers",
		Companion:   "row_norm_ratio",
		Explanation: "p99 ÷ p50 of the columns' L2 norms: near 1 where columns are alike, and high where a few stand out.",
		of:          func(s *Subject) Value { return normRatio(s.ColNormRatio) },
		applies:     isWholeMatrix,
	},
	{
		ID: "sparsity", Label: "Sparsity", Unit: Share, Cost: Index, Group: "Health", Companion: "zero_count",
		Explanation: "The share of the finite values that are exactly zero.",
		of:          func(s *Subject) Value { return perValue(s, float64(s.Zero)) },
	},
	{
		ID: "zero_count", Label: "Zeros", Unit: Count, Cost: Index, Group: "Health", Companion: "sparsity", partial: AtLeast,
		Explanation: "Values that are exactly zero, of either sign.",
		of:          func(s *Subject) Value { return count(s.Zero) },
	},
	{
		ID: "nan_count", Label: "NaN", Unit: Count, Cost: Index, Group: "Health", Companion: "inf_count", partial: AtLeast,
		Explanation: "Values that are not a number. They are left out of every other figure.",
		of:          func(s *Subject) Value { return count(s.NaN) },
	},
	{
		ID: "inf_count", Label: "Inf", Unit: Count, Cost: Index, Group: "Health", Companion: "nan_count", partial: AtLeast,
		Explanation: "Infinite values, of either sign. They are left out of every other figure.",
		of:          func(s *Subject) Value { return count(s.Inf) },
	},
	{
		ID: "spectral_norm", Label: "Spectral norm", Unit: Plain, Cost: Analysis, Group: "Spectrum", Companion: "l2",
		Explanation: "The largest singular value: the most that the matrix stretches any vector.",
		of:          spectral(func(s *Spectral) float64 { return s.Norm }),
	},
	{
		ID: "stable_rank", Label: "Stable rank", Unit: Ratio, Cost: Analysis, Group: "Spectrum", Companion: "effective_rank",
		Explanation: "The squared L2 norm ÷ the squared spectral norm. It is near 1 where one direction holds the energy.",
		of:          spectral(func(s *Spectral) float64 { return s.StableRank }),
	},
	{
		ID: "effective_rank", Label: "Effective rank", Unit: Ratio, Cost: Analysis, Group: "Spectrum", Companion: "stable_rank",
		Explanation: "exp of the entropy of σ ÷ Σσ over all singular values: the number of equal ones that would be as spread.",
		of:          spectral(func(s *Spectral) float64 { return s.EffectiveRank }),
	},
}

func spectral(take func(*Spectral) float64) func(*Subject) Value {
	return func(s *Subject) Value {
		found := s.Spectral()
		value := number(take(found))
		if value.Defined && found.Estimate {
			value.Bound = About
		}
		return value
	}
}

func isWholeMatrix(s *Subject) bool { return s.IsMatrix && !s.Partial }

func perValue(s *Subject, total float64) Value { return number(total / float64(s.Finite)) }

func extreme(s *Subject, rounded float64, exact *big.Int) Value {
	switch {
	case s.Finite == 0:
		return Value{}
	case exact != nil && exact.IsInt64():
		return count(exact.Int64())
	case exact != nil:
		return integer(exact)
	}
	return number(rounded)
}

func absMax(s *Subject) Value {
	exact := s.ExactMax
	if exact != nil {
		if s.ExactMin.CmpAbs(exact) > 0 {
			exact = s.ExactMin
		}
		exact = new(big.Int).Abs(exact)
	}
	return extreme(s, s.AbsMax(), exact)
}

func normRatio(ratio float64) Value {
	if ratio == 0 {
		return Value{}
	}
	return number(ratio)
}
