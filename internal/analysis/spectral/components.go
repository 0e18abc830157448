package spectral

import (
	"context"

	"tensormorph/internal/analysis"
	"tensormorph/internal/compute"
	"tensormorph/internal/tensor"
)

// PCA says how much of the rows' variance the top principal components hold.
type PCA struct {
	// Variances are those of the scores, with rows − 1 as the divisor.
	Variances []float64
	// Explained are their shares of the total, and NaN if all rows are equal.
	Explained []float64
	Estimate  bool
	// NonFinite is how many cells were taken for 0.
	NonFinite int64
}

// PrincipalComponents describes the top k components, and shares its work with Components and Scores.
func PrincipalComponents(ctx context.Context, env *analysis.Env, m tensor.Matrix, k int) (PCA, error) {
	how, err := factorsMethod(m, k, true)
	if err != nil {
		return PCA{}, err
	}
	found, err := how.factorsJob(m).do(ctx, env)
	spectrum := found.Spectrum.top(k)
	pca := PCA{Estimate: spectrum.Estimate, NonFinite: spectrum.NonFinite}
	for _, value := range spectrum.Values {
		pca.Variances = append(pca.Variances, value*value/float64(max(1, m.Layout.Rows-1)))
		pca.Explained = append(pca.Explained, value*value/spectrum.Energy)
	}
	return pca, err
}

// Components is the top k principal components of each matrix's centred rows, as [k, cols].
func Components(env *analysis.Env, t tensor.Tensor, layout tensor.Layout, k int) (*tensor.Computed, error) {
	f, err := newFactored(env, t, layout, k, true)
	if err != nil {
		return nil, err
	}
	return stack[factors]{
		key: keyOf(f.matrix(0), "components", f.k), shape: stacked(t, layout, int64(f.k), layout.Cols),
		rows: int64(f.k), cols: layout.Cols, inputs: inputOf(t), pass: f.pass,
		fill: func(ctx context.Context, matrix int64, found factors, box tensor.Box, dst []float32) error {
			out := compute.MatrixOf(dst, int(box.Rows), int(box.Cols)).T()
			return f.singularVectors(ctx, matrix, found, Cols, box.Transposed(), out, func(int) float64 { return 1 })
		},
	}.tensor(), nil
}

// Scores is the coordinates of each matrix's centred rows along its top k components, as [rows, k].
func Scores(env *analysis.Env, t tensor.Tensor, layout tensor.Layout, k int) (*tensor.Computed, error) {
	f, err := newFactored(env, t, layout, k, true)
	if err != nil {
		return nil, err
	}
	return stack[factors]{
		key: keyOf(f.matrix(0), "scores", f.k), shape: stacked(t, layout, layout.Rows, int64(f.k)),
		rows: layout.Rows, cols: int64(f.k), inputs: inputOf(t), pass: f.pass,
		fill: func(ctx context.Context, matrix int64, found factors, box tensor.Box, dst []float32) error {
			out := compute.MatrixOf(dst, int(box.Rows), int(box.Cols))
			return f.singularVectors(ctx, matrix, found, Rows, box, out, func(i int) float64 { return found.Spectrum.Values[i] })
		},
	}.tensor(), nil
}

// singularVectors fills out with a box of the matrix that has a row for each line of a side, and a singular vector of
// the given length in each column.
func (f factored) singularVectors(
	ctx context.Context, matrix int64, found factors, side Side, box tensor.Box, out compute.Matrix[float32],
	length func(vector int) float64,
) (err error) {
	isLong := side == longSide(f.layout)
	var source compute.Matrix[float32]
	if isLong {
		source, err = found.coordinates(ctx, f.env, f.matrix(matrix), box.Row, box.Rows, int(box.Col), out.Cols)
	} else {
		source = found.Directions.T().Cut(int(box.Row), int(box.Col), out.Rows, out.Cols)
	}
	if err != nil {
		return err
	}
	for col := range out.Cols {
		factor := length(int(box.Col) + col)
		if isLong {
			factor *= found.toUnitLength(int(box.Col) + col)
		}
		for row := range out.Rows {
			out.Data[row*out.RowStride+col*out.ColStride] = float32(float64(source.At(row, col)) * factor)
		}
	}
	return nil
}
