package vector

import "tensormorph/internal/tensor"

func addVectors(_, _, _ []float32) int                       { return 0 }
func subtractVectors(_, _, _ []float32) int                  { return 0 }
func multiplyVectors(_, _, _ []float32) int                  { return 0 }
func divideVectors(_, _, _ []float32) int                    { return 0 }
func scaleVectors(_, _ []float32, _ float32) int             { return 0 }
func divideByVectors(_, _ []float32, _ float32) int          { return 0 }
func addScaledVectors(_, _, _ []float32, _ float32) int      { return 0 }
func weightedSumVectors(_, _, _ []float32, _, _ float32) int { return 0 }
func dotVectors(_ *lanes, _, _ []float32) int                { return 0 }
func dotsVectors(_ *[3]lanes, _, _ []float32) int            { return 0 }
func sumAbsVectors(*lanes, []float32) int                    { return 0 }

func encodeVectors(tensor.DType, []byte, []float32) (done int, finite bool) { return 0, true }
