package whatif

import (
	"fmt"
	"math"
	"sync"
)

// code is a set of levels, and a rule for stretching them over a group of weights.
type code struct {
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

	// fit chooses a grid from a group's extent, and round snaps any part of the group to it.
	fit   func(extent) grid
	round func(dst, src []float32, to grid) (clipped int)
	// thresholded says that fit needs the extent's weights above the threshold.
	thresholded bool
	// search stands in for fit and round in a code that must see the whole group.
	search func(dst, steps, src []float32) (clipped int)
}

// grid places a code's levels. Only affine codes have an Offset, and only the threshold rule a Threshold.
type grid struct{ Step, Offset, Threshold float32 }

const (
	familyTernary = "Ternary"
	familyInteger = "Integer"
	familyFloat   = "Float"
	familyGGUF    = "GGUF"

	halfBits, singleBits = 16, 32
	plainWork            = 8
	// thresholdInMeans is the share of mean |w| that Ternary Weight Networks round to zero.
	thresholdInMeans = 0.7
)

func (c *code) roundGroup(dst, steps, src []float32) (clipped int) {
	if c.search != nil {
		return c.search(dst, steps, src)
	}
	fitted := c.fitTo(src)
	fill(steps, fitted.Step)
	return c.roundTo(dst, src, fitted)
}

func (c *code) fitTo(group []float32) grid {
	spread := extentOf(group)
	if c.thresholded {
		spread.above = sumAbove(group, spread.threshold())
	}
	return c.fit(spread)
}

func (c *code) roundTo(dst, src []float32, to grid) (clipped int) {
	if to.Step == 0 {
		fill(dst, to.Offset)
		return 0
	}
	return c.round(dst, src, to)
}

func fill(values []float32, with float32) {
	for i := range values {
		values[i] = with
	}
}

// scalableCodes go with any grain.
var scalableCodes = sync.OnceValue(func() map[string]*code {
	threshold := ternary("threshold", "Weights up to 0.7 × mean |w| become 0, and the scale is the mean |w| of the rest.",
		func(e extent) grid { return grid{Step: e.above.mean(), Threshold: e.threshold()} })
	threshold.round, threshold.thresholded = roundByThreshold, true
	codes := map[string]*code{
		"ternary_absmean": ternary("absmean", "The scale is mean |w|, and each weight goes to the nearest of −s, 0 and +s.",
			func(e extent) grid { return grid{Step: e.all.mean()} }),
		"ternary_absmax": ternary("absmax", "The scale is max |w|, so whatever is under half the largest weight becomes 0.",
			func(e extent) grid { return grid{Step: e.absMax()} }),
		"ternary_threshold": threshold,
		"fp8_e4m3":          fp8("E4M3", e4m3),
		"fp8_e5m2":          fp8("E5M2", e5m2),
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
		fit:   func(e extent) grid { return grid{Step: e.absMax()} }, round: roundToNF4,
	},
	"mxfp4": {
		family: familyFloat, label: "MXFP4", bits: 4, scaleBits: 8, block: 32, work: plainWork,
		about: "Four-bit floats under a power of two. That is rounded down, so a block's largest weights may be clipped.",
		fit:   func(e extent) grid { return grid{Step: sharedExponent(e.absMax())} }, round: e2m1.round,
	},
	"q8_0": {
		family: familyGGUF, label: "Q8_0", bits: 8, scaleBits: halfBits, block: 32, wholeBlocks: true, work: plainWork,
		about:  "Codes from −127 to 127 under a half-precision scale, as llama.cpp writes them.",
		search: roundQ8,
	},
	"q6_k": {
		family: familyGGUF, label: "Q6_K", bits: 6, scaleBits: halfBits + 16*8, block: superBlock, wholeBlocks: true,
		about:  "Every 16 weights get the best of 19 scales, itself in 8 bits, as llama.cpp does with no importance matrix.",
		search: roundQ6K, subBlock: q6SubBlock, work: 120,
	},
	"q4_k": {
		family: familyGGUF, label: "Q4_K", bits: 4, scaleBits: 2*halfBits + 8*12, block: superBlock, wholeBlocks: true,
		about: "Every 32 weights get a fitted scale and minimum, themselves in 6 bits, as llama.cpp does with no " +
			"importance matrix.",
		search: roundQ4K, subBlock: q4SubBlock, work: 250,
	},
}

func ternary(rule, about string, fit func(extent) grid) *code {
	return &code{
		family: familyTernary, label: "Ternary, " + rule, about: about,
		bits: math.Log2(3), scaleBits: halfBits, work: plainWork, fit: fit, round: evenLevels(-1, 1),
	}
}

func symmetric(bits int) *code {
	top := float32(int(1)<<(bits-1) - 1)
	return &code{
		family: familyInteger, label: fmt.Sprintf("int%d", bits),
		about: fmt.Sprintf("Codes from −%[1]g to %[1]g, with max |w| on the last.", top),
		bits:  float64(bits), scaleBits: halfBits, work: plainWork,
		fit: func(e extent) grid { return grid{Step: e.absMax() / top} }, round: evenLevels(-top, top),
	}
}

func affine(bits int) *code {
	top := float32(int(1)<<bits - 1)
	fit := func(e extent) grid {
		return grid{Step: float32((float64(e.high) - float64(e.low)) / float64(top)), Offset: e.low}
	}
	return &code{
		family: familyInteger, label: fmt.Sprintf("int%d, affine", bits),
		about: fmt.Sprintf("%g even levels from the smallest weight to the largest: a scale and an offset.", top+1),
		bits:  float64(bits), scaleBits: 2 * halfBits, work: plainWork, fit: fit, round: evenLevels(0, top),
	}
}

func fp8(name string, format smallFloat) *code {
	return &code{
		family: familyFloat, label: "FP8 " + name,
		about: fmt.Sprintf("Eight-bit floats, scaled so that max |w| becomes their largest value, %g.", format.largest),
		bits:  8, scaleBits: singleBits, work: plainWork,
		fit: func(e extent) grid { return grid{Step: e.absMax() / format.largest} }, round: format.round,
	}
}

func evenLevels(lowest, highest float32) func(dst, src []float32, to grid) int {
	return func(dst, src []float32, to grid) int {
		return roundEvenly(dst, src, to.Step, to.Offset, lowest, highest)
	}
}

// sharedExponent is the OCP rule: the power of two that puts the largest weight in E2M1's top octave, from 4 to 8.
func sharedExponent(absMax float32) float32 {
	const smallest = 0x1p-127
	return max(octaveOf(absMax)/4, smallest)
}
