package align

import (
	"slices"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// Align matches the tensors of two models. It reads no values, and fails only for an override that cannot be followed.
func Align(a, b Side, _ Options) (*Alignment, error) {
	alignment, used := &Alignment{}, map[*model.Node]bool{}
	for _, node := range a.Graph.Tensors() {
		match := &Match{A: node, Status: OnlyInA}
		alignment.Matches = append(alignment.Matches, match)
		other, found := b.Graph.Find(node.Address)
		if !found || other.Kind != model.KindTensor || used[other] {
			continue
		}
		used[other] = true
		match.B, match.Method, match.Status = []*model.Node{other}, ByAddress, ShapeChanged
		if !slices.Equal(node.Tensor.Shape(), other.Tensor.Shape()) {
			continue
		}
		match.ValuesA, match.ValuesB, match.Status = node.Tensor, other.Tensor, DTypeChanged
		if node.Tensor.DType() == other.Tensor.DType() {
			match.Status = Identical
		} else if tensor.GroupingOf(other.Tensor) != nil {
			match.Status = Quantized
		}
	}
	for _, node := range b.Graph.Tensors() {
		if !used[node] {
			alignment.Matches = append(alignment.Matches, &Match{B: []*model.Node{node}, Status: OnlyInB})
		}
	}
	return alignment, nil
}
