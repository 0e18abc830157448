package linalg

import (
	"context"
	"math"
	"slices"

	"tensormorph/internal/compute"
)

const (
	epsilon       = 0x1p-52
	valuesPerStep = 64
)

// Eigen holds the eigenvalues of a symmetric matrix, and what it takes to find its eigenvectors.
type Eigen struct {
	// Values descend. Each is right to a few times 1e-16 of the largest magnitude.
	Values  []float64
	reduced tridiagonal
}

// Decompose reads the lower triangle of a symmetric matrix, and keeps the matrix as its own memory.
func (e Engine) Decompose(ctx context.Context, a compute.Matrix[float64]) (Eigen, error) {
	reduced, err := e.tridiagonalise(ctx, a)
	values, beside, tolerance := slices.Clone(reduced.diagonal), slices.Clone(reduced.beside), epsilon*reduced.norm()
	for last := len(values) - 1; last > 0 && err == nil; {
		err = e.step(ctx, func() {
			for stop := max(0, last-valuesPerStep); last > stop; last-- {
				for math.Abs(beside[last-1]) > tolerance {
					first := last - 1
					for first > 0 && math.Abs(beside[first-1]) > tolerance {
						first--
					}
					chase(values[first:last+1], beside[first:last])
				}
			}
		})
	}
	Scale(values, reduced.scale)
	slices.Sort(values)
	slices.Reverse(values)
	return Eigen{Values: values, reduced: reduced}, err
}

// norm is within a factor of three of the largest eigenvalue's magnitude.
func (t tridiagonal) norm() float64 {
	norm := 1.0
	for i, value := range t.diagonal {
		norm = max(norm, math.Abs(value), math.Abs(t.beside[i]))
	}
	return norm
}

// chase is one implicit QR step with Wilkinson's shift, which drives the last value beside the diagonal to zero.
func chase(diagonal, beside []float64) {
	last := len(beside)
	half, corner := (diagonal[last-1]-diagonal[last])/2, beside[last-1]
	shift := diagonal[last] - corner*corner/(half+math.Copysign(math.Hypot(half, corner), half))
	kept, bulge := diagonal[0]-shift, beside[0]
	for k := range last {
		cos, sin, length := 1.0, 0.0, math.Sqrt(kept*kept+bulge*bulge)
		if length > 0 {
			cos, sin = kept/length, bulge/length
		}
		if k > 0 {
			beside[k-1] = length
		}
		turn := sin*(diagonal[k+1]-diagonal[k]) + 2*cos*beside[k]
		diagonal[k] += sin * turn
		diagonal[k+1] -= sin * turn
		beside[k] = cos*turn - beside[k]
		if k+1 < last {
			kept, bulge = beside[k], sin*beside[k+1]
			beside[k+1] *= cos
		}
	}
}

// Roots returns the square roots of the values, of which rounding may have made some negative.
func (e Eigen) Roots() []float64 {
	roots := make([]float64, len(e.Values))
	for i, value := range e.Values {
		roots[i] = math.Sqrt(max(value, 0))
	}
	return roots
}
