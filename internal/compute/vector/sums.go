package vector

import "math"

// lanes are the running sums of a slice, in float64: value i goes to lane i mod 8. A sum therefore depends on where
// the slice begins and ends, and on nothing else.
type lanes [8]float64

func (l *lanes) total() float64 {
	return ((l[0] + l[1]) + (l[2] + l[3])) + ((l[4] + l[5]) + (l[6] + l[7]))
}

// product is exact. The outer conversion keeps it from being fused with a sum, as everywhere in this package.
func product(a, b float32) float64 { return float64(float64(a) * float64(b)) }

// Dot is Σ a × b.
func Dot(a, b []float32) float64 {
	b = b[:len(a)]
	var sums lanes
	for i := dotVectors(&sums, a, b); i < len(a); i++ {
		sums[i%len(sums)] += product(a[i], b[i])
	}
	return sums.total()
}

// SumSquares is Σ a².
func SumSquares(a []float32) float64 { return Dot(a, a) }

// SumAbs is Σ |a|.
func SumAbs(a []float32) float64 {
	var sums lanes
	for i := sumAbsVectors(&sums, a); i < len(a); i++ {
		sums[i%len(sums)] += math.Abs(float64(a[i]))
	}
	return sums.total()
}

// Dots is Dot(a, a), Dot(a, b) and Dot(b, b) in one pass.
func Dots(a, b []float32) (aa, ab, bb float64) {
	b = b[:len(a)]
	var sums [3]lanes
	for i := dotsVectors(&sums, a, b); i < len(a); i++ {
		lane := i % len(sums[0])
		sums[0][lane] += product(a[i], a[i])
		sums[1][lane] += product(a[i], b[i])
		sums[2][lane] += product(b[i], b[i])
	}
	return sums[0].total(), sums[1].total(), sums[2].total()
}
