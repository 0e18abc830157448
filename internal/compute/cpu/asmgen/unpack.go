package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const halfVectorBytes = 16

// unpackers emits the kernels of package unpack.
func (g *generator) unpackers() {
	g.unpackFields("unpackOneField", "step_first")
	g.unpackFields("unpackTwoFields", "step_first", "step_second")
	g.expanders()
	g.applyToEach()
	g.transposeBand()
}

// kernel emits a function under the name that it has on every architecture.
func (g *generator) kernel(name, signature string, body func()) {
	defer func(set instructionSet) { g.set = set }(g.set)
	g.set.name = ""
	g.function(name, signature, body)
}

// countDown repeats body, at least once, and takes step from remaining until nothing is left.
func (g *generator) countDown(label string, remaining reg.Register, step int, body func()) {
	g.Label(label)
	body()
	g.SUBQ(operand.U8(step), remaining)
	g.JGT(operand.LabelRef(label))
}

func at(pointer reg.Register) operand.Mem { return operand.Mem{Base: pointer} }

// unpackFields takes one step through all the blocks before the next, so that its tables stay in registers.
func (g *generator) unpackFields(name string, fields ...string) {
	g.kernel(name, "func(dst, blocks *byte, steps []byte, n, count, blockBytes int)", func() {
		step, steps := g.Load(g.Param("steps").Base(), g.GP64()), g.Load(g.Param("steps").Len(), g.GP64())
		firstDst, count, blockBytes := g.param("dst"), g.param("count"), g.param("blockBytes")
		g.countDown("steps", steps, 1, func() {
			block, dst, blocks := g.param("blocks"), g.copyOf(firstDst), g.param("n")
			var readers []func() reg.VecVirtual
			for _, field := range fields {
				readers = append(readers, g.fieldReader(step, field, block))
			}
			g.countDown("blocks", blocks, 1, func() {
				codes := readers[0]()
				for _, read := range readers[1:] {
					g.VPOR(read(), codes, codes)
				}
				g.VMOVUPS(codes, at(dst))
				g.ADDQ(blockBytes, block)
				g.ADDQ(count, dst)
			})
			g.ADDQ(operand.U8(g.set.vectorBytes), firstDst)
			g.LEAQ(fieldOf("step", step, "_size"), step)
		})
	})
}

// fieldReader loads a stepField. The function that it returns emits the reading of that field from a block.
func (g *generator) fieldReader(step reg.Register, field string, block reg.Register) func() reg.VecVirtual {
	part := func(name string) operand.Mem { return fieldOf(field+"+stepField", step, name) }
	var shuffles, factors [2]reg.VecVirtual
	var windows [2]operand.Mem
	for i, name := range []string{"early", "late"} {
		shuffles[i], factors[i] = g.loaded(part(name+"Bytes")), g.loaded(part(name+"Factors"))
		windows[i] = operand.Mem{Base: block, Index: g.GP64(), Scale: 1}
		g.MOVQ(part("windows").Offset(8*i), windows[i].Index)
	}
	mask := g.loaded(part("mask"))
	return func() reg.VecVirtual {
		stored, words := g.halves(windows[0], windows[1]), [2]reg.VecVirtual{g.vector(), g.vector()}
		for i, some := range words {
			g.VPSHUFB(shuffles[i], stored, some)
			g.VPMULLW(factors[i], some, some)
			g.VPSRLW(operand.U8(8), some, some)
		}
		g.VPACKUSWB(words[1], words[0], words[0])
		g.VPAND(mask, words[0], words[0])
		return words[0]
	}
}

// halves loads each half of a vector from its own place.
func (g *generator) halves(lower, upper operand.Mem) reg.VecVirtual {
	both := g.vector()
	g.VMOVUPS(lower, both.AsX())
	g.VINSERTI128(operand.U8(1), upper, both, both)
	return both
}

// transposeBand turns 16 rows, four columns at a time. Each half of a vector takes part in a 4 × 4 of its own.
func (g *generator) transposeBand() {
	const side, bandRows = 4, 16
	g.kernel("transposeBand", "func(dst, src *byte, cols, dstStride, srcStride int)", func() {
		dst, src, cols := g.param("dst"), g.param("src"), g.param("cols")
		dstStride, srcStride := g.param("dstStride"), g.param("srcStride")
		g.countDown("columns", cols, side, func() {
			row := g.copyOf(src)
			for part := range bandRows / (2 * side) {
				var rows [side]reg.VecVirtual
				for i := range rows {
					rows[i] = g.halves(at(row), at(row).Idx(srcStride, side))
					g.ADDQ(srcStride, row)
				}
				g.LEAQ(at(row).Idx(srcStride, side), row)
				out := g.copyOf(dst)
				for _, col := range g.turnHalves(rows) {
					g.VMOVUPS(col, at(out).Offset(part*g.set.vectorBytes))
					g.ADDQ(dstStride, out)
				}
			}
			g.LEAQ(at(dst).Idx(dstStride, side), dst)
			g.ADDQ(operand.U8(halfVectorBytes), src)
		})
	})
}

func (g *generator) turnHalves(rows [4]reg.VecVirtual) (cols [4]reg.VecVirtual) {
	for half, interleave := range []func(...operand.Op){g.VPUNPCKLDQ, g.VPUNPCKHDQ} {
		top, bottom := g.vector(), g.vector()
		interleave(rows[1], rows[0], top)
		interleave(rows[3], rows[2], bottom)
		cols[2*half], cols[2*half+1] = g.vector(), g.vector()
		g.VPUNPCKLQDQ(bottom, top, cols[2*half])
		g.VPUNPCKHQDQ(bottom, top, cols[2*half+1])
	}
	return cols
}
