package ops

import (
	"context"
	"math"
	"slices"

	"tensormorph/internal/compute/vector"
)

// gram holds the inner products of some vectors with each other. Any norm of a combination of them, or angle between
// two, follows from it, so one read serves every spherical method at every setting.
type gram struct {
	Size int
	// Products is the lower triangle, row after row.
	Products []float64
}

func newGram(size int) gram { return gram{Size: size, Products: make([]float64, size*(size+1)/2)} }

// gramOf measures some vectors. It leaves out the positions where any of them is not finite.
func gramOf(vectors [][]float32) gram {
	g := newGram(len(vectors))
	if len(vectors) == 2 {
		g.Products[0], g.Products[1], g.Products[2] = vector.Dots(vectors[0], vectors[1])
	} else {
		for i, a := range vectors {
			for j, b := range vectors[:i+1] {
				g.Products[i*(i+1)/2+j] = vector.Dot(a, b)
			}
		}
	}
	if slices.ContainsFunc(g.Products, isSpoilt) {
		return gramOf(whereAllFinite(vectors))
	}
	return g
}

// isSpoilt reports whether a sum of float32s, or of their products, took in one that is not finite. Finite ones cannot
// overflow a float64.
func isSpoilt(sum float64) bool { return math.IsNaN(sum) || math.IsInf(sum, 0) }

func whereAllFinite(vectors [][]float32) [][]float32 {
	kept := make([][]float32, len(vectors))
	for position := range vectors[0] {
		if slices.ContainsFunc(vectors, func(values []float32) bool { return !isFiniteValue(values[position]) }) {
			continue
		}
		for i, values := range vectors {
			kept[i] = append(kept[i], values[position])
		}
	}
	return kept
}

// gramPass measures the operands, or with a base their deltas.
func (c Call) gramPass() *pass[gram] {
	return newPass(c, "Angles", func(ctx context.Context) (total gram, err error) {
		err = scan(ctx, c, func(part *gram, in *run) { part.add(gramOf(in.deltas())) }, func(part *gram) { total.add(*part) })
		return total, err
	})
}

// add takes in further positions of the same vectors.
func (g *gram) add(other gram) {
	if g.Size == 0 {
		*g = newGram(other.Size)
	}
	for i, product := range other.Products {
		g.Products[i] += product
	}
}

func (g gram) at(i, j int) float64 {
	row, col := max(i, j), min(i, j)
	return g.Products[row*(row+1)/2+col]
}

func (g gram) norm(i int) float64 { return math.Sqrt(g.at(i, i)) }

// along is the inner product of vector i with a combination of the vectors.
func (g gram) along(i int, factors []float64) (sum float64) {
	for j, factor := range factors {
		sum += float64(factor * g.at(i, j))
	}
	return sum
}

// length is the norm of a combination of the vectors.
func (g gram) length(factors []float64) float64 {
	var square float64
	for i, factor := range factors {
		square += float64(factor * g.along(i, factors))
	}
	return math.Sqrt(max(square, 0))
}

func clampCosine(cosine float64) float64 { return max(-1, min(cosine, 1)) }

// arcFactors weigh two vectors to go the share t of the angle between them.
func arcFactors(angle, t float64) []float64 {
	sine := math.Sin(angle)
	return []float64{math.Sin((1-t)*angle) / sine, math.Sin(t*angle) / sine}
}

func timesEach(factors []float64, scale float64) []float64 {
	for i := range factors {
		factors[i] *= scale
	}
	return factors
}
