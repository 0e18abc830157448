package main

import (
	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// sweep is the loop of a twin: a function that does the beginning of what a loop in plain Go does, to the same bits.
// It takes slices, and returns how many of their values it has done.
type sweep struct {
	*generator
	index, count reg.GPVirtual
	step         int
}

// twin emits a function that does step values at a time, as many as the slice called length has whole steps. It does
// none unless the package's hasAVX2 is set, so it needs no wrapper.
func (g *generator) twin(name, params, length string, step int, body func(sweep)) {
	g.Function(name + "Vectors")
	g.Attributes(attr.NOSPLIT)
	g.SignatureExpr("func(" + params + ") int")
	s := sweep{generator: g, index: g.counter(), count: g.GP64(), step: step}
	g.CMPB(operand.NewDataAddr(operand.Symbol{Name: "·hasAVX2"}, 0), operand.U8(0))
	g.JEQ(operand.LabelRef("end"))
	g.Load(g.Param(length).Len(), s.count)
	g.ANDQ(operand.I8(-step), s.count)
	g.JEQ(operand.LabelRef("end"))
	body(s)
	g.VZEROUPPER()
	g.Label("end")
	g.Store(s.index, g.ReturnIndex(0))
	g.RET()
}

// each emits the loop.
func (s sweep) each(body func()) {
	s.loop("values", s.index, s.count, func() {
		body()
		s.ADDQ(operand.U8(s.step), s.index)
	})
}

// slice addresses the value of a parameter that the loop has reached.
func (s sweep) slice(name string, valueSize int) operand.Mem {
	return operand.Mem{Base: s.Load(s.Param(name).Base(), s.GP64()), Index: s.index, Scale: uint8(valueSize)}
}

func (s sweep) floats(name string) operand.Mem { return s.slice(name, floatBytes) }

// spread fills a vector with a parameter of four bytes.
func (s sweep) spread(name string) reg.VecVirtual {
	param, err := s.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	vector := s.vector()
	s.VBROADCASTSS(param.Addr, vector)
	return vector
}

// words fills a vector with a constant of four bytes.
func (g *generator) words(name string, word uint32) reg.VecVirtual {
	return g.loaded(g.constant(name, byte(word), byte(word>>8), byte(word>>16), byte(word>>24)))
}

func (g *generator) floatsPerVector() int { return g.set.vectorBytes / floatBytes }
