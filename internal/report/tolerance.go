package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/align"
	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// Tolerance is how each tensor may change. A change must keep to all that is set. With nothing set, no value may change.
type Tolerance struct {
	RelF, Change *float64
	// GroupRelF holds for each group of weights that share a scale. A tensor without such groups is one.
	GroupRelF *float64
	// Expected are the verdicts that pass, besides rounding.
	Expected []verdict.Kind
}

// IsExact reports that no value may change.
func (t Tolerance) IsExact() bool {
	return t.RelF == nil && t.Change == nil && t.GroupRelF == nil && len(t.Expected) == 0
}

// Excess is the groups of a tensor that are beyond Tolerance.GroupRelF.
type Excess struct {
	Groups int64
	// RelF is that of the worst group, which has Weights of them and begins At.
	RelF    float64
	Weights int64
	At      string
}

// Failure is a tensor that is beyond a Tolerance.
type Failure struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Check lists the tensors that are beyond the tolerance, the gravest first. The list is never nil.
func (t Tolerance) Check(diff *Diff) []Failure {
	failures := []Failure{}
	for _, one := range byGravity(diff) {
		// The divergence speaks for the captures that both runs have, in all their steps.
		if diff.Divergence != nil && one.IsCapture && one.NameA != nil && one.NameB != nil {
			continue
		}
		reason := headerFailure(one, diff.HeadersOnly)
		if reason == "" && !diff.HeadersOnly {
			reason = t.valueFailure(one)
		}
		if reason != "" {
			failures = append(failures, Failure{Path: one.Path, Reason: reason})
		}
	}
	return withDivergence(failures, diff.Divergence)
}

// byGravity puts what changed first, and last the buffers, of which an ONNX graph has hundreds.
func byGravity(diff *Diff) []*Tensor {
	var weights, buffers []*Tensor
	for i := range diff.Tensors {
		switch one := &diff.Tensors[i]; {
		case one.Figures.HasChanged():
		case one.Buffer:
			buffers = append(buffers, one)
		default:
			weights = append(weights, one)
		}
	}
	return slices.Concat(diff.Ranked(), weights, buffers)
}

// headerFailure lets another type pass where the values will be judged, since the tolerance is for those.
func headerFailure(one *Tensor, headersOnly bool) string {
	switch {
	case one.Status == align.OnlyInA, one.Status == align.OnlyInB, one.Status == align.ShapeChanged && !one.Comparable:
		return one.Status.Label()
	case headersOnly && one.Status != align.Identical && one.Status != align.ShapeChanged:
		return one.Status.Label()
	case !headersOnly && !one.Comparable:
		return "its values cannot be compared"
	}
	return ""
}

func (t Tolerance) valueFailure(one *Tensor) string {
	sums := one.Figures.Pair
	switch {
	case sums == nil || one.Figures.PairPartial:
		return "not all its values were read"
	case sums.NewNonFinite > 0:
		return humanize.Comma(sums.NewNonFinite) + " new NaN or Inf"
	case one.NonFiniteInNewRows > 0:
		return humanize.Comma(one.NonFiniteInNewRows) + " NaN or Inf in the rows that B adds"
	case one.Displaced > 0:
		return humanize.Comma(one.Displaced) + " NaN or Inf of A became something else"
	case sums.Changed == 0:
		return ""
	case t.IsExact():
		return english.Plural(int(sums.Changed), "value", "") + " changed"
	case one.isComplex():
		return english.Plural(int(sums.Changed), "complex value", "") + " changed, and a tolerance would see only their magnitudes"
	}
	reason := cmp.Or(t.verdictFailure(one), t.changeFailure(sums), relFFailure(one, t.RelF), t.groupFailure(one))
	if reason != "" && one.TwinInA != "" {
		return "it holds the values of A's " + one.TwinInA
	}
	return reason
}

func (t Tolerance) verdictFailure(one *Tensor) string {
	if len(t.Expected) == 0 || one.Verdict == verdict.Rounding || slices.Contains(t.Expected, one.Verdict) {
		return ""
	}
	var expected []string
	for _, kind := range t.Expected {
		expected = append(expected, kind.Label())
	}
	return fmt.Sprintf("%s, not %s (relf %s)", one.verdictText(), english.WordSeries(expected, "or"), one.Figures.text("relf"))
}

func (t Tolerance) changeFailure(sums *stats.Pair) string {
	if t.Change == nil || sums.MaxAbsD <= *t.Change {
		return ""
	}
	return fmt.Sprintf("a change of %.4g is over %g", sums.MaxAbsD, *t.Change)
}

func relFFailure(one *Tensor, limit *float64) string {
	switch sums := one.Figures.Pair; {
	case limit == nil:
	case sums.IsOutOfRange():
		return "its values are too large or too small for a relf"
	case sums.SumAA == 0:
		return "it changed from all zeros, so it has no relf"
	case !(sums.RelF() <= *limit):
		return fmt.Sprintf("relf %.4g%% is over %.4g%% (participation %s)", 100*sums.RelF(), 100**limit, one.Figures.text("participation"))
	}
	return ""
}

func (t Tolerance) groupFailure(one *Tensor) string {
	switch excess := one.Excess; {
	case excess == nil:
		return relFFailure(one, t.GroupRelF)
	case excess.Groups == 1:
		return fmt.Sprintf("the %d weights at %s have a relf of %.4g%%, over %.4g%%",
			excess.Weights, excess.At, 100*excess.RelF, 100**t.GroupRelF)
	case excess.Groups > 1:
		return fmt.Sprintf("%s have a relf over %.4g%%, up to %.4g%% at %s",
			english.Plural(int(excess.Groups), "group", ""), 100**t.GroupRelF, 100*excess.RelF, excess.At)
	}
	return ""
}

func (t *Tensor) isComplex() bool {
	return slices.ContainsFunc([]*string{t.DTypeA, t.DTypeB}, func(dtype *string) bool { return dtype != nil && *dtype == string(tensor.C64) })
}
