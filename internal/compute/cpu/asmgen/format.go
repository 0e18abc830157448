package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const floatBytes = 4

// format is a way of storing values. Kernels see them only as float32.
type format struct {
	name      string
	valueSize int
	// reader emits what has to precede a kernel's loops.
	reader func(*generator) reader
}

// reader loads one vector of values as float32, in their stored order.
type reader func(source operand.Mem) reg.VecVirtual

var (
	bf16    = format{"BF16", 2, (*generator).readBF16}
	f16     = format{"F16", 2, (*generator).readF16}
	f32     = format{"F32", 4, (*generator).readF32}
	formats = []format{bf16, f16, f32}
)

// readBF16 puts each value in the upper half of a float32. A shuffle of AVX2 cannot cross the halves of a vector, so
// both are loaded with all the values.
func (g *generator) readBF16() reader {
	if g.hasMasks() {
		return func(source operand.Mem) reg.VecVirtual {
			values := g.vector()
			g.VPMOVZXWD(source, values)
			g.VPSLLD(operand.U8(16), values, values)
			return values
		}
	}
	const zero = 0x80
	var pattern []byte
	for value := range byte(g.set.vectorBytes / floatBytes) {
		pattern = append(pattern, zero, zero, 2*value, 2*value+1)
	}
	spread := g.loaded(g.constant("spreadBF16", pattern...))
	return func(source operand.Mem) reg.VecVirtual {
		values := g.vector()
		g.VBROADCASTI128(source, values)
		g.VPSHUFB(spread, values, values)
		return values
	}
}

func (g *generator) readF16() reader {
	return func(source operand.Mem) reg.VecVirtual {
		values := g.vector()
		g.VCVTPH2PS(source, values)
		return values
	}
}

func (g *generator) readF32() reader { return g.loaded }
