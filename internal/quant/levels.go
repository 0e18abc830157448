package quant

import (
	"sync"

	"tensormorph/internal/tensor"
)

// levels gives the number that each code stands for.
type levels [256]float32

// unsignedLevels makes each code itself.
var unsignedLevels = integerLevels(8, false)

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
	table := new(levels)
	for code := range 1 << dtype.Bits() {
		tensor.Decode(dtype, []byte{byte(code)}, table[code:code+1])
	}
	return table
}
