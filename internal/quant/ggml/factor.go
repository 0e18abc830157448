package ggml

import (
	"encoding/binary"
	"math"

	"tensormorph/internal/tensor"
)

// quantity is a stored number and what it stands for.
type quantity struct {
	number
	value func(stored uint32) float32
}

func half(at int) *quantity { return &quantity{number{stream(at, 16)}, fromHalf} }

// whole is an integer that is stored with zero added.
func whole(zero float32, parts ...field) *quantity {
	return &quantity{parts, func(stored uint32) float32 { return float32(stored) - zero }}
}

// odd counts the odd multiples of a unit.
func odd(unit float32, part field) *quantity {
	return &quantity{number{part}, func(stored uint32) float32 { return float32(2*stored+1) * unit }}
}

func fromSignedByte(stored uint32) float32 { return float32(int8(stored)) }

func fromSingle(stored uint32) float32 { return math.Float32frombits(stored) }

func fromHalf(stored uint32) float32 { return decodeOne(tensor.F16, stored) }

func fromHalvedE8M0(stored uint32) float32 { return float32(math.Ldexp(1, int(stored)-128)) }

// fromHalvedE4M3 follows ggml, which ignores the sign and has no NaN: 0x7F is 0, and 0xFF the step after 448.
func fromHalvedE4M3(stored uint32) float32 {
	switch stored {
	case 0x7F:
		return 0
	case 0xFF:
		return 480 / 2
	}
	return decodeOne(tensor.F8E4M3, stored&0x7F) / 2
}

func decodeOne(dtype tensor.DType, stored uint32) float32 {
	var value [1]float32
	tensor.Decode(dtype, binary.LittleEndian.AppendUint32(nil, stored), value[:])
	return value[0]
}

// reader writes the values of the first quantities of a batch to dst.
type reader func(b *batch, dst []float32, blocks []byte)

// reader compiles a quantity that each block has count of.
func (q *quantity) reader(t *Type, count int) reader {
	numbers := q.compile(t, count)
	if q.width() == 32 {
		return func(b *batch, dst []float32, blocks []byte) {
			numbers.gather(b.numbers[:len(dst)], blocks)
			for i := range dst {
				dst[i] = q.value(b.numbers[i])
			}
		}
	}
	values := tabulate(1<<q.width(), q.value)
	if len(numbers) == 1 {
		return func(_ *batch, dst []float32, blocks []byte) { numbers[0].lookUp(dst, blocks, values) }
	}
	return func(b *batch, dst []float32, blocks []byte) {
		stored := b.numbers[:len(dst)]
		numbers.gather(stored, blocks)
		for i := range dst {
			dst[i] = values[stored[i]]
		}
	}
}

// factor is a scale or a minimum: the block's, its sub-block's, or the product of the two.
type factor struct {
	block, sub *quantity
	subBlocks  int
	subtracted bool // only a product is
}

// perBlock is how many values of the factor a block has.
func (f *factor) perBlock() int { return max(f.subBlocks, 1) }

// reader gives a subtracted factor negated.
func (f *factor) reader(t *Type) reader {
	switch {
	case f.sub == nil:
		return f.block.reader(t, 1)
	case f.block == nil:
		return f.sub.reader(t, f.subBlocks)
	}
	readBlocks, subCodes := f.block.reader(t, 1), f.sub.asCodes(t, f.subBlocks)
	multiples := newExpander(tabulate(1<<f.sub.width(), f.sub.value))
	return func(b *batch, dst []float32, blocks []byte) {
		outer := b.blockFactors[:len(dst)/f.subBlocks]
		readBlocks(b, outer, blocks)
		if f.subtracted {
			for i := range outer {
				outer[i] = -outer[i]
			}
		}
		subCodes.Unpack(b.subCodes[:], blocks, len(outer))
		multiples.expand(dst, b.subCodes[:], outer, noBiases, f.subBlocks)
	}
}

// explain gives the factor of one sub-block under a label, and a definition if it is a product.
func (f *factor) explain(label string, block []byte, subBlock int) (terms []tensor.Term, definition string) {
	switch {
	case f.sub == nil:
		return []tensor.Term{f.block.term(label, block, 0)}, ""
	case f.block == nil:
		return []tensor.Term{f.sub.term(label, block, subBlock)}, ""
	}
	outer, inner := f.block.term("block "+label, block, 0), f.sub.term("sub-block "+label, block, subBlock)
	product := tensor.Term{Label: label, Value: float64(float32(outer.Value * inner.Value))}
	return []tensor.Term{product, outer, inner}, label + " = " + outer.Label + " × " + inner.Label
}

func (q *quantity) term(label string, block []byte, i int) tensor.Term {
	stored := q.read(block, i)
	return tensor.Term{Label: label, Value: float64(q.value(stored)), Bits: q.binary(stored)}
}
