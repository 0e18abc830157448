package tensor

import (
	"encoding/binary"
	"math"
	"unsafe"

	"tensormorph/internal/tensor/unpack"
)

//go:generate go run -C ../compute/cpu/asmgen . -for tensor -out ../../../tensor/avx2_amd64.s
//go:generate go run -C ../compute/cpu/asmgen ./neon -for tensor -out ../../../tensor/neon_arm64.s

// decoder fills dst with consecutive values of data, from the one at position first.
type decoder[T Float] func(data []byte, first int64, dst []T)

// Decodable reports whether values of the type can be read. The 6-bit floats cannot: safetensors names them
// and defines no order for their bits.
func (d DType) Decodable() bool { return decoderOf[float32](d) != nil }

// Decode fills dst with the first values stored in data. The type must be Decodable.
func Decode[T Float](dtype DType, data []byte, dst []T) {
	decoderOf[T](dtype)(data, 0, dst)
}

func decoderOf[T Float](dtype DType) decoder[T] {
	switch dtype {
	case BF16:
		return decodeBF16[T]
	case F16:
		return decodeF16[T]
	case F32:
		return decodeF32[T]
	case F4:
		return decodeF4[T]
	case F8E4M3, F8E5M2, F8E8M0, F8E4M3FNUZ, F8E5M2FNUZ:
		return byteDecoder[T](byteLevels[dtype]())
	}
	if convert := rareConversions[dtype]; convert != nil {
		return wordDecoder[T](dtype.Bits()/8, convert)
	}
	return nil
}

// rareConversions holds the types that weights are seldom stored in, which can afford a call per value.
var rareConversions = map[DType]func(data []byte) float64{
	Bool: func(data []byte) float64 { return float64(min(data[0], 1)) },
	U8:   func(data []byte) float64 { return float64(data[0]) },
	I8:   func(data []byte) float64 { return float64(int8(data[0])) },
	U16:  func(data []byte) float64 { return float64(binary.LittleEndian.Uint16(data)) },
	I16:  func(data []byte) float64 { return float64(int16(binary.LittleEndian.Uint16(data))) },
	U32:  func(data []byte) float64 { return float64(binary.LittleEndian.Uint32(data)) },
	I32:  func(data []byte) float64 { return float64(int32(binary.LittleEndian.Uint32(data))) },
	U64:  func(data []byte) float64 { return float64(binary.LittleEndian.Uint64(data)) },
	I64:  func(data []byte) float64 { return float64(int64(binary.LittleEndian.Uint64(data))) },
	F64:  func(data []byte) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(data)) },
	C64: func(data []byte) float64 {
		re, im := complexParts(binary.LittleEndian.Uint64(data))
		return math.Hypot(float64(re), float64(im))
	},
}

func complexParts(bits uint64) (re, im float32) {
	return math.Float32frombits(uint32(bits)), math.Float32frombits(uint32(bits >> 32))
}

func wordDecoder[T Float](size int, convert func([]byte) float64) decoder[T] {
	return func(data []byte, first int64, dst []T) {
		data = data[int(first)*size:]
		for i := range dst {
			dst[i] = T(convert(data[i*size:]))
		}
	}
}

func byteDecoder[T Float](levels *unpack.Levels) decoder[T] {
	return func(data []byte, first int64, dst []T) {
		codes := data[first:][:len(dst)]
		if narrow, isNarrow := any(dst).([]float32); isNarrow {
			levels.LookUp(narrow, codes)
			return
		}
		for i, code := range codes {
			dst[i] = T(levels.Of(code))
		}
	}
}

// decodeVectors lets the assembly for T decode as many values as fill whole vectors, and counts them.
func decodeVectors[T Float](data []byte, dst []T, to32 func([]byte, []float32) int, to64 func([]byte, []float64) int) int {
	first := unsafe.Pointer(unsafe.SliceData(dst))
	if unsafe.Sizeof(T(0)) == unsafe.Sizeof(float32(0)) {
		return to32(data, unsafe.Slice((*float32)(first), len(dst)))
	}
	return to64(data, unsafe.Slice((*float64)(first), len(dst)))
}

func decodeBF16[T Float](data []byte, first int64, dst []T) {
	data = data[2*first:][:2*len(dst)]
	for i := decodeVectors(data, dst, decodeBF16To32Vectors, decodeBF16To64Vectors); i < len(dst); i++ {
		dst[i] = T(math.Float32frombits(uint32(binary.LittleEndian.Uint16(data[2*i:2*i+2])) << 16))
	}
}

func decodeF16[T Float](data []byte, first int64, dst []T) {
	table := (*[1 << 16]float32)(smallFloatTables[F16]())
	data = data[2*first:][:2*len(dst)]
	for i := decodeVectors(data, dst, decodeF16To32Vectors, decodeF16To64Vectors); i < len(dst); i++ {
		dst[i] = T(table[binary.LittleEndian.Uint16(data[2*i:2*i+2])])
	}
}

func decodeF32[T Float](data []byte, first int64, dst []T) {
	data = data[4*first:][:4*len(dst)]
	for i := decodeVectors(data, dst, decodeF32To32Vectors, decodeF32To64Vectors); i < len(dst); i++ {
		dst[i] = T(math.Float32frombits(binary.LittleEndian.Uint32(data[4*i : 4*i+4])))
	}
}

func decodeF4[T Float](data []byte, first int64, dst []T) {
	table := smallFloatTables[F4]()
	for i := range dst {
		position := first + int64(i)
		dst[i] = T(table[data[position/2]>>(4*(position%2))&15])
	}
}
