package align

import (
	"context"
	"fmt"
	"math"

	"tensormorph/internal/tensor"
)

// withoutOffset gives b's values with a's offset, where one of them holds the other's + 1.
//
// The converter's sum was rounded, and no subtraction brings the lost bits back. So where it would have turned the one
// value into the other, b reads as a's value.
func withoutOffset(a, b tensor.Tensor, addedToB bool) tensor.Tensor {
	shape, width := b.Shape(), tensor.LayoutOf(b.Shape()).Cols
	original, converted, offset, formula := b, a, float32(1), "stored + 1"
	if addedToB {
		original, converted, offset, formula = a, b, -1, "stored − 1"
	}
	fill := func(ctx context.Context, box tensor.Box, dst []float32) error {
		own, release := tensor.Scratch[float32](box.Count())
		defer release()
		if err := a.Read32(ctx, box.Within(width), own); err != nil {
			return err
		}
		if err := b.Read32(ctx, box.Within(width), dst); err != nil {
			return err
		}
		for i, value := range dst {
			before, after := value, own[i]
			if addedToB {
				before, after = after, before
			}
			if dst[i] += offset; isOneMore(before, after, original.DType(), converted.DType()) {
				dst[i] = own[i]
			}
		}
		return nil
	}
	explain := func(ctx context.Context, position int64) (tensor.Scalar, error) {
		stored, err := b.Scalar(ctx, position)
		terms := []tensor.Term{{Label: "stored", Value: stored.Value}}
		return tensor.Scalar{File: stored.File, Offset: stored.Offset, Formula: formula, Terms: terms}, err
	}
	return tensor.NewComputed(tensor.Recipe{
		Shape: shape, DType: tensor.F32, Key: fmt.Sprint("norm offset ", offset), Width: width, Fill: fill, Explain: explain,
		Inputs: []tensor.Plane{{Role: "stored", Tensor: b}, {Role: "counterpart", Tensor: a}},
	})
}

// isOneMore follows llama.cpp's converter, which adds in F16 to an F16 tensor and in F32 to any other.
func isOneMore(before, after float32, from, to tensor.DType) bool {
	const digitsOfF16, digitsOfBF16 = 11, 8
	sum := before + 1
	switch {
	case sum == after:
		return true
	case to == tensor.BF16:
		return rounded(sum, digitsOfBF16) == after
	case from == tensor.F16 || to == tensor.F16:
		return rounded(sum, digitsOfF16) == after
	}
	return false
}

// rounded keeps so many binary digits.
func rounded(value float32, digits int) float32 {
	fraction, exponent := math.Frexp(float64(value))
	return float32(math.Ldexp(math.RoundToEven(math.Ldexp(fraction, digits)), exponent-digits))
}
