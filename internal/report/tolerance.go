package report

import (
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/align"
	"tensormorph/internal/tensor"
)

// Tolerance is how much each tensor may change. With neither limit, no value may.
type Tolerance struct {
	RelF, Change *float64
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
	case t.RelF == nil && t.Change == nil:
		return counted(sums.Changed, "value") + " changed"
	case one.isComplex():
		return counted(sums.Changed, "complex value") + " changed, and a tolerance would see only their magnitudes"
	case t.Change != nil && !(sums.MaxAbsD <= *t.Change):
		return fmt.Sprintf("a change of %.4g is over %g", sums.MaxAbsD, *t.Change)
	case t.RelF == nil:
	case sums.IsOutOfRange():
		return "its values are too large or too small for a relf"
	case sums.SumAA == 0:
		return "it changed from all zeros, so it has no relf"
	case !(sums.RelF() <= *t.RelF):
		return fmt.Sprintf("relf %.4g%% is over %.4g%% (participation %s)", 100*sums.RelF(), 100**t.RelF, one.Figures.text("participation"))
	}
	return ""
}

func (t *Tensor) isComplex() bool {
	return slices.ContainsFunc([]*string{t.DTypeA, t.DTypeB}, func(dtype *string) bool { return dtype != nil && *dtype == string(tensor.C64) })
}
