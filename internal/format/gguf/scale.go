package gguf

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tensormorph/internal/format"
	"tensormorph/internal/tensor"
)

// FoldGlobalScales multiplies each NVFP4 or FP8 tensor X.weight by X.scale, where the converter keeps the scale of the
// whole tensor or of each expert. Beside other types, X.scale is a parameter of the model. Each file's tensors come
// folded; folding the united parts of a split again finds the scales that lie in another part than their weights.
func FoldGlobalScales(tensors []format.Named) []format.Named {
	byName := make(map[string]tensor.Tensor, len(tensors))
	for _, named := range tensors {
		byName[named.Name] = named.Tensor
	}
	folded := map[string]bool{}
	for i, weight := range tensors {
		stem, isWeight := strings.CutSuffix(weight.Name, ".weight")
		scale := tensor.Plane{Role: "global_scale", Name: stem + ".scale", Tensor: byName[stem+".scale"]}
		if isWeight && scale.Tensor != nil && takesScale(weight.Tensor, scale.Tensor.Shape().Count()) {
			tensors[i].Tensor = scaled(weight.Tensor, scale)
			folded[scale.Name] = true
		}
	}
	return slices.DeleteFunc(tensors, func(named format.Named) bool { return folded[named.Name] })
}

func takesScale(weight tensor.Tensor, scales int64) bool {
	shape, dtype := weight.Shape(), weight.DType()
	fits := scales == 1 || (len(shape) > 1 && scales == shape[0])
	return fits && shape.Count() > 0 && len(shape) > 0 && (dtype == "NVFP4" || dtype == tensor.F8E4M3)
}

func scaled(weight tensor.Tensor, scale tensor.Plane) tensor.Tensor {
	shape := weight.Shape()
	width := shape[len(shape)-1]
	rowsPerScale := shape.Count() / width / scale.Tensor.Shape().Count()
	planes := tensor.PlanesOf(weight)
	if planes == nil {
		planes = []tensor.Plane{{Role: "packed", Tensor: weight}}
	}
	explain := func(ctx context.Context, position int64) (tensor.Scalar, error) {
		by, err := scale.Tensor.Scalar(ctx, position/width/rowsPerScale)
		if err != nil {
			return by, err
		}
		scalar, err := weight.Scalar(ctx, position)
		if !scalar.Computed {
			scalar.Formula = "code"
			scalar.Terms = []tensor.Term{{Label: "code", Value: scalar.Value, Bits: fmt.Sprintf("%08b", scalar.Bits)}}
		}
		scalar.Formula += " × global scale"
		scalar.Terms = append(scalar.Terms, tensor.Term{Label: "global scale", Value: by.Value})
		return scalar, err
	}
	inputs := []tensor.Plane{planes[0], scale}
	grouping := tensor.Grouping{Rows: rowsPerScale, Cols: width}
	if own := tensor.GroupingOf(weight); own != nil {
		grouping = *own
	}
	grouping.Limits = grouping.LimitsThrough(func(limit tensor.Tensor) tensor.Tensor {
		return tensor.NewComputed(tensor.Recipe{
			Shape: shape, DType: tensor.F32, Key: "ggml, a limit times the global scale",
			Inputs: []tensor.Plane{{Role: "limit", Tensor: limit}, scale}, Fill: timesScale(limit, scale.Tensor, width, rowsPerScale),
		})
	})
	grouping.Scales = tensor.NewComputed(tensor.Recipe{
		Shape: shape, DType: tensor.F32, Key: "ggml, each value's scale times the global one", Inputs: inputs,
		Fill: timesScale(grouping.Scales, scale.Tensor, width, rowsPerScale),
	})
	return tensor.NewComputed(tensor.Recipe{
		Shape: shape, DType: weight.DType(), Key: "ggml, with a global scale", Inputs: inputs, Aspects: planes[1:],
		Fill: timesScale(weight, scale.Tensor, width, rowsPerScale), Explain: explain, Grouping: &grouping,
	})
}

// timesScale fills a box with a tensor's values, or with ones for nil, times the scales of their rows.
func timesScale(t, scale tensor.Tensor, width, rowsPerScale int64) func(context.Context, tensor.Box, []float32) error {
	return func(ctx context.Context, box tensor.Box, dst []float32) error {
		first, last := box.Row/rowsPerScale, (box.Row+box.Rows-1)/rowsPerScale
		scales := make([]float32, last-first+1)
		if err := scale.Read32(ctx, tensor.Run(first, int64(len(scales))), scales); err != nil {
			return err
		}
		if t == nil {
			for i := range box.Count() {
				dst[i] = 1
			}
		} else if err := t.Read32(ctx, box.Within(width), dst); err != nil {
			return err
		}
		for row := range box.Rows {
			values, by := dst[row*box.Cols:][:box.Cols], scales[(box.Row+row)/rowsPerScale-first]
			for i := range values {
				values[i] *= by
			}
		}
		return nil
	}
}
