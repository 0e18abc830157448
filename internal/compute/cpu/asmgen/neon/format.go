package main

// format is a way of storing values. Kernels see them only as float32.
type format struct {
	name      string
	valueSize int
	// widen turns half of eight stored values, 0 for the first four, into float32. F32 needs none.
	widen func(g *generator, stored vector, half int, dst vector)
}

var (
	bf16    = format{"BF16", 2, (*generator).widenBF16}
	f16     = format{"F16", 2, (*generator).widenF16}
	f32     = format{"F32", 4, nil}
	formats = []format{bf16, f16, f32}
)

// halfOf names the lower or upper half of a vector, as an instruction that widens or narrows takes it.
func halfOf(v vector, half int) vector { return v.as(v.laneBytes, v.lanes/2*(half+1)) }

func (g *generator) widenBF16(stored vector, half int, dst vector) {
	g.op("VSHLL", 16, halfOf(stored.H8(), half), dst)
}

func (g *generator) widenF16(stored vector, half int, dst vector) {
	g.op("VFCVTL", halfOf(stored.H8(), half), dst)
}

// read loads eight values as float32, in their stored order, and moves the pointer past them.
func (g *generator) read(f format, source register) []vector {
	if f.widen == nil {
		return g.next(source, 2)
	}
	lower, upper := g.vector(), g.next(source, 1)[0]
	f.widen(g, upper, 0, lower)
	f.widen(g, upper, 1, upper)
	return []vector{lower, upper}
}

// asFloats gives stored values as float32, in their order. Those of a 16-bit type go to new vectors.
func (g *generator) asFloats(f format, stored []vector) (values []vector) {
	if f.widen == nil {
		for _, v := range stored {
			values = append(values, v.S4())
		}
		return values
	}
	for _, v := range stored {
		lower, upper := g.vector(), g.vector()
		f.widen(g, v, 0, lower)
		f.widen(g, v, 1, upper)
		values = append(values, lower, upper)
	}
	return values
}

// doubles widens a vector of float32 to two of float64, and spoils it.
func (g *generator) doubles(values vector) []vector {
	lower := g.vector().D2()
	g.op("VFCVTL", values.S2(), lower)
	g.op("VFCVTL", values.S4(), values.D2())
	return []vector{lower, values.D2()}
}
