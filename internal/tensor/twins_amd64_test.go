//go:build !purego

package tensor

import (
	"encoding/binary"
	"math"
	"testing"
)

func TestAssemblyDecodesAsPlainGoDoes(t *testing.T) {
	// Every 16-bit pattern, at an odd address, and a tail that fills no vector.
	data := []byte{0}
	for pattern := range 1<<16 + 6 {
		data = binary.LittleEndian.AppendUint16(data, uint16(pattern))
	}
	data = data[1:]
	defer func(had bool) { hasAVX2 = had }(hasAVX2)
	had := hasAVX2
	for _, dtype := range []DType{BF16, F16, F32} {
		decode := func(assembly bool) ([]float32, []float64) {
			hasAVX2 = assembly
			count := len(data) * 8 / dtype.Bits()
			narrow, wide := make([]float32, count), make([]float64, count)
			Decode(dtype, data, narrow)
			Decode(dtype, data, wide)
			return narrow, wide
		}
		want32, want64 := decode(false)
		got32, got64 := decode(had)
		for i := range want32 {
			if math.Float32bits(got32[i]) != math.Float32bits(want32[i]) || math.Float64bits(got64[i]) != math.Float64bits(want64[i]) {
				t.Fatalf("%s value %d is %v and %v, want %v", dtype, i, got32[i], got64[i], want32[i])
			}
		}
	}
}
