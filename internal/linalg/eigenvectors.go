package linalg

import (
	"context"
	"math"

	"tensormorph/internal/compute"
)

const (
	inverseIterations = 3
	// clusterGap is the distance, relative to the norm, within which vectors have to be made orthogonal by hand.
	clusterGap = 1e-7
	// reflectorBlock reflections are applied as one product.
	reflectorBlock = 48
	vectorsPerStep = 16
)

// Vectors returns the orthonormal eigenvectors of the count largest values, as rows.
func (e Engine) Vectors(ctx context.Context, eigen Eigen, count int) (compute.Matrix[float64], error) {
	vectors, err := e.inverseIteration(ctx, eigen, count)
	for first := 1; first < vectors.Cols && err == nil; first += reflectorBlock {
		err = e.reflectBack(ctx, vectors, eigen.reduced.reflectors, first)
	}
	return vectors, err
}

// inverseIteration finds the eigenvectors of the tridiagonal matrix.
func (e Engine) inverseIteration(ctx context.Context, eigen Eigen, count int) (vectors compute.Matrix[float64], err error) {
	reduced, norm, random := eigen.reduced, eigen.reduced.norm(), newRandom()
	vectors = compute.NewMatrix[float64](count, len(reduced.diagonal))
	shifts, rows := make([]float64, count), make([]eliminated, vectors.Cols)
	cluster := 0 // the first vector whose value is close to the present one
	find := func(i int) {
		if reduced.scale > 0 {
			shifts[i] = eigen.Values[i] / reduced.scale
		}
		if i > 0 {
			// Equal shifts would all favour the same vector.
			shifts[i] = min(shifts[i], shifts[i-1]-10*epsilon*norm)
		}
		for shifts[cluster]-shifts[i] > clusterGap*norm {
			cluster++
		}
		vector, neighbours := vectors.Row(i), vectors.Band(cluster, i-cluster)
		fillNormal(vector, random)
		for range inverseIterations {
			reduced.solve(vector, shifts[i], epsilon*norm, rows)
			makeOrthonormal(vector, neighbours)
		}
		makeOrthonormal(vector, neighbours)
	}
	for i := 0; i < count && err == nil; {
		err = e.step(ctx, func() {
			for end := min(count, i+vectorsPerStep); i < end; i++ {
				find(i)
			}
		})
	}
	return vectors, err
}

func makeOrthonormal(vector []float64, others compute.Matrix[float64]) {
	for i := range others.Rows {
		addScaled(vector, -dot(vector, others.Row(i)), others.Row(i))
	}
	Scale(vector, 1/math.Sqrt(dot(vector, vector)))
}

// eliminated is a row of the triangular system that Gaussian elimination leaves, from its diagonal on.
type eliminated struct{ pivot, second, third, target float64 }

// solve replaces x by (T − shift)⁻¹ x. No pivot is let fall below floor, since the system is singular by design.
func (t tridiagonal) solve(x []float64, shift, floor float64, rows []eliminated) {
	upper := eliminated{pivot: t.diagonal[0] - shift, second: t.beside[0], target: x[0]}
	for i := range x {
		var lower eliminated
		if i+1 < len(x) {
			lower = eliminated{pivot: t.beside[i], second: t.diagonal[i+1] - shift, third: t.beside[i+1], target: x[i+1]}
		}
		if math.Abs(lower.pivot) > math.Abs(upper.pivot) {
			upper, lower = lower, upper
		}
		if math.Abs(upper.pivot) < floor {
			upper.pivot = math.Copysign(floor, upper.pivot)
		}
		rows[i] = upper
		ratio := lower.pivot / upper.pivot
		upper = eliminated{
			pivot:  lower.second - ratio*upper.second,
			second: lower.third - ratio*upper.third,
			target: lower.target - ratio*upper.target,
		}
	}
	var next, afterNext float64
	for i := len(x) - 1; i >= 0; i-- {
		x[i] = (rows[i].target - rows[i].second*next - rows[i].third*afterNext) / rows[i].pivot
		next, afterNext = x[i], next
	}
}

// reflectBack applies to the vectors the block of reflections that begins with the one in row first.
func (e Engine) reflectBack(ctx context.Context, vectors, reflectors compute.Matrix[float64], first int) error {
	count := min(reflectorBlock, reflectors.Rows-first)
	block := compute.NewMatrix[float64](count, first+count-1)
	for i := range count {
		copy(block.Row(i), reflectors.Row(first + i)[:first+i])
	}
	overlaps, err := Multiply(ctx, e, block, block.T())
	if err != nil {
		return err
	}
	return e.steps(ctx, (vectors.Rows+tileSide-1)/tileSide, stepMemory, func(i int) error {
		band := vectors.Cut(i*tileSide, 0, tileSide, block.Cols)
		weights := compute.NewMatrix[float64](band.Rows, count)
		multiplyAdd(e, weights, band, block.T())
		for row := range band.Rows {
			// Each reflection sees what the earlier ones have added.
			added := weights.Row(row)
			for k := range added {
				added[k] = -added[k] - dot(added[:k], overlaps.Row(k))
			}
		}
		multiplyAdd(e, band, weights, block)
		return nil
	})
}
