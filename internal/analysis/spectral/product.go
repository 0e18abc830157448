package spectral

import (
	"context"
	"math"

	"tensormorph/internal/analysis"
	"tensormorph/internal/compute"
	"tensormorph/internal/linalg"
	"tensormorph/internal/progress"
	"tensormorph/internal/tensor"
)

// Product is the best approximation of some rank k to a matrix, as Left × Right. Left is [rows, k] and Right is
// [k, cols], both row-major. Column i of the one and row i of the other have the length √σᵢ.
type Product struct {
	Left, Right compute.Matrix[float32]
	// NonFinite is how many cells were taken for 0.
	NonFinite int64
}

// ProductWork is the multiply-adds that BestProduct takes at most, or the error with which it would refuse.
func ProductWork(m tensor.Matrix, k int) (float64, error) {
	how, err := factorsMethod(m, k, false)
	if err != nil {
		return 0, err
	}
	return how.factorsWork(), nil
}

// BestProduct shares its work with LowRank. A k beyond the full rank stands for the full rank.
func BestProduct(ctx context.Context, env *analysis.Env, m tensor.Matrix, k int) (Product, error) {
	how, err := factorsMethod(m, k, false)
	if err != nil {
		return Product{}, err
	}
	found, err := how.factorsJob(m).do(ctx, env)
	if err != nil {
		return Product{}, err
	}
	k = min(k, fullRank(m.Layout))
	short, long := found.Directions.Band(0, k), found.Coordinates
	if long.Rows == 0 {
		err = env.Job(ctx, "Singular vectors", m.Layout.Rows*m.Layout.Cols*int64(k), func(ctx context.Context, task *progress.Task) error {
			engine := linalg.Engine{Scheduler: env.Scheduler, Backend: env.Backend, Task: task}
			long, err = engine.Project(ctx, reader{m, found.Map}.lines(longSide(m.Layout)), short)
			return err
		})
		if err != nil {
			return Product{}, err
		}
	}
	long = long.Cut(0, 0, long.Rows, k)

	forLong, forShort := balance(long, 1/found.Map.Factor)
	product := Product{NonFinite: found.Spectrum.NonFinite}
	if longSide(m.Layout) == Rows {
		product.Left, product.Right = scaledColumns(long, forLong), scaledRows(short, forShort)
	} else {
		product.Left, product.Right = scaledColumns(short.T(), forShort), scaledRows(long.T(), forLong)
	}
	return product, nil
}

// balance gives the factors that share each singular value out between coordinates, in some unit, and their direction.
func balance(coordinates compute.Matrix[float32], unit float64) (forCoordinates, forDirections []float64) {
	squares := make([]float64, coordinates.Cols)
	for row := range coordinates.Rows {
		for col := range squares {
			value := float64(coordinates.At(row, col))
			squares[col] += value * value
		}
	}
	forCoordinates, forDirections = make([]float64, len(squares)), make([]float64, len(squares))
	for i, sum := range squares {
		if sum > 0 {
			forDirections[i] = math.Sqrt(math.Sqrt(sum) * unit)
			forCoordinates[i] = unit / forDirections[i]
		}
	}
	return forCoordinates, forDirections
}

func scaledColumns(m compute.Matrix[float32], factors []float64) compute.Matrix[float32] {
	return scaled(m, func(_, col int) float64 { return factors[col] })
}

func scaledRows(m compute.Matrix[float32], factors []float64) compute.Matrix[float32] {
	return scaled(m, func(row, _ int) float64 { return factors[row] })
}

func scaled(m compute.Matrix[float32], factor func(row, col int) float64) compute.Matrix[float32] {
	result := compute.NewMatrix[float32](m.Rows, m.Cols)
	for row := range m.Rows {
		out := result.Row(row)
		for col := range out {
			out[col] = float32(float64(m.At(row, col)) * factor(row, col))
		}
	}
	return result
}
