// Package vector is arithmetic on slices of float32 whose results have the same bits on every processor, NaNs'
// payloads aside. So nothing is fused: each product is rounded before it is added.
//
// Operands are at least as long as dst. One may be dst itself, but may not overlap it in any other way.
//
// Each function lets its assembly twin do as many values as fill whole vectors, and does the rest in plain Go, where
// float32(x*y) is what forbids the compiler to fuse. The purego build tag leaves the assembly out.
package vector

//go:generate go run -C ../cpu/asmgen . -for vector -out ../../vector/avx2_amd64.s
//go:generate go run -C ../cpu/asmgen ./neon -for vector -out ../../vector/neon_arm64.s

// Add sets dst to a + b.
func Add(dst, a, b []float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := addVectors(dst, a, b); i < len(dst); i++ {
		dst[i] = a[i] + b[i]
	}
}

// Subtract sets dst to a − b.
func Subtract(dst, a, b []float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := subtractVectors(dst, a, b); i < len(dst); i++ {
		dst[i] = a[i] - b[i]
	}
}

// Multiply sets dst to a × b.
func Multiply(dst, a, b []float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := multiplyVectors(dst, a, b); i < len(dst); i++ {
		dst[i] = a[i] * b[i]
	}
}

// Scale sets dst to a × factor.
func Scale(dst, a []float32, factor float32) {
	a = a[:len(dst)]
	for i := scaleVectors(dst, a, factor); i < len(dst); i++ {
		dst[i] = a[i] * factor
	}
}

// AddScaled sets dst to a + b × factor.
func AddScaled(dst, a, b []float32, factor float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := addScaledVectors(dst, a, b, factor); i < len(dst); i++ {
		dst[i] = a[i] + float32(b[i]*factor)
	}
}

// WeightedSum sets dst to a × weightA + b × weightB.
func WeightedSum(dst, a, b []float32, weightA, weightB float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := weightedSumVectors(dst, a, b, weightA, weightB); i < len(dst); i++ {
		dst[i] = float32(a[i]*weightA) + float32(b[i]*weightB)
	}
}
