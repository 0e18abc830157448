package whatif

import (
	"context"

	"tensormorph/internal/model"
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
	// Kept is left out of what Measure finds.
	Kept Kept
}

// WeightsOf follows what the adapter knows of the axes.
func WeightsOf(values *model.Values) Weights {
	return Weights{
		Tensor: values.Tensor, Layout: values.Layout, InOut: values.IsTransposed(), Buffer: values.Buffer,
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
	defer w.Kept.hide(box, dst)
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
