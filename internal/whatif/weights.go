package whatif

import (
	"context"
	"math"

	"tensormorph/internal/analysis"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

const (
	stepValues = 128 << 10
	// mostInputs bounds a step's memory, since a step holds whole rows.
	mostInputs = 1 << 22
)

// Weights is a tensor as a quantiser sees it: matrices with a row of inputs for each output.
type Weights struct {
	Tensor tensor.Tensor
	Layout tensor.Layout
	// InOut says that the matrices are stored transposed, so that the quantiser's rows are their columns.
	InOut            bool
	Buffer, Captured bool
}

// WeightsOf follows what the adapter knows of the axes.
func WeightsOf(values *model.Values) Weights {
	rank := len(values.Tensor.Shape())
	endsInMatrix := values.Layout.RowAxis == rank-2 && values.Layout.ColAxis == rank-1
	return Weights{
		Tensor: values.Tensor, Layout: values.Layout, InOut: endsInMatrix && values.StoredInOut(), Buffer: values.Buffer,
		Captured: values.Capture != nil,
	}
}

// WhySkipped says why quantisers leave the tensor alone, whatever the scheme. It is empty if they do not.
func (w Weights) WhySkipped() string {
	switch {
	case w.Captured:
		return "what a run has captured is no weight"
	case tensor.WhyUnreadable(w.Tensor) != nil:
		return "the values cannot be read"
	case w.Tensor.Shape().Count() == 0:
		return "there are no values"
	case w.Buffer:
		return "buffers are not learned weights"
	case w.Tensor.DType().IsInteger() || w.Tensor.DType() == tensor.C64:
		return "only real floating-point values are quantised"
	case w.outputs() == 1 || w.inputs() == 1:
		return "quantisers leave vectors, such as biases and norms, as they are"
	}
	return w.whyTooLong()
}

func (w Weights) whyTooLong() string {
	if w.inputs() > mostInputs {
		return "a row has more than 4,194,304 inputs"
	}
	return ""
}

func (w Weights) inputs() int64 {
	if w.InOut {
		return w.Layout.Rows
	}
	return w.Layout.Cols
}

func (w Weights) outputs() int64 {
	if w.InOut {
		return w.Layout.Cols
	}
	return w.Layout.Rows
}

// oriented turns a box of outputs × inputs into one of the stored matrix, or back.
func (w Weights) oriented(box tensor.Box) tensor.Box {
	if w.InOut {
		return box.Transposed()
	}
	return box
}

// read writes a box of outputs × inputs to dst, output after output.
func (w Weights) read(ctx context.Context, matrix int64, box tensor.Box, dst []float32) error {
	stored := w.oriented(box)
	region := w.Layout.Box(matrix, stored.Row, stored.Col, stored.Rows, stored.Cols)
	if !w.InOut {
		return w.Tensor.Read32(ctx, region, dst)
	}
	asStored, release := tensor.Scratch[float32](box.Count())
	defer release()
	if err := w.Tensor.Read32(ctx, region, asStored); err != nil {
		return err
	}
	tensor.Transpose(dst, asStored, stored.Rows, stored.Cols)
	return nil
}

// band is some whole rows of one matrix.
type band struct {
	matrix int64
	values []float32
	// nonFinite lists where values holds a 0 in place of NaN or an infinity.
	nonFinite []int32
}

// eachBand reads all the weights as steps, and folds what look makes of each band in their order.
func eachBand[T any](ctx context.Context, env *analysis.Env, w Weights, look func(band) T, fold func(int64, T)) error {
	if w.Tensor.Shape().Count() == 0 {
		return nil
	}
	height := max(1, stepValues/w.inputs())
	perMatrix := tensor.CeilDiv(w.outputs(), height)
	work := func(i int) (result T, err error) {
		matrix, first := int64(i)/perMatrix, int64(i)%perMatrix*height
		box := tensor.Box{Row: first, Rows: min(height, w.outputs()-first), Cols: w.inputs()}
		values, release := tensor.Scratch[float32](box.Count())
		defer release()
		if err := w.read(ctx, matrix, box, values); err != nil {
			return result, err
		}
		return look(band{matrix: matrix, values: values, nonFinite: zeroNonFinite(values)}), nil
	}
	var folded int64
	const bytesPerValue = 3 * 4 // as stored, turned, and rounded
	memory := bytesPerValue * height * w.inputs()
	return schedule.Fold(ctx, env.Scheduler, int(w.Layout.Matrices*perMatrix), memory, work, func(result T) {
		fold(folded/perMatrix, result)
		folded++
	})
}

// zeroNonFinite keeps NaN and infinities from setting a scale, and returns where they were.
func zeroNonFinite(values []float32) (places []int32) {
	if _, _, sum := spanOf(values); sum < math.Inf(1) {
		return nil
	}
	for i, value := range values {
		if !isFinite(value) {
			values[i] = 0
			places = append(places, int32(i))
		}
	}
	return places
}

func isFinite(value float32) bool { return abs(value) <= math.MaxFloat32 }

// surveyMatrices returns the extent of each matrix. The weights above its threshold take a second read.
func surveyMatrices(ctx context.Context, env *analysis.Env, w Weights, thresholded bool) ([]extent, error) {
	extents := make([]extent, w.Layout.Matrices)
	err := eachBand(ctx, env, w,
		func(b band) extent { return extentOf(b.values) },
		func(matrix int64, part extent) { extents[matrix].merge(part) })
	if err != nil || !thresholded {
		return extents, err
	}
	thresholds := make([]float32, len(extents))
	for matrix, whole := range extents {
		thresholds[matrix] = whole.threshold()
	}
	err = eachBand(ctx, env, w,
		func(b band) magnitudes { return sumAbove(b.values, thresholds[b.matrix]) },
		func(matrix int64, part magnitudes) { extents[matrix].above.merge(part) })
	return extents, err
}
