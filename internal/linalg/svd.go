package linalg

import (
	"context"

	"tensormorph/internal/compute"
)

// SVD holds singular values and right singular vectors.
type SVD struct {
	// Values descend.
	Values []float64
	// Vectors are rows, one for each of the first values.
	Vectors compute.Matrix[float32]
	// Rest sketches how the values that are not listed are spread.
	Rest []Mass
}

// Mass stands for a share of some singular values, which lie around Value.
type Mass struct {
	Value, Share float64
}

// ExactSVD returns all the values and that many vectors, from AᵀA in float64.
func (e Engine) ExactSVD(ctx context.Context, l Lines, vectors int) (SVD, error) {
	gram, err := e.Gram(ctx, l)
	if err != nil {
		return SVD{}, err
	}
	eigen, err := e.Decompose(ctx, gram)
	if err != nil || vectors == 0 {
		return SVD{Values: eigen.Roots()}, err
	}
	found, err := e.Vectors(ctx, eigen, vectors)
	return SVD{Values: eigen.Roots(), Vectors: Convert[float32](found)}, err
}

// ExactWork is about how many multiply-adds ExactSVD takes.
func ExactWork(count int64, width, vectors int) float64 {
	return GramWork(count, width) + EigenWork(width, vectors)
}
