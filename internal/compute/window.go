package compute

import (
	"context"

	"tensormorph/internal/tensor"
)

const (
	// widestSkippedGap is the most bytes between a window's rows that are lent with them. Beyond it, mapping the pages
	// costs more than reading each row alone.
	widestSkippedGap = 16 << 10
	// gatheredStepBytes stay in the processor's cache between the reading and the kernel.
	gatheredStepBytes = 512 << 10
)

// Window is a Source for a box that may be far narrower than its matrix. It decodes no type that the kernels know.
type Window struct{ Source }

// WindowOf prepares to read a box.
func WindowOf(matrix tensor.Matrix, box tensor.Box) Window {
	window := Window{Source: SourceOf(matrix, box)}
	if raw := lenderOf(matrix.Tensor); raw != nil {
		window.raw, window.dtype = raw, matrix.Tensor.DType()
	}
	return window
}

// gathers reports whether the rows of a box lie so far apart that each is copied alone.
func (w Window) gathers(box tensor.Box) bool {
	return w.IsRaw() && (w.matrix.Layout.Cols-box.Cols)*w.ValueSize() > widestSkippedGap
}

// StepValues is how many values of the box are worth one step, and memory is what that step holds.
func (w Window) StepValues(box tensor.Box) (count, memory int64) {
	if !w.IsRaw() || w.gathers(box) {
		return gatheredStepBytes / w.ValueSize(), gatheredStepBytes
	}
	return StepBytes / w.ValueSize() * box.Cols / max(w.matrix.Layout.Cols, 1), StepBytes
}

// Lend calls use with a piece of the box, which is valid until it returns.
func (w Window) Lend(ctx context.Context, piece tensor.Box, use func(Block) error) error {
	if piece.Rows == 1 || !w.gathers(piece) {
		return w.Source.Lend(ctx, piece, use)
	}
	region, pitch := w.matrix.Region(piece), piece.Cols*w.ValueSize()
	data, release := tensor.Scratch[byte](piece.Rows * pitch)
	defer release()
	for row := range piece.Rows {
		err := w.raw.LendRaw(ctx, tensor.Run(region.Start+row*region.Stride, piece.Cols), func(stored []byte) error {
			copy(data[row*pitch:], stored)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return use(Block{DType: w.dtype, Data: data, Rows: int(piece.Rows), Cols: int(piece.Cols), Pitch: int(pitch)})
}
