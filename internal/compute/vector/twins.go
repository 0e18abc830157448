//go:build (amd64 || arm64) && !purego

package vector

//go:noescape
func addVectors(dst, a, b []float32) int

//go:noescape
func subtractVectors(dst, a, b []float32) int

//go:noescape
func multiplyVectors(dst, a, b []float32) int

//go:noescape
func scaleVectors(dst, a []float32, number float32) int

//go:noescape
func addScaledVectors(dst, a, b []float32, factor float32) int

//go:noescape
func weightedSumVectors(dst, a, b []float32, weightA, weightB float32) int

//go:noescape
func dotVectors(sums *lanes, a, b []float32) int

//go:noescape
func dotsVectors(sums *[3]lanes, a, b []float32) int

//go:noescape
func sumAbsVectors(sums *lanes, a []float32) int

//go:noescape
func encodeBF16Vectors(dst []byte, values []float32) int

//go:noescape
func encodeF16Vectors(dst []byte, values []float32) int

//go:noescape
func encodeF32Vectors(dst []byte, values []float32) int

//go:noescape
func keepMagnitudesVectors(values []float32, least, end uint32) int

//go:noescape
func addAgreeingVectors(total, weights, vote, a []float32, weight float32) int

//go:noescape
func divideOrKeepVectors(dst, a, b []float32) int

//go:noescape
func keepByChanceVectors(values, chances []float32, first, key uint32) int

//go:noescape
func countNonzeroVectors(counts, a []float32) int

//go:noescape
func selectMagnitudesVectors(values []float32, least, end uint32, selected *int) int
