//go:build !(amd64 || arm64) || purego

package tensor

func decodeBF16To32Vectors(_ []byte, _ []float32) int { return 0 }

func decodeBF16To64Vectors(_ []byte, _ []float64) int { return 0 }

func decodeF16To32Vectors(_ []byte, _ []float32) int { return 0 }

func decodeF16To64Vectors(_ []byte, _ []float64) int { return 0 }

func decodeF32To32Vectors(_ []byte, _ []float32) int { return 0 }

func decodeF32To64Vectors(_ []byte, _ []float64) int { return 0 }
