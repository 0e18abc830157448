// Package ggml decodes the block types of ggml, which GGUF files hold.
//
// Each type is described once, as data: where in a block each number's bits lie, and what the number stands for.
// The decoder compiles that description into tables, and the explanation of a scalar reads it directly.
package ggml

import "tensormorph/internal/tensor"

// Type is one of ggml's types. A row of a tensor is a whole number of its blocks.
type Type struct {
	Name                    tensor.DType
	BlockValues, BlockBytes int

	// A value is level × scale + bias. The plain types have no coding, and are read as they are stored.
	coding coding
	scale  factor
	bias   *factor
}

// TypeOf returns the type with a number, or nil.
func TypeOf(number uint32) *Type { return types[number] }

// RetiredName names a type that ggml has dropped, or is empty.
func RetiredName(number uint32) tensor.DType { return retired[number] }

var retired = map[uint32]tensor.DType{
	4: "Q4_2", 5: "Q4_3",
	31: "Q4_0_4_4", 32: "Q4_0_4_8", 33: "Q4_0_8_8",
	36: "IQ4_NL_4_4", 37: "IQ4_NL_4_8", 38: "IQ4_NL_8_8",
}

var types = map[uint32]*Type{
	0:  plain(tensor.F32),
	1:  plain(tensor.F16),
	24: plain(tensor.I8),
	25: plain(tensor.I16),
	26: plain(tensor.I32),
	27: plain(tensor.I64),
	28: plain(tensor.F64),
	30: plain(tensor.BF16),
	43: plain(tensor.F8E4M3),

	// One scale for each block.
	41: {
		Name: "Q1_0", BlockValues: 128, BlockBytes: 18,
		coding: tabled{number{stream(2, 1)}, []float32{-1, 1}},
		scale:  factor{block: half(0)},
	},
	42: {
		Name: "Q2_0", BlockValues: 64, BlockBytes: 18,
		coding: linear{number{stream(2, 2)}, 1},
		scale:  factor{block: half(0)},
	},
	2: {
		Name: "Q4_0", BlockValues: 32, BlockBytes: 18,
		coding: linear{number{lanes(2, 4, 16)}, 8},
		scale:  factor{block: half(0)},
	},
	3: {
		Name: "Q4_1", BlockValues: 32, BlockBytes: 20,
		coding: linear{number{lanes(4, 4, 16)}, 0},
		scale:  factor{block: half(0)},
		bias:   &factor{block: half(2)},
	},
	6: {
		Name: "Q5_0", BlockValues: 32, BlockBytes: 22,
		coding: linear{number{lanes(6, 4, 16), stream(2, 1)}, 16},
		scale:  factor{block: half(0)},
	},
	7: {
		Name: "Q5_1", BlockValues: 32, BlockBytes: 24,
		coding: linear{number{lanes(8, 4, 16), stream(4, 1)}, 0},
		scale:  factor{block: half(0)},
		bias:   &factor{block: half(2)},
	},
	8: {
		Name: "Q8_0", BlockValues: 32, BlockBytes: 34,
		coding: signedBytes{number{stream(2, 8)}},
		scale:  factor{block: half(0)},
	},
	// Q8_1 and Q8_K also store sums of their codes, which only speed up dot products.
	9: {
		Name: "Q8_1", BlockValues: 32, BlockBytes: 36,
		coding: signedBytes{number{stream(4, 8)}},
		scale:  factor{block: half(0)},
	},
	15: {
		Name: "Q8_K", BlockValues: 256, BlockBytes: 292,
		coding: signedBytes{number{stream(4, 8)}},
		scale:  factor{block: &quantity{number{stream(0, 32)}, fromSingle}},
	},
	34: {
		Name: "TQ1_0", BlockValues: 256, BlockBytes: 54,
		coding: ternary{{bytes: 32, digits: 5}, {bytes: 16, digits: 5}, {bytes: 4, digits: 4}},
		scale:  factor{block: half(52)},
	},
	35: {
		Name: "TQ2_0", BlockValues: 256, BlockBytes: 66,
		coding: linear{number{lanes(0, 2, 32)}, 1},
		scale:  factor{block: half(64)},
	},

	// The K types divide a block into sub-blocks, whose scales are small multiples of the block's.
	10: {
		Name: "Q2_K", BlockValues: 256, BlockBytes: 84,
		coding: linear{number{lanes(16, 2, 32)}, 0},
		scale:  factor{block: half(80), subBlocks: 16, sub: whole(0, oneToAWord(0, 4, 1, 0))},
		bias:   &factor{block: half(82), subBlocks: 16, sub: whole(0, oneToAWord(0, 4, 1, 4)), subtracted: true},
	},
	11: {
		Name: "Q3_K", BlockValues: 256, BlockBytes: 110,
		coding: linear{number{lanes(32, 2, 32), lanes(0, 1, 32)}, 4},
		scale:  factor{block: half(108), subBlocks: 16, sub: whole(32, lanes(96, 4, 8), lanes(104, 2, 4))},
	},
	12: {
		Name: "Q4_K", BlockValues: 256, BlockBytes: 144,
		coding: linear{number{lanes(16, 4, 32)}, 0},
		scale:  factor{block: half(0), subBlocks: 8, sub: sixBits(4, 0)},
		bias:   &factor{block: half(2), subBlocks: 8, sub: sixBits(8, 4), subtracted: true},
	},
	13: {
		Name: "Q5_K", BlockValues: 256, BlockBytes: 176,
		coding: linear{number{lanes(48, 4, 32), lanes(16, 1, 32)}, 0},
		scale:  factor{block: half(0), subBlocks: 8, sub: sixBits(4, 0)},
		bias:   &factor{block: half(2), subBlocks: 8, sub: sixBits(8, 4), subtracted: true},
	},
	14: {
		Name: "Q6_K", BlockValues: 256, BlockBytes: 210,
		coding: linear{number{lanes(0, 4, 64), lanes(128, 2, 32)}, 32},
		scale:  factor{block: half(208), subBlocks: 16, sub: &quantity{number{stream(192, 8)}, fromSignedByte}},
	},

	// Four-bit codes for levels that are not evenly spaced.
	20: {
		Name: "IQ4_NL", BlockValues: 32, BlockBytes: 18,
		coding: tabled{number{lanes(2, 4, 16)}, iq4Levels},
		scale:  factor{block: half(0)},
	},
	23: {
		Name: "IQ4_XS", BlockValues: 256, BlockBytes: 136,
		coding: tabled{number{lanes(8, 4, 16)}, iq4Levels},
		scale:  factor{block: half(0), subBlocks: 8, sub: whole(32, stream(4, 4), stream(2, 2))},
	},
	39: {
		Name: "MXFP4", BlockValues: 32, BlockBytes: 17,
		coding: tabled{number{lanes(1, 4, 16)}, doubledE2M1},
		scale:  factor{block: &quantity{number{stream(0, 8)}, fromHalvedE8M0}},
	},
	40: {
		Name: "NVFP4", BlockValues: 64, BlockBytes: 36,
		coding: tabled{number{lanes(4, 4, 8)}, doubledE2M1},
		scale:  factor{subBlocks: 4, sub: &quantity{number{stream(0, 8)}, fromHalvedE4M3}},
	},

	// One code chooses four or eight levels at once from a codebook.
	19: {
		Name: "IQ1_S", BlockValues: 256, BlockBytes: 50,
		coding: vector{
			book:  iq1Book,
			entry: number{stream(2, 8), fourToAWord(34, 3, 2)},
			signs: number{{1, func(i int) (at, bit int) { return 34 + i/4*2, 15 }}},
		},
		scale: factor{block: half(0), subBlocks: 8, sub: odd(1, oneToAWord(34, 3, 2, 12))},
	},
	29: {
		Name: "IQ1_M", BlockValues: 256, BlockBytes: 56,
		coding: vector{
			book:  iq1Book,
			entry: number{stream(0, 8), {3, func(i int) (at, bit int) { return 32, 4 * i }}},
			signs: number{{1, func(i int) (at, bit int) { return 32, 4*i + 3 }}},
		},
		scale: factor{block: scatteredHalf(48), subBlocks: 16, sub: odd(1, fourToAWord(48, 3, 2))},
	},
	16: {
		Name: "IQ2_XXS", BlockValues: 256, BlockBytes: 66,
		coding: vector{book: iq2XXSBook, entry: number{fourToAWord(2, 8, 8)}, signs: number{fourToAWord(6, 7, 8)}},
		scale:  factor{block: half(0), subBlocks: 8, sub: odd(1.0/8, oneToAWord(6, 4, 8, 28))},
	},
	17: {
		Name: "IQ2_XS", BlockValues: 256, BlockBytes: 74,
		coding: vector{book: iq2XSBook, entry: number{oneToAWord(2, 9, 2, 0)}, signs: number{oneToAWord(2, 7, 2, 9)}},
		scale:  factor{block: half(0), subBlocks: 16, sub: odd(1.0/8, stream(66, 4))},
	},
	22: {
		Name: "IQ2_S", BlockValues: 256, BlockBytes: 82,
		coding: vector{book: iq2SBook, entry: number{stream(2, 8), stream(66, 2)}, signs: number{stream(34, 8)}},
		scale:  factor{block: half(0), subBlocks: 16, sub: odd(1.0/8, stream(74, 4))},
	},
	18: {
		Name: "IQ3_XXS", BlockValues: 256, BlockBytes: 98,
		coding: vector{book: iq3XXSBook, entry: number{stream(2, 8)}, signs: number{fourToAWord(66, 7, 4)}},
		scale:  factor{block: half(0), subBlocks: 8, sub: odd(1.0/4, oneToAWord(66, 4, 4, 28))},
	},
	21: {
		Name: "IQ3_S", BlockValues: 256, BlockBytes: 110,
		coding: vector{book: iq3SBook, entry: number{stream(2, 8), stream(66, 1)}, signs: number{stream(74, 8)}},
		scale:  factor{block: half(0), subBlocks: 8, sub: odd(1, stream(106, 4))},
	},
}

