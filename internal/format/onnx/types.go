package onnx

import (
	"encoding/binary"
	"fmt"
	"math"

	"tensormorph/internal/quant"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
)

const (
	typeFloat  = 1
	typeInt64  = 7
	typeString = 8
)

// dataType is how the values of a type are stored.
type dataType struct {
	dtype tensor.DType
	bits  int64
	// Without raw data, the values are entries of this field, each worth so many bytes of raw data.
	field      tag
	entryBytes int64
}

var dataTypes = map[uint64]dataType{
	typeFloat:  {tensor.F32, 32, tensorFloats, 4},
	2:          {tensor.U8, 8, tensorInt32s, 1},
	3:          {tensor.I8, 8, tensorInt32s, 1},
	4:          {tensor.U16, 16, tensorInt32s, 2},
	5:          {tensor.I16, 16, tensorInt32s, 2},
	6:          {tensor.I32, 32, tensorInt32s, 4},
	typeInt64:  {tensor.I64, 64, tensorInt64s, 8},
	typeString: {dtype: "STRING"},
	9:          {tensor.Bool, 8, tensorInt32s, 1},
	10:         {tensor.F16, 16, tensorInt32s, 2},
	11:         {tensor.F64, 64, tensorDoubles, 8},
	12:         {tensor.U32, 32, tensorUint64s, 4},
	13:         {tensor.U64, 64, tensorUint64s, 8},
	14:         {tensor.C64, 64, tensorFloats, 4},
	15:         {dtype: "C128"},
	16:         {tensor.BF16, 16, tensorInt32s, 2},
	17:         {tensor.F8E4M3, 8, tensorInt32s, 1},
	18:         {tensor.F8E4M3FNUZ, 8, tensorInt32s, 1},
	19:         {tensor.F8E5M2, 8, tensorInt32s, 1},
	20:         {tensor.F8E5M2FNUZ, 8, tensorInt32s, 1},
	21:         {"U4", 4, tensorInt32s, 1},
	22:         {"I4", 4, tensorInt32s, 1},
	23:         {tensor.F4, 4, tensorInt32s, 1},
	24:         {tensor.F8E8M0, 8, tensorInt32s, 1},
	25:         {"U2", 2, tensorInt32s, 1},
	26:         {"I2", 2, tensorInt32s, 1},
	27:         {tensor.F6E2M3, 6, tensorInt32s, 1},
	28:         {tensor.F6E3M2, 6, tensorInt32s, 1},
}

func dataTypeOf(number uint64) dataType {
	if known, ok := dataTypes[number]; ok {
		return known
	}
	return dataType{dtype: tensor.DType(fmt.Sprint("ONNX_TYPE_", number))}
}

// unpack reads the values that share their bytes, and that the tensor package therefore leaves to others.
func (d dataType) unpack(bytes tensor.Tensor, shape tensor.Shape) (tensor.Tensor, error) {
	packing := quant.Packing{Shape: shape, Bits: int(d.bits), Signed: d.dtype[0] == 'I', Layout: quant.Flat}
	levels := sixBitLevels[d.dtype]
	if levels == nil {
		return quant.Unpack(tensor.Plane{Role: "packed", Tensor: bytes}, packing)
	}
	scheme := quant.Scheme{
		DType: d.dtype, Packed: quant.Factor{Stored: bytes}, Packing: packing, Levels: quant.Factor{Values: levels},
	}
	// A typed field gives each of these a byte of its own.
	if _, typed := bytes.(*expanded); typed {
		scheme.Packing.Shape, scheme.Packing.Layout, scheme.Shape = tensor.Shape{shape.Count(), 1}, quant.AlongRows, shape
	}
	return quant.Dequantise(scheme)
}

var sixBitLevels = map[tensor.DType]tensor.Tensor{tensor.F6E2M3: sixBitFloats(2), tensor.F6E3M2: sixBitFloats(3)}

// sixBitFloats is the value of each code of a type with a sign, and neither infinities nor NaN.
func sixBitFloats(exponentBits int) tensor.Tensor {
	mantissaBits, bias := 5-exponentBits, 1<<(exponentBits-1)-1
	levels := make([]float32, 64)
	for code := range 32 {
		exponent, mantissa := code>>mantissaBits, code&(1<<mantissaBits-1)
		if exponent > 0 {
			mantissa += 1 << mantissaBits
		}
		levels[code] = float32(math.Ldexp(float64(mantissa), max(exponent, 1)-bias-mantissaBits))
		levels[code+32] = -levels[code]
	}
	return builtInTable(levels)
}

func builtInTable(levels []float32) tensor.Tensor {
	data, _ := binary.Append(nil, binary.LittleEndian, levels)
	file := storage.NewMemoryFile("levels", data)
	return tensor.NewStored(file, file.Identity(), 0, tensor.F32, tensor.Shape{int64(len(levels))})
}
