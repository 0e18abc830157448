//go:build !(amd64 || arm64) || purego

package vector

func addVectors(_, _, _ []float32) int { return 0 }

func subtractVectors(_, _, _ []float32) int { return 0 }

func multiplyVectors(_, _, _ []float32) int { return 0 }

func scaleVectors(_, _ []float32, _ float32) int { return 0 }

func addScaledVectors(_, _, _ []float32, _ float32) int { return 0 }

func weightedSumVectors(_, _, _ []float32, _, _ float32) int { return 0 }

func dotVectors(_ *lanes, _, _ []float32) int { return 0 }

func dotsVectors(_ *[3]lanes, _, _ []float32) int { return 0 }

func sumAbsVectors(_ *lanes, _ []float32) int { return 0 }

func encodeBF16Vectors(_ []byte, _ []float32) int { return 0 }

func encodeF16Vectors(_ []byte, _ []float32) int { return 0 }

func encodeF32Vectors(_ []byte, _ []float32) int { return 0 }

func keepMagnitudesVectors(_ []float32, _, _ uint32) int { return 0 }

func addAgreeingVectors(_, _, _, _ []float32, _ float32) int { return 0 }

func divideOrKeepVectors(_, _, _ []float32) int { return 0 }

func keepByChanceVectors(_, _ []float32, _, _ uint32) int { return 0 }

func countNonzeroVectors(_, _ []float32) int { return 0 }

func selectMagnitudesVectors(_ []float32, _, _ uint32, _ *int) int { return 0 }
