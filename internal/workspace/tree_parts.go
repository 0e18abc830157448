package workspace

import (
	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// PartsOf says where a tensor's parts lie in it. A part that is the whole tensor in another shape is left out.
func PartsOf(node *model.Node) []api.Part {
	parts := []api.Part{}
	for _, part := range node.Children {
		if part.Kind != model.KindPart || part.Share.Period == 0 {
			continue
		}
		matrix := matrixOf(node, part)
		stride := outputStride(matrix, part.Tensor.Shape())
		parts = append(parts, api.Part{
			Address: part.Address,
			First:   max(part.Number, 0) * matrix.Count(),
			Count:   matrix.Count(),
			Start:   part.Share.Start * stride,
			Length:  part.Share.Length * stride,
			Period:  part.Share.Period * stride,
		})
	}
	return parts
}

// matrixOf is the shape of one expert's share of a stack, and that of the whole of any other tensor.
func matrixOf(node, part *model.Node) tensor.Shape {
	shape := node.Tensor.Shape()
	switch {
	case part.Number == model.Unnumbered:
		return shape
	case len(shape) > len(part.Tensor.Shape()):
		return shape[1:]
	}
	// The experts are folded into the first axis, as its bands.
	return append(tensor.Shape{node.Axes[0].Bands[0].UnitLength}, shape[1:]...)
}

// outputStride is the stride of the axis along which a part is shorter than its matrix.
func outputStride(matrix, part tensor.Shape) int64 {
	for axis := range min(len(matrix), len(part)) {
		if matrix[axis] != part[axis] {
			return matrix[axis+1:].Count()
		}
	}
	return 1
}
