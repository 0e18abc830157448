package ndarray

import (
	"context"
	"math"

	"tensormorph/internal/tensor"
)

// magnitudes reads complex values whose parts lie along the last axis of pairs.
func magnitudes(dtype tensor.DType, shape tensor.Shape, pairs tensor.Tensor) tensor.Tensor {
	width := int64(1)
	if len(shape) > 0 {
		width = shape[len(shape)-1]
	}
	fill := func(ctx context.Context, box tensor.Box, dst []float32) error {
		box.Col, box.Cols = 2*box.Col, 2*box.Cols
		parts, release := tensor.Scratch[float64](box.Count())
		defer release()
		if err := pairs.Read64(ctx, box.Within(2*width), parts); err != nil {
			return err
		}
		for i := range dst {
			dst[i] = float32(math.Hypot(parts[2*i], parts[2*i+1]))
		}
		return nil
	}
	explain := func(ctx context.Context, position int64) (tensor.Scalar, error) {
		first, err := pairs.Scalar(ctx, 2*position)
		if err != nil {
			return first, err
		}
		second, err := pairs.Scalar(ctx, 2*position+1)
		return tensor.Scalar{
			File: first.File, Offset: first.Offset, Formula: "√(real² + imaginary²)",
			Terms: []tensor.Term{{Label: "real", Value: first.Value}, {Label: "imaginary", Value: second.Value}},
		}, err
	}
	return tensor.NewComputed(tensor.Recipe{
		Shape: shape, DType: dtype, Key: "magnitude", Fill: fill, Explain: explain,
		Inputs: []tensor.Plane{{Role: "packed", Tensor: pairs}},
	})
}
