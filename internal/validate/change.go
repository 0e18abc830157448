package validate

import (
	"context"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// checkChange stands in for the checks of values in a comparison. A change may well be all zero, or out of line with
// its peers, so only a NaN or Inf that A did not have is a fault.
func (v *Validator) checkChange(ctx context.Context) (findings []Finding, checked int, err error) {
	if first := v.firstSpoiledCapture(); first != nil {
		problem := fault.New("", "this is the first capture in which B has NaN or Inf and A has not").
			WithCure("validate B alone for the module that made them")
		findings = append(findings, Finding{Node: first, Problem: *problem})
	}
	for _, node := range v.model.Graph.Tensors() {
		sums := v.model.Comparison.Sums(node)
		if sums == nil {
			continue
		}
		if checked++; sums.NewNonFinite == 0 || isCapture(node) {
			continue
		}
		problem := fault.New("", "B has NaN or Inf in %s of the values that are finite in A", humanize.Comma(sums.NewNonFinite))
		finding := Finding{Node: node, Problem: *problem.WithCure(cureDiverged)}
		// The change is not finite wherever either side is not, so it leads to a new one only if all are new.
		if indexed := v.subjects(node); len(indexed) > 0 && sums.NewNonFinite == sums.NonFinite {
			first, err := indexed[0].first(ctx, nonFinite)
			if err != nil {
				return nil, 0, err
			}
			finding = indexed[0].finding(first, problem)
		}
		findings = append(findings, finding)
	}
	return stamped(codeNonFinite, findings...), checked, nil
}

// firstSpoiledCapture speaks for all the later captures of two runs, which inherit its NaN and Inf.
func (v *Validator) firstSpoiledCapture() (first *model.Node) {
	for _, node := range v.model.Graph.Tensors() {
		if isCapture(node) && (first == nil || node.Capture.Order < first.Capture.Order) && v.isSpoiled(node) {
			first = node
		}
	}
	return first
}

// isSpoiled goes by the counts of the two sides where one has no values.
func (v *Validator) isSpoiled(node *model.Node) bool {
	if sums := v.model.Comparison.Sums(node); sums != nil {
		return sums.NewNonFinite > 0
	}
	sides := v.subjects(node.Children...)
	return len(sides) == 2 && sides[0].profile.Count() == sides[1].profile.Count() && sides[1].profile.Finite < sides[0].profile.Finite
}

// checkable counts the tensors, but for those of a comparison that have no change.
func checkable(graph *model.Graph) (count int) {
	for _, node := range graph.Tensors() {
		if tensor.WhyUnmeasurable(node.Tensor) == nil || tensor.IsDamaged(node.Tensor) {
			count++
		}
	}
	return count
}
