package main

import (
	"encoding/binary"
	"fmt"
)

const (
	floatBytes  = 4
	doubleBytes = 8
)

func (g *generator) zeros() vector {
	zeros := g.vector()
	g.op("VMOVI", 0, zeros.B16())
	return zeros
}

// words fills a vector with a constant of four bytes.
func (g *generator) words(word uint32) vector {
	filled := g.vector()
	g.scope(func() { g.op("VDUP", g.copyOf(int(word)), filled) })
	return filled
}

// spread fills a vector with an argument of four bytes.
func (g *generator) spread(name string) vector {
	filled := g.vector()
	g.op("FMOVS", g.argument(name), filled.scalar())
	g.op("VDUP", filled.firstLane(), filled)
	return filled
}

// table points to constant data, which is a whole number of eight bytes.
func (g *generator) table(name string, content []byte) register {
	if !g.tables[name] {
		g.tables[name] = true
		g.data.WriteString("\n")
		for offset := 0; offset < len(content); offset += 8 {
			fmt.Fprintf(&g.data, "DATA %s<>+%d(SB)/8, $0x%016x\n", name, offset, binary.LittleEndian.Uint64(content[offset:]))
		}
		fmt.Fprintf(&g.data, "GLOBL %s<>(SB), RODATA|NOPTR, $%d\n", name, len(content))
	}
	return g.copyOf("$" + name + "<>(SB)")
}

// constant loads sixteen constant bytes.
func (g *generator) constant(name string, content ...byte) vector {
	loaded := g.vector()
	g.scope(func() { g.load(g.table(name, content).at(0), loaded) })
	return loaded
}

func (g *generator) load(address string, v vector)  { g.op("FMOVQ", address, v.scalar()) }
func (g *generator) store(v vector, address string) { g.op("FMOVQ", v.scalar(), address) }

func (g *generator) loaded(address string) vector {
	v := g.vector()
	g.load(address, v)
	return v
}

// next loads count vectors, two to an instruction, and moves the pointer past them.
func (g *generator) next(source register, count int) []vector {
	vectors := make([]vector, count)
	for i := range vectors {
		vectors[i] = g.vector()
	}
	for i := 0; i+1 < count; i += 2 {
		g.op("FLDPQ.P", source.at(2*vectorBytes), pair(vectors[i], vectors[i+1]))
	}
	if count%2 == 1 {
		g.op("FMOVQ.P", source.at(vectorBytes), vectors[count-1].scalar())
	}
	return vectors
}

// put stores vectors, two to an instruction, and moves the pointer past them.
func (g *generator) put(dst register, vectors ...vector) {
	for ; len(vectors) >= 2; vectors = vectors[2:] {
		g.op("FSTPQ.P", pair(vectors[0], vectors[1]), dst.at(2*vectorBytes))
	}
	if len(vectors) == 1 {
		g.op("FMOVQ.P", vectors[0].scalar(), dst.at(vectorBytes))
	}
}
