package cpu

import (
	"encoding/binary"
	"math"
	"sync"

	"tensormorph/internal/tensor"
)

// widen fills values from data. It is tensor.Decode for the four types of a Block, without the cost per call,
// which is too high to pay for every row of a tile.
func widen(dtype tensor.DType, data []byte, values []float64) {
	switch dtype {
	case tensor.BF16:
		for i := range values {
			values[i] = float64(math.Float32frombits(uint32(binary.LittleEndian.Uint16(data[2*i:2*i+2])) << 16))
		}
	case tensor.F16:
		table := halves()
		for i := range values {
			values[i] = float64(table[binary.LittleEndian.Uint16(data[2*i:2*i+2])])
		}
	case tensor.F32:
		for i := range values {
			values[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*i : 4*i+4])))
		}
	case tensor.F64:
		for i := range values {
			values[i] = math.Float64frombits(binary.LittleEndian.Uint64(data[8*i : 8*i+8]))
		}
	default:
		panic("cpu: no kernel for " + dtype)
	}
}

// halves holds the value of every F16 pattern.
var halves = sync.OnceValue(func() *[1 << 16]float32 {
	table := new([1 << 16]float32)
	patterns := make([]byte, 2*len(table))
	for pattern := range table {
		binary.LittleEndian.PutUint16(patterns[2*pattern:], uint16(pattern))
	}
	tensor.Decode(tensor.F16, patterns, table[:])
	return table
})
