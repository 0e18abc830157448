package spectral

import (
	"context"
	"math"

	"tensormorph/internal/analysis"
	"tensormorph/internal/compute"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/linalg"
	"tensormorph/internal/tensor"
)

// keptCoordinates bounds the long factor of a matrix. A larger one is computed from the matrix as it is read.
const keptCoordinates = 4 << 20

// factors approximate a matrix after Map, with its long side as rows, by Coordinates × Directions.
type factors struct {
	Spectrum Spectrum
	Map      affine
	// Directions has orthonormal rows, in each of which the entry of the largest magnitude is positive.
	Directions compute.Matrix[float32]
	// Coordinates may be empty.
	Coordinates compute.Matrix[float32]
}

func (m method) keepsCoordinates() bool {
	return longSide(m.layout).countIn(m.layout) <= keptCoordinates/int64(m.rank)
}

func (m method) factorsWork() float64 {
	return m.work(m.rank) + float64(m.layout.Rows*m.layout.Cols)*float64(m.rank)
}

func (m method) factorsJob(matrix tensor.Matrix) job[factors] {
	label := "Singular vectors"
	if m.centred {
		label = "Principal components"
	}
	return job[factors]{
		label: label, of: matrix.Tensor.Identity(), key: keyOf(matrix, "factors", m.rank, m.centred), work: m.factorsWork(),
		run: func(ctx context.Context, engine linalg.Engine) (factors, error) {
			return m.factorise(ctx, engine, matrix, m.keepsCoordinates())
		},
	}
}

func (m method) factorise(
	ctx context.Context, engine linalg.Engine, matrix tensor.Matrix, withCoordinates bool,
) (f factors, err error) {
	found, err := m.decompose(ctx, engine, matrix, m.rank)
	if err != nil {
		return f, err
	}
	f = factors{Spectrum: found.spectrum, Map: found.reader.affine, Directions: found.Vectors}
	for row := range f.Directions.Rows {
		fixSign(f.Directions.Row(row))
	}
	if withCoordinates {
		f.Coordinates, err = engine.Project(ctx, found.reader.lines(longSide(m.layout)), f.Directions)
	}
	return f, err
}

func fixSign(direction []float32) {
	var extreme float64
	for _, value := range direction {
		if math.Abs(float64(value)) > math.Abs(extreme) {
			extreme = float64(value)
		}
	}
	linalg.Scale(direction, math.Copysign(1, extreme))
}

// truncated copies the first k directions, so that the rest can be freed, and leaves the coordinates out.
func (f factors) truncated(k int) factors {
	f.Directions, f.Coordinates = linalg.Convert[float32](f.Directions.Band(0, k)), compute.Matrix[float32]{}
	return f
}

// coordinates returns those of count lines from first, along k directions from firstDirection.
func (f factors) coordinates(
	ctx context.Context, env *analysis.Env, m tensor.Matrix, first, count int64, firstDirection, k int,
) (compute.Matrix[float32], error) {
	if f.Coordinates.Rows > 0 {
		return f.Coordinates.Cut(int(first), firstDirection, int(count), k), nil
	}
	directions := placement.FactorOf(f.Directions.Band(firstDirection, k))
	along := reader{m, f.Map}.lines(longSide(m.Layout)).Along(env.Backend, directions)
	return along.Read(ctx, first, int(count), make([]float32, count*int64(k)))
}

// toUnitLength is what turns the coordinates along a direction into a singular vector. It is 0 where they are noise.
func (f factors) toUnitLength(direction int) float64 {
	if value := f.Spectrum.Values[direction]; value > f.Spectrum.Noise {
		return 1 / (value * f.Map.Factor)
	}
	return 0
}
