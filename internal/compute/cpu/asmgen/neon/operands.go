package main

import (
	"fmt"
	"math/bits"
)

const vectorBytes = 16

// register is a general one.
type register int

func (r register) String() string { return fmt.Sprintf("R%d", int(r)) }

// shifted is the register times a power of two, as the first operand of an ADD.
func (r register) shifted(factor int) string { return fmt.Sprintf("%s<<%d", r, log2(factor)) }

// at addresses memory.
func (r register) at(offset int) string { return fmt.Sprintf("%d(%s)", offset, r) }

// plus addresses memory at the sum of two registers.
func (r register) plus(index register) string { return fmt.Sprintf("(%s)(%s)", r, index) }

// field addresses a field of a Go struct by its name in go_asm.h, such as lanes_sum, so that no offset is written twice.
func (r register) field(name string) string { return fmt.Sprintf("%s(%s)", name, r) }

// vector is a vector register, seen as so many lanes of a size. One lane makes it a scalar.
type vector struct {
	number, laneBytes, lanes int
}

func (v vector) as(laneBytes, lanes int) vector { return vector{v.number, laneBytes, lanes} }

// like sees the vector with the lanes of another.
func (v vector) like(other vector) vector { return v.as(other.laneBytes, other.lanes) }

func (v vector) B16() vector { return v.as(1, 16) }
func (v vector) H8() vector  { return v.as(2, 8) }
func (v vector) S2() vector  { return v.as(4, 2) }
func (v vector) S4() vector  { return v.as(4, 4) }
func (v vector) D2() vector  { return v.as(8, 2) }

// scalar is the first lane alone. It is also how loads and stores name a register.
func (v vector) scalar() vector { return v.as(v.laneBytes, 1) }

// whole names no lanes, which is how Go's assembler takes the result of VADDV and VUADDLV.
func (v vector) whole() string { return fmt.Sprintf("V%d", v.number) }

func (v vector) firstLane() element { return element{v, 0} }

func (v vector) isFull() bool { return v.laneBytes*v.lanes == vectorBytes }

func (v vector) letter() byte { return "BHSD"[log2(v.laneBytes)] }

func (v vector) String() string {
	if v.lanes == 1 {
		return fmt.Sprintf("F%d", v.number)
	}
	return fmt.Sprintf("V%d.%c%d", v.number, v.letter(), v.lanes)
}

// element is one lane of a vector.
type element struct {
	vector
	index int
}

func (e element) String() string { return fmt.Sprintf("V%d.%c[%d]", e.number, e.letter(), e.index) }

// list names neighbouring vectors, as VLD1 and VTBL take them.
func list(vectors ...vector) string { return "[" + joined(vectors) + "]" }

// pair names two vectors, as FLDPQ and FSTPQ take them.
func pair(first, second vector) string {
	return fmt.Sprintf("(%s, %s)", first.scalar(), second.scalar())
}

func log2(power int) int { return bits.TrailingZeros(uint(power)) }
