package main

import (
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// leastSquarable is a magnitude whose square, divided among 64 × 64 values, is still a normal float32.
const leastSquarable = 0x1p-50

// totalNames are the fields of package cpu's totals.
var totalNames = [...]string{"sum", "squares", "lowest", "highest"}

// coarsen emits the functions of a coarsener.
func (g *generator) coarsen() {
	g.mergePairs()
	g.average()
	for _, g.set = range []instructionSet{avx2, avx512} {
		for _, f := range formats {
			g.addColumns(f)
		}
	}
}

// totalAt addresses one of the totals, some values after the one that index counts.
func totalAt(name string, totals, index reg.Register, after int) operand.Mem {
	return fieldOf("totals", totals, name).Idx(index, floatBytes).Offset(after * floatBytes)
}

// addColumns goes down two vectors of columns at a time, with their totals in registers.
func (g *generator) addColumns(f format) {
	g.function("addColumns"+f.name, "func(t *struct{}, data *byte, rows, cols, pitch, lead int)", func() {
		read, lanes := g.columnReader(f), g.floatsPerVector()
		totals, top, pitch, lead := g.param("t"), g.param("data"), g.param("pitch"), g.param("lead")
		rows, cols, col := g.param("rows"), g.param("cols"), g.counter()
		g.loop("columns", col, cols, func() {
			var running [2][len(totalNames)]reg.VecVirtual
			for half := range running {
				for i, name := range totalNames {
					running[half][i] = g.loaded(totalAt(name, totals, col, half*lanes))
				}
			}
			source, row := g.copyOf(top), g.counter()
			g.loop("rows", row, rows, func() {
				for line := 0; line < len(running)*lanes*f.valueSize; line += 64 {
					g.PREFETCHT1(operand.Mem{Base: source, Index: lead, Scale: 1, Disp: line})
				}
				for half, total := range running {
					values := read(operand.Mem{Base: source, Disp: half * lanes * f.valueSize})
					g.VADDPS(values, total[0], total[0])
					g.VFMADD231PS(values, values, total[1])
					// Between zeros of either sign, the first operand wins.
					g.VMINPS(total[2], values, total[2])
					g.VMAXPS(total[3], values, total[3])
				}
				g.ADDQ(pitch, source)
				g.INCQ(row)
			})
			for half := range running {
				for i, name := range totalNames {
					g.VMOVUPS(running[half][i], totalAt(name, totals, col, half*lanes))
				}
			}
			g.ADDQ(operand.U32(len(running)*lanes*f.valueSize), top)
			g.ADDQ(operand.U8(len(running)*lanes), col)
		})
	})
}

// columnReader keeps the values in their stored order.
func (g *generator) columnReader(f format) reader {
	if f.name != bf16.name || !g.hasMasks() {
		return f.reader(g)
	}
	return func(source operand.Mem) reg.VecVirtual {
		values := g.vector()
		g.VPMOVZXWD(source, values)
		g.VPSLLD(operand.U8(16), values, values)
		return values
	}
}

func (g *generator) mergePairs() {
	// A shuffle picks within each half of a vector, so the quarters of the result are then put in order.
	const evenLanes, oddLanes, inOrder = 0b10_00_10_00, 0b11_01_11_01, 0b11_01_10_00
	g.function("mergePairs", "func(t *struct{}, count int)", func() {
		merges := [len(totalNames)]func(...operand.Op){g.VADDPS, g.VADDPS, g.VMINPS, g.VMAXPS}
		totals, count, lanes := g.param("t"), g.param("count"), g.floatsPerVector()
		from, to := g.counter(), g.counter()
		g.loop("vector", to, count, func() {
			for i, name := range totalNames {
				first, second := g.loaded(totalAt(name, totals, from, 0)), g.loaded(totalAt(name, totals, from, lanes))
				even, odd := g.vector(), g.vector()
				g.VSHUFPS(operand.U8(evenLanes), second, first, even)
				g.VSHUFPS(operand.U8(oddLanes), second, first, odd)
				merges[i](odd, even, even)
				g.VPERMPD(operand.U8(inOrder), even, even)
				g.VMOVUPS(even, totalAt(name, totals, to, 0))
			}
			g.ADDQ(operand.U8(2*lanes), from)
			g.ADDQ(operand.U8(lanes), to)
		})
	})
}

func (g *generator) average() {
	const less, notLess = 0x11, 0x15 // the second holds of NaN too
	g.function("average", "func(t *struct{}, count int, area float32) (doubtful bool)", func() {
		totals, count, at := g.param("t"), g.param("count"), g.counter()
		area := sweep{generator: g}.spread("area")
		infinity := g.words("infinity", math.Float32bits(float32(math.Inf(1))))
		least := g.words("leastSquarable", math.Float32bits(leastSquarable))
		zeros, anyDoubt := g.zeros(), g.zeros()
		total := func(name string) operand.Mem { return totalAt(name, totals, at, 0) }
		g.loop("vector", at, count, func() {
			mean, rms, largest := g.loaded(total("sum")), g.loaded(total("squares")), g.vector()
			g.VSUBPS(total("lowest"), zeros, largest)
			g.VMAXPS(total("highest"), largest, largest)

			doubt, tiny, nonZero := g.vector(), g.vector(), g.vector()
			g.VCMPPS(operand.U8(notLess), infinity, rms, doubt)
			g.VCMPPS(operand.U8(less), least, largest, tiny)
			g.VCMPPS(operand.U8(less), largest, zeros, nonZero)
			g.VANDPS(nonZero, tiny, tiny)
			g.VORPS(tiny, doubt, doubt)
			g.VORPS(doubt, anyDoubt, anyDoubt)

			g.VDIVPS(area, mean, mean)
			g.VMOVUPS(mean, total("sum"))
			g.VDIVPS(area, rms, rms)
			g.VSQRTPS(rms, rms)
			g.VMINPS(largest, rms, rms)
			g.VORPS(doubt, rms, rms) // all ones is a NaN
			g.VMOVUPS(rms, total("squares"))
			g.ADDQ(operand.U8(g.floatsPerVector()), at)
		})
		doubtful := g.GP8()
		g.VPTEST(anyDoubt, anyDoubt)
		g.SETNE(doubtful)
		g.Store(doubtful, g.ReturnIndex(0))
	})
}
