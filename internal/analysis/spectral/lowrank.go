package spectral

import (
	"context"

	"tensormorph/internal/analysis"
	"tensormorph/internal/compute"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/linalg"
	"tensormorph/internal/tensor"
)

// Values is the top k singular values of each matrix, or for a k of 0 as many as SingularValues gives.
func Values(env *analysis.Env, t tensor.Tensor, layout tensor.Layout, k int) (*tensor.Computed, error) {
	whole := tensor.Matrix{Tensor: t, Layout: layout}
	if err := checkSpectrum(whole, k); err != nil {
		return nil, err
	}
	count := int64(min(affordable(layout, k), fullRank(layout)))
	spectra, err := newPass(env, layout.Matrices, 2*int64(fullRank(layout)), func(matrix int64) job[Spectrum] {
		return spectrumJob(tensor.Matrix{Tensor: t, Layout: layout, Number: matrix}, k)
	})
	if err != nil {
		return nil, err
	}
	return stack[Spectrum]{
		key: keyOf(whole, "values", count), shape: stacked(t, layout, count), rows: 1, cols: count,
		inputs: inputOf(t), pass: spectra,
		fill: func(_ context.Context, _ int64, spectrum Spectrum, box tensor.Box, dst []float32) error {
			for i, value := range spectrum.Values[box.Col:][:box.Cols] {
				dst[i] = float32(value)
			}
			return nil
		},
	}.tensor(), nil
}

// factored is a stack of matrices with the pass that factorises each to rank k.
type factored struct {
	env    *analysis.Env
	tensor tensor.Tensor
	layout tensor.Layout
	k      int
	pass   *pass[factors]
}

func newFactored(env *analysis.Env, t tensor.Tensor, layout tensor.Layout, k int, centred bool) (f factored, err error) {
	f = factored{env: env, tensor: t, layout: layout, k: min(k, fullRank(layout))}
	how, err := factorsMethod(f.matrix(0), k, centred)
	if err != nil {
		return f, err
	}
	size := int64(fullRank(layout)) * int64(f.k+2)
	if centred {
		size += 4 * layout.Cols
	}
	f.pass, err = newPass(env, layout.Matrices, size, func(matrix int64) job[factors] {
		return how.factorsJob(f.matrix(matrix))
	})
	if err == nil && layout.Matrices > max(1, mostHeld/4/int64(how.rank)/(layout.Rows+layout.Cols)) {
		f.pass.keep = func(whole factors) factors { return whole.truncated(f.k) }
	}
	return f, err
}

func factorsMethod(m tensor.Matrix, k int, centred bool) (how method, err error) {
	if err := checkMatrix(m); err != nil {
		return how, err
	}
	if err := checkRank(m.Layout, k); err != nil {
		return how, err
	}
	how = methodFor(m.Layout, k)
	if how.centred = centred; centred {
		err = checkSurvey(m.Layout, Cols)
	}
	return how, err
}

func (f factored) matrix(number int64) tensor.Matrix {
	return tensor.Matrix{Tensor: f.tensor, Layout: f.layout, Number: number}
}

// LowRank is the best approximation of rank k to each matrix, in the tensor's shape.
func LowRank(env *analysis.Env, t tensor.Tensor, layout tensor.Layout, k int) (*tensor.Computed, error) {
	f, err := newFactored(env, t, layout, k, false)
	if err != nil {
		return nil, err
	}
	return stack[factors]{
		key: keyOf(f.matrix(0), "low rank", f.k), shape: t.Shape(), rows: layout.Rows, cols: layout.Cols,
		inputs: inputOf(t), pass: f.pass, fill: f.reconstruct,
	}.tensor(), nil
}

func (f factored) reconstruct(ctx context.Context, matrix int64, found factors, box tensor.Box, dst []float32) error {
	// A narrow box could otherwise need far more coordinates than it has cells.
	const linesAtOnce = 1024
	side, lines := longSide(f.layout), compute.MatrixOf(dst, int(box.Rows), int(box.Cols))
	if side == Cols {
		box, lines = box.Transposed(), lines.T()
	}
	directions := placement.FactorOf(found.Directions.Cut(0, int(box.Col), f.k, int(box.Cols)))
	clear(dst)
	for done := int64(0); done < box.Rows; done += linesAtOnce {
		count := min(linesAtOnce, box.Rows-done)
		coordinates, err := found.coordinates(ctx, f.env, f.matrix(matrix), box.Row+done, count, 0, f.k)
		if err != nil {
			return err
		}
		err = f.env.Backend.MultiplyAdd(ctx, lines.Band(int(done), int(count)), placement.FactorOf(coordinates), directions)
		if err != nil {
			return err
		}
	}
	linalg.Scale(dst, 1/found.Map.Factor)
	return ctx.Err()
}
