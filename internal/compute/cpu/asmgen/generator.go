package main

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/mmcloughlin/avo/attr"
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// instructionSet is what the kernels need to know of their target.
type instructionSet struct {
	name        string // ends the name of each function
	vectorBytes int
	vector      func(*reg.Collection) reg.VecVirtual
	tileRows    int // of a product: as many as the registers hold
}

var (
	avx2   = instructionSet{name: "AVX2", vectorBytes: 32, vector: (*reg.Collection).YMM, tileRows: 6}
	avx512 = instructionSet{name: "AVX512", vectorBytes: 64, vector: (*reg.Collection).ZMM, tileRows: 12}
)

// generator emits one file of assembly. As in Go's assembler, the last operand is the destination.
type generator struct {
	*build.Context
	set       instructionSet
	constants map[string]operand.Mem
}

func newGenerator(set instructionSet) *generator {
	return &generator{Context: build.NewContext(), set: set, constants: map[string]operand.Mem{}}
}

// function emits a leaf function that leaves the stack and frame pointers alone, so that the runtime can unwind it
// after a fault.
func (g *generator) function(name, signature string, body func()) {
	g.Function(name + g.set.name)
	g.Attributes(attr.NOSPLIT)
	g.SignatureExpr(signature)
	body()
	g.VZEROUPPER()
	g.RET()
}

// checkRegisters refuses what avo does silently when it runs out: to use the frame pointer, or registers of AVX-512.
func checkRegisters(function *ir.Function) error {
	const avx2Registers = 16
	for _, instruction := range function.Instructions() {
		for _, register := range instruction.OutputRegisters() {
			index := register.ID().Index()
			isFramePointer := register.Kind() == reg.KindGP && index == reg.RBP.PhysicalIndex()
			isTooHigh := register.Kind() == reg.KindVector && index >= avx2Registers
			if isFramePointer || (isTooHigh && !strings.HasSuffix(function.Name, avx512.name)) {
				return fmt.Errorf("%s has run out of registers, and takes %s", function.Name, register.Asm())
			}
		}
	}
	return nil
}

// hasMasks reports whether comparisons write to mask registers, and not to vectors.
func (g *generator) hasMasks() bool { return g.set.name == avx512.name }

// loop repeats body, at least once, while counter is below limit. The body advances the counter.
func (g *generator) loop(label string, counter, limit reg.Register, body func()) {
	g.Label(label)
	body()
	g.CMPQ(counter, limit)
	g.JCS(operand.LabelRef(label))
}

func (g *generator) param(name string) reg.Register { return g.Load(g.Param(name), g.GP64()) }

func (g *generator) copyOf(source reg.Register) reg.GPVirtual {
	copied := g.GP64()
	g.MOVQ(source, copied)
	return copied
}

func (g *generator) counter() reg.GPVirtual {
	counter := g.GP64()
	g.XORL(counter.As32(), counter.As32())
	return counter
}

func (g *generator) vector() reg.VecVirtual { return g.set.vector(&g.Collection) }

func (g *generator) zeros() reg.VecVirtual {
	zeros := g.vector()
	g.VXORPS(zeros, zeros, zeros)
	return zeros
}

func (g *generator) loaded(source operand.Mem) reg.VecVirtual {
	vector := g.vector()
	g.VMOVUPS(source, vector)
	return vector
}

// constant returns a vector in read-only memory that repeats pattern.
func (g *generator) constant(name string, pattern ...byte) operand.Mem {
	if g.hasMasks() {
		name += g.set.name
	}
	if _, defined := g.constants[name]; !defined {
		g.constants[name] = g.ConstData(name, operand.String(bytes.Repeat(pattern, g.set.vectorBytes/len(pattern))))
	}
	return g.constants[name]
}

// invariant is a constant for a loop. AVX-512 holds it in a register, since the linker aligns data to only 32 bytes, and a
// vector that straddles two cache lines is slow to read. AVX2 has no register to spare, and no such trouble.
func (g *generator) invariant(name string, pattern ...byte) operand.Op {
	if g.hasMasks() {
		return g.loaded(g.constant(name, pattern...))
	}
	return g.constant(name, pattern...)
}

// fieldOf addresses a field of the Go struct that pointer points to.
func fieldOf(structure string, pointer reg.Register, name string) operand.Mem {
	return operand.Mem{Symbol: operand.Symbol{Name: structure + "_" + name}, Base: pointer}
}
