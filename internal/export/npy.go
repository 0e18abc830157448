package export

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"tensormorph/internal/tensor"
)

var numpyTypes = map[tensor.DType]string{
	tensor.Bool: "|b1",
	tensor.U8:   "|u1", tensor.U16: "<u2", tensor.U32: "<u4", tensor.U64: "<u8",
	tensor.I8: "|i1", tensor.I16: "<i2", tensor.I32: "<i4", tensor.I64: "<i8",
	tensor.F16: "<f2", tensor.F32: "<f4", tensor.F64: "<f8",
	tensor.C64: "<c8",
}

var unsignedOfWidth = map[int]tensor.DType{8: tensor.U8, 16: tensor.U16}

func planNPY(item Item, stored bool) *File {
	dtype := keptType(item.Tensor)
	_, known := numpyTypes[dtype]
	unsigned, hasBits := unsignedOfWidth[dtype.Bits()]
	var part Part
	switch {
	case known:
		part = binaryPart(item, dtype)
	case stored && hasBits:
		part = binaryPart(item, dtype)
		part.DType = unsigned
	default:
		part = binaryPart(item, tensor.F32)
	}
	return &File{Parts: []Part{part}, header: npyHeader(part.DType, item.Tensor.Shape())}
}

// npyHeader is that of version 1.0, padded as NumPy pads it.
func npyHeader(dtype tensor.DType, shape tensor.Shape) []byte {
	const magic, lengthBytes, alignment = "\x93NUMPY\x01\x00", 2, 64
	lengths := make([]string, len(shape))
	for axis, length := range shape {
		lengths[axis] = strconv.FormatInt(length, 10)
	}
	tuple := strings.Join(lengths, ", ")
	if len(shape) == 1 {
		tuple += ","
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", numpyTypes[dtype], tuple)
	used := len(magic) + lengthBytes + len(text) + len("\n")
	text += strings.Repeat(" ", alignment-used%alignment) + "\n"
	return append(binary.LittleEndian.AppendUint16([]byte(magic), uint16(len(text))), text...)
}
