//go:build (amd64 || arm64) && !purego

package tensor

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
