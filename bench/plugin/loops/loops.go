// Package loops has the metrics' loops as the benchmark runs them in plain Go.
package loops

import (
	"math"
	"unsafe"
)

// CountExponents repeats the loop of sdk/plugin/examples/floats, which is a program and so cannot be imported.
func CountExponents(values []float32, state []float64) {
	counts := (*[256]float64)(state)
	for _, bits := range unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(values))), len(values)) {
		counts[bits>>23&0xff]++
	}
	counts[255] = 0
}

// SumSquares is a loop as one would first write it, with little to do for each value.
func SumSquares(values []float32, state []float64) {
	var count, sum float64
	for _, value := range values {
		if x := float64(value); !math.IsNaN(x) && !math.IsInf(x, 0) {
			count++
			sum += x * x
		}
	}
	state[0], state[1] = count, sum
}
