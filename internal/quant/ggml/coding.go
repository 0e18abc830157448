package ggml

import (
	"fmt"

	"tensormorph/internal/tensor"
)

// coding is how a block stores its values before they are scaled. Each value unpacks to a byte that gives its level.
type coding interface {
	unpacker(t *Type) unpacker
	level(unpacked byte) float32
	// codes gives the type of the plane of codes, and what it shows for an unpacked byte.
	codes() (tensor.DType, func(unpacked byte) float32)
	explain(block []byte, i int) explanation
}

// explanation says how one value's level follows from its block.
type explanation struct {
	formula string
	terms   []tensor.Term
	offset  int // in the block, of the byte where the code begins
}

func unsignedCodes() (tensor.DType, func(byte) float32) {
	return tensor.U8, func(code byte) float32 { return float32(code) }
}

func (n number) explainCode(formula string, block []byte, i int) explanation {
	code := n.read(block, i)
	term := tensor.Term{Label: "code", Value: float64(code), Bits: n.binary(code)}
	return explanation{formula: formula, terms: []tensor.Term{term}, offset: n.offset(i)}
}

func (e explanation) with(label string, value float32) explanation {
	e.terms = append(e.terms, tensor.Term{Label: label, Value: float64(value)})
	return e
}

const lessZeroPoint = "(code − zero point)"

// linear codes count evenly spaced levels.
type linear struct {
	number
	zeroPoint float32
}

func (l linear) level(code byte) float32 { return float32(code) - l.zeroPoint }

func (linear) codes() (tensor.DType, func(byte) float32) { return unsignedCodes() }

func (l linear) explain(block []byte, i int) explanation {
	if l.zeroPoint == 0 {
		return l.explainCode("code", block, i)
	}
	return l.explainCode(lessZeroPoint, block, i).with("zero point", l.zeroPoint)
}

// signedBytes are their own levels.
type signedBytes struct{ number }

func (signedBytes) level(code byte) float32 { return float32(int8(code)) }

func (s signedBytes) codes() (tensor.DType, func(byte) float32) { return tensor.I8, s.level }

func (s signedBytes) explain(block []byte, i int) explanation {
	explained := s.explainCode("code", block, i)
	explained.terms[0].Value = float64(s.level(byte(s.read(block, i))))
	return explained
}

// tabled codes choose from a list of levels.
type tabled struct {
	number
	levels []float32
}

func (t tabled) level(code byte) float32 { return t.levels[int(code)%len(t.levels)] }

func (tabled) codes() (tensor.DType, func(byte) float32) { return unsignedCodes() }

func (t tabled) explain(block []byte, i int) explanation {
	return t.explainCode("level", block, i).with("level", t.level(byte(t.read(block, i))))
}

// ternary codes are the leading base-3 digits of bytes that are read as fractions of 256. The block begins with some
// runs of such bytes; consecutive values are the first digit of each byte of a run, then the second, and so on.
type ternary []struct{ bytes, digits int }

// digitPlace is a byte of a block, and the power of three that brings a digit of it to the front.
type digitPlace struct{ at, power byte }

func (p digitPlace) read(block []byte) uint64 { return uint64(block[p.at]*p.power) * 3 >> 8 }

func (runs ternary) places() (places []digitPlace) {
	start := 0
	for _, run := range runs {
		power := byte(1)
		for range run.digits {
			for at := start; at < start+run.bytes; at++ {
				places = append(places, digitPlace{at: byte(at), power: power})
			}
			power *= 3
		}
		start += run.bytes
	}
	return places
}

func (runs ternary) unpacker(t *Type) unpacker {
	places := runs.places()
	return func(_ *batch, dst []uint64, blocks []byte) {
		for word := range dst {
			block := blocks[8*word/t.BlockValues*t.BlockBytes:]
			var codes uint64
			for i, place := range places[8*word%t.BlockValues:][:8] {
				codes |= place.read(block) << (8 * i & 63)
			}
			dst[word] = codes
		}
	}
}

func (ternary) level(code byte) float32 { return float32(code) - 1 }

func (ternary) codes() (tensor.DType, func(byte) float32) { return unsignedCodes() }

func (runs ternary) explain(block []byte, i int) explanation {
	place := runs.places()[i]
	code := tensor.Term{Label: "code", Value: float64(place.read(block)), Bits: fmt.Sprintf("%08b", block[place.at])}
	explained := explanation{formula: lessZeroPoint, terms: []tensor.Term{code}, offset: int(place.at)}
	return explained.with("zero point", -runs.level(0))
}
