// Package unpack holds the loops that every decoder of narrow values shares: bit fields to bytes (Codes), bytes to
// scaled float32 (Levels), and the turning of a matrix.
//
// Each loop is written in plain Go, and has AVX2 and NEON kernels that do as much of it as fills whole vectors. They give
// the same bits, except that the processor chooses which NaN comes of two.
package unpack

//go:generate go run -C ../../compute/cpu/asmgen . -for unpack -out ../../../tensor/unpack/avx2_amd64.s
//go:generate go run -C ../../compute/cpu/asmgen ./neon -for unpack -out ../../../tensor/unpack/neon_arm64.s

// tuned says that the kernels may run.
var tuned = hasKernels

// UsePlainGo switches the kernels off until restore is called, so that a test or a benchmark can compare with them.
// Nothing may be decoding at either time.
func UsePlainGo() (restore func()) {
	was := tuned
	tuned = false
	return func() { tuned = was }
}
