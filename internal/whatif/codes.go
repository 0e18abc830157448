package whatif

import (
	"fmt"
	"math"
	"sync"

	"tensormorph/internal/compute/quantise"
)

// code is a quantise.Code as users see it.
type code struct {
	quantise.Code
	family, label, about string
	// bits is the room of a weight, and scaleBits that of all else in a group.
	bits, scaleBits float64
	// block is the size of a group where the format fixes it, and wholeBlocks says that a row cannot end inside one.
	block       int64
	wholeBlocks bool
	// subBlock is how many weights share a step, where that is fewer than a block.
	subBlock int64
	// work is about how many multiply-adds a weight takes.
	work float64
}

const (
	familyTernary = "Ternary"
	familyInteger = "Integer"
	familyFloat   = "Float"
	familyGGUF    = "GGUF"

	halfBits, singleBits = 16, 32
	plainWork            = 8
)

// scalableCodes go with any grain.
var scalableCodes = sync.OnceValue(func() map[string]*code {
	codes := map[string]*code{
		"ternary_absmean": ternary("absmean", "The scale is mean |w|, and each weight goes to the nearest of −s, 0 and +s.",
			quantise.TernaryByMean),
		"ternary_absmax": ternary("absmax", "The scale is max |w|, so whatever is under half the largest weight becomes 0.",
			quantise.TernaryByLargest),
		"ternary_threshold": ternary("threshold",
			"Weights up to 0.7 × mean |w| become 0, and the scale is the mean |w| of the rest.", quantise.TernaryByThreshold),
		"fp8_e4m3": fp8("E4M3", quantise.E4M3),
		"fp8_e5m2": fp8("E5M2", quantise.E5M2),
	}
	for bits := 2; bits <= 8; bits++ {
		codes[fmt.Sprintf("int%d", bits)] = symmetric(bits)
		codes[fmt.Sprintf("int%d_affine", bits)] = affine(bits)
	}
	return codes
})

// blockCodes have a grain of their own.
var blockCodes = map[string]*code{
	"nf4": {
		family: familyFloat, label: "NF4", bits: 4, scaleBits: singleBits, block: 64, work: plainWork,
		about: "Sixteen quantiles of a normal distribution, stretched to max |w|, as bitsandbytes does it.",
		Code:  quantise.NormalFloat4,
	},
	"mxfp4": {
		family: familyFloat, label: "MXFP4", bits: 4, scaleBits: 8, block: 32, work: plainWork,
		about: "Four-bit floats under a power of two. That is rounded down, so a block's largest weights may be clipped.",
		Code:  quantise.MXFP4,
	},
	"q8_0": {
		family: familyGGUF, label: "Q8_0", bits: 8, scaleBits: halfBits, block: 32, wholeBlocks: true, work: plainWork,
		about: "Codes from −127 to 127 under a half-precision scale, as llama.cpp writes them.",
		Code:  quantise.Q8,
	},
	"q6_k": {
		family: familyGGUF, label: "Q6_K", bits: 6, scaleBits: halfBits + 16*8, block: quantise.SuperBlock,
		about: "Every 16 weights get the best of 19 scales, itself in 8 bits, as llama.cpp does with no importance matrix.",
		Code:  quantise.Q6K, subBlock: quantise.Q6SubBlock, wholeBlocks: true, work: 120,
	},
	"q4_k": {
		family: familyGGUF, label: "Q4_K", bits: 4, scaleBits: 2*halfBits + 8*12, block: quantise.SuperBlock,
		about: "Every 32 weights get a fitted scale and minimum, themselves in 6 bits, as llama.cpp does with no " +
			"importance matrix.",
		Code: quantise.Q4K, subBlock: quantise.Q4SubBlock, wholeBlocks: true, work: 250,
	},
}

func ternary(rule, about string, levels quantise.Code) *code {
	return &code{
		family: familyTernary, label: "Ternary, " + rule, about: about,
		bits: math.Log2(3), scaleBits: halfBits, work: plainWork, Code: levels,
	}
}

func symmetric(bits int) *code {
	levels := quantise.Symmetric(bits)
	return &code{
		family: familyInteger, label: fmt.Sprintf("int%d", bits),
		about: fmt.Sprintf("Codes from −%[1]g to %[1]g, with max |w| on the last.", levels.Highest),
		bits:  float64(bits), scaleBits: halfBits, work: plainWork, Code: levels,
	}
}

func affine(bits int) *code {
	return &code{
		family: familyInteger, label: fmt.Sprintf("int%d, affine", bits),
		about: fmt.Sprintf("%d even levels from the smallest weight to the largest: a scale and an offset.", 1<<bits),
		bits:  float64(bits), scaleBits: 2 * halfBits, work: plainWork, Code: quantise.Affine(bits),
	}
}

func fp8(name string, format quantise.SmallFloat) *code {
	return &code{
		family: familyFloat, label: "FP8 " + name,
		about: fmt.Sprintf("Eight-bit floats, scaled so that max |w| becomes their largest value, %g.", format.Largest),
		bits:  8, scaleBits: singleBits, work: plainWork, Code: quantise.Scaled(format),
	}
}
