package spectral

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"sync/atomic"

	"tensormorph/internal/analysis"
	"tensormorph/internal/compute"
	"tensormorph/internal/fault"
	"tensormorph/internal/linalg"
	"tensormorph/internal/tensor"
)

const mostUnits = 1024

// Part is one matrix of a unit.
type Part struct {
	Matrix tensor.Matrix
	// Shared is the side whose numbering all units share: Cols if a column stands for a channel of the residual
	// stream. Only Subspaces heeds it.
	Shared Side
}

// Unit is a head, an expert or a layer. Units that are compared have parts of the same shapes, in the same order.
type Unit []Part

// Measure is a way to compare units.
type Measure int

const (
	// Weights is the cosine between all of two units' values.
	Weights Measure = iota
	// Subspaces is the mean squared cosine of the angles between two parts' principal subspaces on the shared side,
	// averaged over the parts. Reordering a unit's hidden neurons does not change it.
	Subspaces
)

// Similarity compares each two of Count units.
type Similarity struct {
	Count int
	// Values is Count × Count. It is NaN for a unit of zeros.
	Values []float64
	// Rank is the largest dimension of the subspaces, and Chance what random ones would score. Both are 0 for Weights.
	Rank   int
	Chance float64
	// Estimate says that the subspaces come from an iteration.
	Estimate bool
	// NonFinite is how many values were taken for 0.
	NonFinite int64
}

// Compare measures each two units.
func Compare(ctx context.Context, env *analysis.Env, units []Unit, by Measure) (Similarity, error) {
	if err := CheckUnits(units, by); err != nil {
		return Similarity{}, err
	}
	return similarityJob(units, by).do(ctx, env)
}

// KnownSimilarity is Compare if that takes no work.
func KnownSimilarity(env *analysis.Env, units []Unit, by Measure) (Similarity, bool) {
	if CheckUnits(units, by) != nil {
		return Similarity{}, false
	}
	return similarityJob(units, by).recall(env)
}

// CompareWork is about how many multiply-adds Compare takes if nothing is known.
func CompareWork(units []Unit, by Measure) (work float64) {
	if len(units) == 0 {
		return 0
	}
	for _, part := range units[0] {
		layout := part.Matrix.Layout
		if by == Subspaces {
			work += subspacesWork(part, len(units))
		} else {
			work += linalg.GramWork(layout.Rows*layout.Cols, len(units)) + surveyWork(layout)*float64(len(units))
		}
	}
	return work
}

// Similarities is the Values of Compare as a lazy tensor.
func Similarities(env *analysis.Env, units []Unit, by Measure) (*tensor.Computed, error) {
	if err := CheckUnits(units, by); err != nil {
		return nil, err
	}
	var inputs []tensor.Plane
	for _, unit := range units {
		for _, part := range unit {
			inputs = append(inputs, tensor.Plane{Role: fmt.Sprintf("input%d", len(inputs)), Tensor: part.Matrix.Tensor})
		}
	}
	comparison, count := similarityJob(units, by), int64(len(units))
	compared, err := newPass(env, 1, 2*count*count, func(int64) job[Similarity] { return comparison })
	if err != nil {
		return nil, err
	}
	return stack[Similarity]{
		key: comparison.key, shape: tensor.Shape{count, count}, rows: count, cols: count, inputs: inputs, pass: compared,
		fill: func(_ context.Context, _ int64, found Similarity, box tensor.Box, dst []float32) error {
			for i := range box.Count() {
				dst[i] = float32(found.Values[(box.Row+i/box.Cols)*count+box.Col+i%box.Cols])
			}
			return nil
		},
	}.tensor(), nil
}

// CheckUnits says why Compare would refuse the units. It reads only headers.
func CheckUnits(units []Unit, by Measure) error {
	if len(units) == 0 || len(units[0]) == 0 {
		return fault.New("", "there is nothing to compare").WithCure("choose heads, experts or layers that have weights")
	}
	if len(units) > mostUnits {
		return fault.New("", "%d are too many to compare with each other", len(units)).WithCure("choose at most %d", mostUnits)
	}
	const cure = "compare only those that are built alike"
	for number, unit := range units {
		if len(unit) != len(units[0]) {
			return fault.New("", "number %d has %d matrices, and the first has %d", number, len(unit), len(units[0])).WithCure(cure)
		}
		for i, part := range unit {
			if err := checkMatrix(part.Matrix); err != nil {
				return err
			}
			own, first := part.Matrix.Layout, units[0][i].Matrix.Layout
			if own.Rows != first.Rows || own.Cols != first.Cols || part.Shared != units[0][i].Shared {
				return fault.New("", "number %d has a matrix of %d × %d where the first has one of %d × %d",
					number, own.Rows, own.Cols, first.Rows, first.Cols).WithCure(cure)
			}
		}
	}
	if by == Subspaces {
		return checkSubspaces(units)
	}
	return nil
}

func similarityJob(units []Unit, by Measure) job[Similarity] {
	digest := sha256.New()
	for _, unit := range units {
		for _, part := range unit {
			_, _ = fmt.Fprintf(digest, "%q %s;", part.Matrix.Tensor.Identity(), keyOf(part.Matrix, "part", part.Shared))
		}
	}
	compare := compareWeights
	if by == Subspaces {
		compare = compareSubspaces
	}
	first := units[0][0].Matrix
	return job[Similarity]{
		label: "Similarity", of: first.Tensor.Identity(), work: CompareWork(units, by),
		key: keyOf(first, "similarity", by, len(units), fmt.Sprintf("%x", digest.Sum(nil))),
		run: func(ctx context.Context, engine linalg.Engine) (Similarity, error) {
			return compare(ctx, engine, units)
		},
	}
}

func compareWeights(ctx context.Context, engine linalg.Engine, units []Unit) (Similarity, error) {
	var nonFinite atomic.Int64
	products := compute.NewMatrix[float64](len(units), len(units))
	for i, part := range units[0] {
		// A line is the values that all units have at one position.
		read := func(ctx context.Context, first int64, count int, room []float32) (compute.Matrix[float32], error) {
			values := compute.MatrixOf(room, len(units), count)
			for number, unit := range units {
				m := unit[i].Matrix
				run := tensor.Run(m.Layout.Position(m.Number, 0, 0)+first, int64(count))
				if err := m.Tensor.Read32(ctx, run, values.Row(number)); err != nil {
					return values, err
				}
			}
			_, replaced := clean(values.Data)
			nonFinite.Add(replaced)
			engine.Task.Add(surveyWeight * int64(len(values.Data)))
			return values.T(), nil
		}
		gram, err := engine.InnerProducts(ctx, linalg.Lines{Count: part.Matrix.Whole().Count(), Width: len(units), Read: read})
		if err != nil {
			return Similarity{}, err
		}
		for cell, value := range gram.Data {
			products.Data[cell] += value
		}
	}
	return Similarity{Count: len(units), Values: cosines(products), NonFinite: nonFinite.Load()}, nil
}

// cosines takes the lower triangle of the units' inner products.
func cosines(products compute.Matrix[float64]) []float64 {
	result := compute.NewMatrix[float64](products.Rows, products.Cols)
	for row := range products.Rows {
		for col, product := range products.Row(row)[:row+1] {
			cosine := product / math.Sqrt(products.At(row, row)*products.At(col, col))
			result.Row(row)[col] = max(-1, min(cosine, 1))
		}
	}
	mirror(result)
	return result.Data
}
