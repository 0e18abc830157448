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
	origin := v.firstSpoiledCapture()
	for _, node := range v.model.Graph.Tensors() {
		sums := v.model.Comparison.Sums(node)
		if sums == nil {
			continue
		}
		if checked++; sums.NewNonFinite == 0 || (isCapture(node) && node != origin) {
			continue
		}
		problem := fault.New("", "B has NaN or Inf in %s of the values that are finite in A", humanize.Comma(sums.NewNonFinite))
		if problem = problem.WithCure(cureDiverged); isCapture(node) {
			problem = problem.WithCure("validate B alone for the module that made them")
		}
		finding := Finding{Node: node, Problem: *problem}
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
		sums := v.model.Comparison.Sums(node)
		if isCapture(node) && sums != nil && sums.NewNonFinite > 0 && (first == nil || node.Capture.Order < first.Capture.Order) {
			first = node
		}
	}
	return first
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
