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
	for _, dtype := range []DType{BF16, F16, F32, F8E4M3, F8E5M2} {
		count := len(data) * 8 / dtype.Bits()
		narrow, wide := make([]float32, count), make([]float64, count)
		Decode(dtype, data, narrow)
		Decode(dtype, data, wide)
		// One value fills no vector, so plain Go decodes it.
		want32, want64, to32, to64 := []float32{0}, []float64{0}, decoderOf[float32](dtype), decoderOf[float64](dtype)
		for i := range count {
			to32(data, int64(i), want32)
			to64(data, int64(i), want64)
			if math.Float32bits(narrow[i]) != math.Float32bits(want32[0]) || math.Float64bits(wide[i]) != math.Float64bits(want64[0]) {
				t.Fatalf("%s value %d is %v and %v, want %v", dtype, i, narrow[i], wide[i], want32[0])
			}
		}
	}
}
