package workspace

import (
	"context"
	"math"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

const mostNormBins = 8192

// NormsRequest asks for the norms of Count rows or columns from First, in at most so many Bins.
type NormsRequest struct {
	Matrix       int64
	Axis         string // "rows" or "cols"
	First, Count int64
	Bins         int64
}

// Norms takes the norms of a matrix's rows or columns from the index.
func (m *Model) Norms(ctx context.Context, node *model.Node, request NormsRequest) (api.Norms, error) {
	if err := m.ready(ctx, node); err != nil && recordOf(node) == nil && !m.isIndexedFromAfar(node) {
		return api.Norms{}, err
	}
	if request.Axis != alongRows && request.Axis != alongCols {
		return api.Norms{}, fault.New(request.Axis, "no such side of a matrix").WithCure("use rows or cols")
	}
	if min(request.Matrix, request.First, request.Count) < 0 || request.Matrix >= node.Layout.Matrices {
		return api.Norms{}, outside(node)
	}
	matrix := node.Matrix(request.Matrix)
	both, err := m.workspace.index.Norms(schedule.WithPriority(ctx, schedule.Visible), matrix)
	if err != nil {
		return api.Norms{}, err
	}
	if request.Axis == alongCols {
		return binNorms(both.Cols, request), nil
	}
	return binNorms(both.Rows, request), nil
}

// binNorms puts the edges of its bins at multiples of a power of two, so that they do not shimmer as the run moves.
func binNorms(norms []float64, request NormsRequest) api.Norms {
	binned := api.Norms{First: request.First, Step: 1, Low: []float64{}, High: []float64{}, HighAt: []int64{}}
	length := int64(len(norms))
	if length == 0 {
		return binned
	}
	norms = slices.Clone(norms)
	for i, norm := range norms {
		norms[i] = min(norm, math.MaxFloat64) // the squares of huge values overflow, and JSON has no infinity
	}
	if request.First < length && request.Count > 0 {
		end := request.First + min(request.Count, length-request.First)
		for tensor.CeilDiv(end, binned.Step)-request.First/binned.Step > min(max(request.Bins, 1), mostNormBins) {
			binned.Step *= 2
		}
		binned.First -= binned.First % binned.Step
		for first := binned.First; first < end; first += binned.Step {
			bin := norms[first:min(first+binned.Step, length)]
			high := slices.Max(bin)
			binned.Low, binned.High = append(binned.Low, slices.Min(bin)), append(binned.High, high)
			binned.HighAt = append(binned.HighAt, first+int64(slices.Index(bin, high)))
		}
	}
	binned.Least, binned.Greatest = slices.Min(norms), slices.Max(norms)
	binned.Median = stats.Quantile(norms, 0.5)
	return binned
}
