package quant

import (
	"sync"

	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/unpack"
)

// lessOneOfThreeBits restores GPTQ v1's zero points field by field, since at 3 bits they straddle words.
var lessOneOfThreeBits = unpack.NewLevels([]float32{1, 2, 3, 4, 5, 6, 7, 0})

var sharedLevels sync.Map // by levelsKey, since a checkpoint has many thousands of tensors and few tables

type levelsKey struct {
	bits   int
	signed bool
	float  tensor.DType
}

func levelsOf(packing Packing) *unpack.Levels {
	key := levelsKey{packing.Bits, packing.Signed, packing.Float}
	table, known := sharedLevels.Load(key)
	if !known {
		if key.float == "" {
			table = unpack.NewLevels(integerLevels(key.bits, key.signed))
		} else {
			table = unpack.NewLevels(floatLevels(key.float))
		}
		sharedLevels.Store(key, table)
	}
	return table.(*unpack.Levels)
}

func integerLevels(bits int, signed bool) []float32 {
	table := make([]float32, 1<<bits)
	for code := range table {
		table[code] = float32(code)
		if signed && code >= 1<<(bits-1) {
			table[code] -= float32(int(1) << bits)
		}
	}
	return table
}

func floatLevels(dtype tensor.DType) []float32 {
	if dtype == tensor.F6E2M3 {
		return levelsOfE2M3()
	}
	table := make([]float32, 1<<dtype.Bits())
	for code := range table {
		tensor.Decode(dtype, []byte{byte(code)}, table[code:code+1])
	}
	return table
}

// levelsOfE2M3 is here because the tensor package cannot decode 6-bit floats, for want of an order of their bits.
func levelsOfE2M3() []float32 {
	table := make([]float32, 64)
	for code := range 32 {
		eighths, exponent := code&7, code>>3
		if exponent > 0 {
			eighths = (8 + eighths) << (exponent - 1)
		}
		table[code] = float32(eighths) / 8
		table[code+32] = -table[code]
	}
	return table
}