var (
	iq4Levels = []float32{-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113}
	// ggml doubles the FP4 values to make them whole, and halves their scales.
	doubledE2M1 = []float32{0, 1, 2, 3, 4, 6, 8, 12, 0, -1, -2, -3, -4, -6, -8, -12}
)

func plain(dtype tensor.DType) *Type {
	return &Type{Name: dtype, BlockValues: 1, BlockBytes: dtype.Bits() / 8}
}

// sixBits is the eight scales, or the eight minimums, of Q4_K and Q5_K. The first four fill the low six bits of the
// bytes from first. The others have a nibble in the bytes from 12, and their top two bits above the first four.
func sixBits(first, nibble int) *quantity {
	low := func(i int) (at, bit int) {
		if i < 4 {
			return first + i, 0
		}
		return 12 + i%4, nibble
	}
	high := func(i int) (at, bit int) { return first + i%4, 4 + i/4*2 }
	return whole(0, field{4, low}, field{2, high})
}

// scatteredHalf is an F16 whose nibbles are the top ones of four 16-bit words.
func scatteredHalf(at int) *quantity {
	var nibbles number
	for word := range 4 {
		nibbles = append(nibbles, oneToAWord(at+2*word, 4, 2, 12))
	}
	return &quantity{nibbles, fromHalf}
}
