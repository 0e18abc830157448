package live

import (
	"math"

	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/tensor"
	"tensormorph/internal/trace/origin"
)

// lowest is each type's most negative number, with which libraries fill a mask.
var lowest = map[tensor.DType]float64{
	tensor.F16: -65504, tensor.BF16: -0x1.fep127, tensor.F32: -math.MaxFloat32, tensor.F64: -math.MaxFloat64,
}

// isMasked recognises what says "never attend here" by −Inf or by its type's lowest number. The rest may be zeros, or
// small scores or biases, as T5 hands them on.
func isMasked(capture *tmrun.Capture) bool {
	const largestScore, nearly = 1e3, 0.99
	summary := capture.Summary()
	if summary.NaN+summary.Inf > 0 {
		return origin.HasMaskInfinities(capture)
	}
	floor, isFloat := lowest[capture.DType]
	isForward := capture.Kind == tmrun.Input || capture.Kind == tmrun.Output
	return isFloat && isForward && summary.Min <= nearly*floor && summary.Max < largestScore
}
