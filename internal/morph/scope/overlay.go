package scope

import (
	"context"
	"fmt"
	"slices"

	"tensormorph/internal/tensor"
	"tensormorph/internal/tql"
)

// filler writes a box of a tensor that is seen as rows of widthOf it.
type filler = func(ctx context.Context, box tensor.Box, dst []float32) error

// locator tells which input has the value at a position, and where.
type locator = func(ctx context.Context, position int64) (tensor.Tensor, int64, error)

// overlay is a tensor in the shape of the first input, each of whose values is one of an input's.
func overlay(key string, inputs []tensor.Tensor, fill filler, source locator) tensor.Tensor {
	recipe := tensor.Recipe{
		Shape: inputs[0].Shape(), DType: tensor.F32, Key: key, Width: inputs[0].Shape().LastAxis(), Sealed: true, Fill: fill,
		Explain: func(ctx context.Context, position int64) (tensor.Scalar, error) {
			input, position, err := source(ctx, position)
			if err != nil {
				return tensor.Scalar{}, err
			}
			scalar, err := input.Scalar(ctx, position)
			return tensor.Scalar{Formula: scalar.Formula, Terms: scalar.Terms, File: scalar.File, Offset: scalar.Offset}, err
		},
	}
	for _, input := range inputs {
		recipe.Inputs = append(recipe.Inputs, tensor.Plane{Tensor: input})
		share := float64(input.Shape().Count()) / float64(recipe.Shape.Count())
		recipe.WorkPerValue = max(recipe.WorkPerValue, share*tensor.WorkPerValue(input))
	}
	return tensor.NewComputed(recipe)
}

// wherePassing has the changed values where the original ones pass a test.
func wherePassing(original, changed tensor.Tensor, test tql.ValueTest) tensor.Tensor {
	width := original.Shape().LastAxis()
	passes := func(value float32) bool { return test.Passes(float64(value)) }
	fill := func(ctx context.Context, box tensor.Box, dst []float32) error {
		if err := original.Read32(ctx, box.Within(width), dst); err != nil {
			return err
		}
		first := slices.IndexFunc(dst, passes)
		if first < 0 {
			return nil
		}
		values, release := tensor.Scratch[float32](box.Count())
		defer release()
		err := changed.Read32(ctx, box.Within(width), values)
		for i := first; i < len(dst); i++ {
			if passes(dst[i]) {
				dst[i] = values[i]
			}
		}
		return err
	}
	source := func(ctx context.Context, position int64) (tensor.Tensor, int64, error) {
		var value [1]float32
		if err := original.Read32(ctx, tensor.Run(position, 1), value[:]); err != nil || !passes(value[0]) {
			return original, position, err
		}
		return changed, position, nil
	}
	return overlay("passing "+test.Key, []tensor.Tensor{original, changed}, fill, source)
}

// atPositions has the changed values at some positions, which ascend.
func atPositions(original, changed tensor.Tensor, positions []int64) tensor.Tensor {
	width := original.Shape().LastAxis()
	fill := func(ctx context.Context, box tensor.Box, dst []float32) error {
		region := box.Within(width)
		if err := original.Read32(ctx, region, dst); err != nil {
			return err
		}
		for row := range box.Rows {
			start := region.Start + row*width
			first, _ := slices.BinarySearch(positions, start)
			end, _ := slices.BinarySearch(positions, start+box.Cols)
			if err := pick(ctx, changed, positions[first:end], dst[row*box.Cols:], start); err != nil {
				return err
			}
		}
		return nil
	}
	source := func(_ context.Context, position int64) (tensor.Tensor, int64, error) {
		if _, isChosen := slices.BinarySearch(positions, position); isChosen {
			return changed, position, nil
		}
		return original, position, nil
	}
	return overlay(fmt.Sprint("at ", positions), []tensor.Tensor{original, changed}, fill, source)
}

// pick copies the values at some positions of one row into a run that begins at start.
func pick(ctx context.Context, from tensor.Tensor, positions []int64, run []float32, start int64) error {
	if len(positions) == 0 {
		return nil
	}
	hull := tensor.Run(positions[0], positions[len(positions)-1]-positions[0]+1)
	values, release := tensor.Scratch[float32](hull.Count())
	defer release()
	err := from.Read32(ctx, hull, values)
	for _, position := range positions {
		run[position-start] = values[position-hull.Start]
	}
	return err
}
