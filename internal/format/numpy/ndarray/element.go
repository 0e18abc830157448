// Package ndarray makes tensors of what NumPy and PyTorch both store: a buffer, seen through an offset and strides.
package ndarray

import (
	"strconv"
	"strings"

	"tensormorph/internal/tensor"
)

// Element is the type of what offsets and strides count.
type Element struct {
	DType tensor.DType
	Size  int64 // in bytes; 0 if it is not known
	// Half is the type of each half of an element that has two: a complex number's parts, or two 4-bit floats.
	Half tensor.DType
	// Refusal says why values cannot be read, if they cannot. It completes the sentence "the tensor…".
	Refusal string
}

// Complex128 is read as its magnitude, like the C64 that needs no help.
var Complex128 = Element{DType: "C128", Size: 16, Half: tensor.F64}

// Plain returns the element of a type that takes whole bytes.
func Plain(dtype tensor.DType) Element {
	return Element{DType: dtype, Size: int64(dtype.Bits() / 8)}
}

// WordSize is the number of bytes that the other byte order reverses.
func (e Element) WordSize() int64 {
	if e.Half != "" || e.DType == tensor.C64 {
		return e.Size / 2
	}
	return e.Size
}

var numpyTypes = map[string]Element{
	"b1": Plain(tensor.Bool),
	"i1": Plain(tensor.I8), "i2": Plain(tensor.I16), "i4": Plain(tensor.I32), "i8": Plain(tensor.I64),
	"u1": Plain(tensor.U8), "u2": Plain(tensor.U16), "u4": Plain(tensor.U32), "u8": Plain(tensor.U64),
	"f2": Plain(tensor.F16), "f4": Plain(tensor.F32), "f8": Plain(tensor.F64),
	"c8": Plain(tensor.C64), "c16": Complex128,
}

const longDouble = "holds long doubles, whose layout depends on the machine that wrote them"

// otherKinds are the kinds of NumPy's types that hold no plain numbers, by their letter.
var otherKinds = map[byte]Element{
	'O': {DType: "object", Refusal: "holds Python objects, not numbers"},
	'U': {DType: "text", Refusal: "holds text, not numbers"},
	'S': {DType: "bytes", Refusal: "holds strings of bytes, not numbers"},
	'M': {DType: "datetime", Refusal: "holds dates, not numbers"},
	'm': {DType: "timedelta", Refusal: "holds spans of time, not numbers"},
	'V': {DType: "void", Refusal: "holds raw bytes, which is how NumPy saves a type that it lacks, such as bfloat16"},
	'f': {DType: "longdouble", Refusal: longDouble},
	'c': {DType: "clongdouble", Refusal: longDouble},
}

// Structured is the element of an array of records.
var Structured = Element{DType: "structured", Refusal: "is a structured array, with several fields in each element"}

// ParseType reads the code of one of NumPy's types, such as "<f4".
func ParseType(code string) (element Element, bigEndian bool) {
	bigEndian = strings.HasPrefix(code, ">")
	code = strings.TrimLeft(code, "<>|=")
	if element, known := numpyTypes[code]; known {
		return element, bigEndian
	}
	if code != "" {
		if element, known := otherKinds[code[0]]; known {
			return element, bigEndian
		}
	}
	return Unknown(code), bigEndian
}

// Unknown returns the element of a type that is only a name.
func Unknown(name string) Element {
	const longest = 64
	name = strings.ToValidUTF8(name[:min(len(name), longest)], "?")
	// The mark keeps a name from a file from being taken for one of ours.
	return Element{DType: tensor.DType(name + "?"), Refusal: "has the type " + strconv.Quote(name) + ", which is not decoded"}
}
