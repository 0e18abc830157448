package quant

import (
	"sync"

	"tensormorph/internal/tensor"
)

// levels gives the number that each code stands for.
type levels [256]float32

// unsignedLevels makes each code itself.
var unsignedLevels = integerLevels(8, false)

// lessOneOfThreeBits restores GPTQ v1's zero points field by field, since at 3 bits they straddle words.
var lessOneOfThreeBits = &levels{1, 2, 3, 4, 5, 6, 7, 0}

var sharedLevels sync.Map // by levelsKey, since a checkpoint has many thousands of tensors and few tables

type levelsKey struct {
	bits   int
	signed bool
	float  tensor.DType
}

func levelsOf(packing Packing) *levels {
	key := levelsKey{packing.Bits, packing.Signed, packing.Float}
	table, known := sharedLevels.Load(key)
	if !known {
		table = integerLevels(key.bits, key.signed)
		if key.float != "" {
			table = floatLevels(key.float)
		}
		sharedLevels.Store(key, table)
	}
	return table.(*levels)
}

func integerLevels(bits int, signed bool) *levels {
	table := new(levels)
	for code := range 1 << bits {
		table[code] = float32(code)
		if signed && code >= 1<<(bits-1) {
			table[code] -= float32(int(1) << bits)
		}
	}
	return table
}

func floatLevels(dtype tensor.DType) *levels {
	if dtype == tensor.F6E2M3 {
		return levelsOfE2M3()
	}
	table := new(levels)
	for code := range 1 << dtype.Bits() {
		tensor.Decode(dtype, []byte{byte(code)}, table[code:code+1])
	}
	return table
}

// levelsOfE2M3 is here because the tensor package cannot decode 6-bit floats, for want of an order of their bits.
func levelsOfE2M3() *levels {
	table := new(levels)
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
