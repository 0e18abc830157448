package main

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/arch/arm64/arm64asm"
)

// form says how the lanes of an instruction's narrowest vector show in its encoding.
type form int

const (
	integers   form = iota // as the size field; for bytes, that leaves it to the opcode
	floats                 // as one bit for float64
	conversion             // as one bit for float32, between two sizes of float
	shiftLeft              // together with the distance
)

// encoding is an instruction with zeros for its registers, sizes and immediates.
type encoding struct {
	form   form
	opcode uint32
}

// missing holds the instructions that Go's assembler lacks, under the names that it would give them: Arm's own, after
// a V. One that widens or narrows takes the upper half of a vector when its narrow operand is a full one, and Arm then
// adds a 2 to its name; leave that out.
var missing = map[string]encoding{
	"VFADD":  {floats, 0x0E20D400},
	"VFSUB":  {floats, 0x0EA0D400},
	"VFMUL":  {floats, 0x2E20DC00},
	"VFDIV":  {floats, 0x2E20FC00},
	"VFABD":  {floats, 0x2EA0D400},
	"VFABS":  {floats, 0x0EA0F800},
	"VFMAX":  {floats, 0x0E20F400},
	"VFMIN":  {floats, 0x0EA0F400},
	"VFSQRT": {floats, 0x2EA1F800},
	"VFMINP": {floats, 0x2EA0F400},
	"VORN":   {integers, 0x0EE01C00},
	"VFADDP": {floats, 0x2E20D400},
	"VFMAXP": {floats, 0x2E20F400},
	"VFCMEQ": {floats, 0x0E20E400},
	"VFCMGE": {floats, 0x2E20E400},
	"VFCMGT": {floats, 0x2EA0E400},
	"VSCVTF": {floats, 0x0E21D800},
	"VUCVTF": {floats, 0x2E21D800},
	"VFCVTL": {conversion, 0x0E217800},
	"VFCVTN": {conversion, 0x0E216800},
	"VBIC":   {integers, 0x0E601C00},
	"VMUL":   {integers, 0x0E209C00},
	"VCMHI":  {integers, 0x2E203400},
	"VCMHS":  {integers, 0x2E203C00},
	"VSMAX":  {integers, 0x0E206400},
	"VUMAXV": {integers, 0x2E30A800},
	"VUMINV": {integers, 0x2E31A800},
	"VADDHN": {integers, 0x0E204000},
	"VSHLL":  {integers, 0x2E213800}, // by the width of a lane, and no other distance
	"VSXTL":  {shiftLeft, 0x0F00A400},
	"VSSHLL": {shiftLeft, 0x0F00A400},
}

// missingByElement holds those whose first operand is one lane, of float32 or float64.
var missingByElement = map[string]encoding{
	"VFMLA": {floats, 0x0F801000},
	"VFMUL": {floats, 0x0F809000},
}

func encodingOf(mnemonic string, operands []any) (e encoding, isMissing bool) {
	if e, isMissing = missingByElement[mnemonic]; isMissing {
		if _, isElement := operands[0].(element); isElement {
			return e, true
		}
	}
	e, isMissing = missing[mnemonic]
	return e, isMissing
}

// assemble returns an instruction and its text in Arm's syntax, and panics unless a disassembler agrees with both.
func (e encoding) assemble(mnemonic string, operands []any) (word uint32, text string) {
	operands = slices.Clone(operands)
	slices.Reverse(operands)
	narrow, wide := extremesOf(operands)
	name := strings.ToLower(mnemonic[1:])
	if narrow.isFull() && narrow.laneBytes != wide.laneBytes {
		name += "2"
	}

	word = e.opcode | e.sizeBits(narrow, operands)
	if narrow.isFull() {
		word |= 1 << 30
	}
	var texts []string
	for i, operand := range operands {
		bits, text := fieldOf(operand, i)
		word, texts = word|bits, append(texts, text)
	}
	text = name + " " + strings.Join(texts, ", ")
	if read := disassemble(word); read != text {
		panic(fmt.Sprintf("neon: %#08x is %q, and not %q", word, read, text))
	}
	return word, text
}

// extremesOf finds the vectors with the narrowest and the widest lanes. Scalars do not count.
func extremesOf(operands []any) (narrow, wide vector) {
	var vectors []vector
	for _, operand := range operands {
		if v, isVector := operand.(vector); isVector && v.lanes > 1 {
			vectors = append(vectors, v)
		}
	}
	byLane := func(a, b vector) int { return a.laneBytes - b.laneBytes }
	return slices.MinFunc(vectors, byLane), slices.MaxFunc(vectors, byLane)
}

func (e encoding) sizeBits(narrow vector, operands []any) uint32 {
	distance, _ := operands[len(operands)-1].(int)
	switch e.form {
	case floats:
		return uint32(narrow.laneBytes/doubleBytes) << 22
	case conversion:
		return uint32(narrow.laneBytes/floatBytes) << 22
	case shiftLeft:
		return uint32(8*narrow.laneBytes+distance) << 16
	}
	return uint32(log2(narrow.laneBytes)) << 22
}

// fieldOf encodes and spells the operand at a position in Arm's order, where the destination is first.
func fieldOf(operand any, position int) (bits uint32, text string) {
	shift := [...]int{0, 5, 16}[position]
	switch o := operand.(type) {
	case vector:
		text = fmt.Sprintf("v%d.%d%c", o.number, o.lanes, o.letter())
		if o.lanes == 1 {
			text = fmt.Sprintf("%c%d", o.letter(), o.number)
		}
		return uint32(o.number) << shift, strings.ToLower(text)
	case element:
		word := uint32(o.index * o.laneBytes / floatBytes)
		return uint32(o.number)<<shift | word>>1<<11 | word&1<<21, strings.ToLower(o.String())
	}
	return 0, fmt.Sprintf("#%d", operand)
}

func disassemble(word uint32) string {
	instruction, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, word))
	if err != nil {
		return err.Error()
	}
	return strings.TrimSpace(arm64asm.GNUSyntax(instruction))
}
