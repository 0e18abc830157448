//go:build !purego

package tensor

import "golang.org/x/sys/cpu"

// hasAVX2 is read by each twin, which does no values without it.
var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasF16C

//go:noescape
func decodeBF16To32Vectors(data []byte, dst []float32) int

//go:noescape
func decodeBF16To64Vectors(data []byte, dst []float64) int

//go:noescape
func decodeF16To32Vectors(data []byte, dst []float32) int

//go:noescape
func decodeF16To64Vectors(data []byte, dst []float64) int

//go:noescape
func decodeF32To32Vectors(data []byte, dst []float32) int

//go:noescape
func decodeF32To64Vectors(data []byte, dst []float64) int
