package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// decoders emits the twins of package tensor.
func (g *generator) decoders() {
	for _, format := range formats {
		g.decode(format, "32", floatBytes, func(values reg.VecVirtual, dst operand.Mem) { g.VMOVUPS(values, dst) })
		g.decode(format, "64", doubleBytes, func(values reg.VecVirtual, dst operand.Mem) {
			upper := g.XMM()
			g.VEXTRACTF128(operand.U8(1), values, upper)
			g.VMOVUPS(g.doubles(values.AsX()), dst)
			g.VMOVUPS(g.doubles(upper), dst.Offset(g.set.vectorBytes))
		})
	}
}

func (g *generator) decode(from format, bits string, valueSize int, store func(reg.VecVirtual, operand.Mem)) {
	const quietNaN = 0x7FC00000
	g.twin("decode"+from.name+"To"+bits, "data []byte, dst []float"+bits, "dst", g.floatsPerVector(), func(s sweep) {
		data, dst, read := s.slice("data", from.valueSize), s.slice("dst", valueSize), from.reader(g)
		s.each(func() {
			values := read(data)
			if from.name == f16.name {
				// The table that plain Go decodes with has only one NaN.
				g.VBLENDVPS(g.where(values, unordered, values), g.words("quietNaN", quietNaN), values, values)
			}
			store(values, dst)
		})
	})
}

// encoders emits the twins of vector.Encode.
func (g *generator) encoders() {
	g.encode(bf16, 0x7F7F7FFF, g.storeBF16)
	g.encode(f16, 0x477FEFFF, func() storer {
		const toNearestEven = 0
		return func(first, second reg.VecVirtual, dst operand.Mem) {
			g.VCVTPS2PH(operand.U8(toNearestEven), first, dst)
			g.VCVTPS2PH(operand.U8(toNearestEven), second, dst.Offset(g.set.vectorBytes/2))
		}
	})
	g.encode(f32, 0x7F7FFFFF, func() storer {
		return func(first, second reg.VecVirtual, dst operand.Mem) {
			g.VMOVUPS(first, dst)
			g.VMOVUPS(second, dst.Offset(g.set.vectorBytes))
		}
	})
}

// storer rounds and stores two vectors of float32, which it may overwrite.
type storer func(first, second reg.VecVirtual, dst operand.Mem)

// encode emits a twin that claims no values if the magnitude of any has bits above largest, which is the last to round
// to a finite value. So NaN and overflow are left to plain Go.
func (g *generator) encode(to format, largest uint32, newStorer func() storer) {
	g.twin("encode"+to.name, "dst []byte, values []float32", "values", 2*g.floatsPerVector(), func(s sweep) {
		dst, values, store := s.slice("dst", to.valueSize), s.floats("values"), newStorer()
		sign, seen := g.words("sign", 1<<31), g.zeros()
		s.each(func() {
			first, second := g.loaded(values), g.loaded(values.Offset(g.set.vectorBytes))
			size, other := g.vector(), g.vector()
			g.VPANDN(first, sign, size)
			g.VPANDN(second, sign, other)
			g.VPMAXSD(other, size, size)
			g.VPMAXSD(size, seen, seen)
			store(first, second, dst)
		})
		g.VPCMPGTD(g.words("largest"+to.name, largest), seen, seen)
		none := g.counter()
		g.VPTEST(seen, seen)
		g.CMOVQNE(none, s.index)
	})
}

// storeBF16 adds just under half of the last place that is kept, and that place's own bit to make ties even.
func (g *generator) storeBF16() storer {
	const inOrder = 0b11_01_10_00 // packing interleaves the halves of its two vectors
	one, underHalf := g.words("one", 1), g.words("underHalf", 0x7FFF)
	return func(first, second reg.VecVirtual, dst operand.Mem) {
		for _, values := range []reg.VecVirtual{first, second} {
			odd := g.vector()
			g.VPSRLD(operand.U8(16), values, odd)
			g.VPAND(one, odd, odd)
			g.VPADDD(underHalf, values, values)
			g.VPADDD(odd, values, values)
			g.VPSRLD(operand.U8(16), values, values)
		}
		g.VPACKUSDW(second, first, first)
		g.VPERMQ(operand.U8(inOrder), first, first)
		g.VMOVUPS(first, dst)
	}
}
