package whatif

import (
	"context"

	"tensormorph/internal/analysis"
	"tensormorph/internal/compute/quantise"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

// strip is some whole rows of one matrix. Its box is of outputs × inputs.
type strip struct {
	matrix int64
	box    tensor.Box
}

// strips cuts every matrix into strips of that many outputs.
func (w Weights) strips(height int64) (strips []strip) {
	if w.Tensor.Shape().Count() == 0 {
		return nil
	}
	for matrix := range w.Layout.Matrices {
		for first := int64(0); first < w.outputs(); first += height {
			box := tensor.Box{Row: first, Rows: min(height, w.outputs()-first), Cols: w.inputs()}
			strips = append(strips, strip{matrix, box})
		}
	}
	return strips
}

// bandHeight is how many outputs the CPU takes in one step.
func (w Weights) bandHeight() int64 { return max(1, stepValues/max(1, w.inputs())) }

// band is a strip that has been read.
type band struct {
	strip
	quantise.Lines
}

// lookAt reads a strip, and returns what look makes of it.
func lookAt[T any](ctx context.Context, w Weights, s strip, look func(band) T) (result T, err error) {
	values, release := tensor.Scratch[float32](s.box.Count())
	defer release()
	if err := w.read(ctx, s.matrix, s.box, values); err != nil {
		return result, err
	}
	return look(band{s, quantise.LinesOf(values, int(w.inputs()))}), nil
}

// eachStrip makes a step of each strip, and folds their results in order.
func eachStrip[T any](
	ctx context.Context, env *analysis.Env, strips []strip, work func(strip) (T, error), fold func(strip, T),
) error {
	const bytesPerValue = 3 * 4 // as stored, turned, and rounded
	var memory int64
	for _, s := range strips {
		memory = max(memory, bytesPerValue*s.box.Count())
	}
	var folded int
	step := func(i int) (T, error) { return work(strips[i]) }
	return schedule.Fold(ctx, env.Scheduler, len(strips), memory, step, func(result T) {
		fold(strips[folded], result)
		folded++
	})
}

// eachBand reads all the weights as steps, and folds what look makes of each band in their order.
func eachBand[T any](ctx context.Context, env *analysis.Env, w Weights, look func(band) T, fold func(int64, T)) error {
	return eachStrip(ctx, env, w.strips(w.bandHeight()),
		func(s strip) (T, error) { return lookAt(ctx, w, s, look) },
		func(s strip, result T) { fold(s.matrix, result) })
}

// surveyMatrices returns the extent of each matrix. The weights above its threshold take a second read.
func surveyMatrices(ctx context.Context, env *analysis.Env, w Weights, thresholded bool) ([]quantise.Extent, error) {
	extents := make([]quantise.Extent, w.Layout.Matrices)
	err := eachBand(ctx, env, w,
		func(b band) quantise.Extent { return quantise.ExtentOf(b.Values) },
		func(matrix int64, part quantise.Extent) { extents[matrix].Merge(part) })
	if err != nil || !thresholded {
		return extents, err
	}
	thresholds := make([]float32, len(extents))
	for matrix, whole := range extents {
		thresholds[matrix] = whole.Threshold()
	}
	err = eachBand(ctx, env, w,
		func(b band) quantise.Magnitudes { return quantise.Above(b.Values, thresholds[b.matrix]) },
		func(matrix int64, part quantise.Magnitudes) { extents[matrix].Above.Merge(part) })
	return extents, err
}
