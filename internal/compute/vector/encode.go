package vector

import (
	"encoding/binary"
	"math"

	"tensormorph/internal/tensor"
)

const (
	signBit  = 1 << 31
	infinity = 0x7F800000
	// Processors differ in the NaN that they make, so every one is encoded as the quiet NaN with no sign or payload.
	quietNaN = 0x7FC00000

	halfInfinity = 0x7C00
	halfNaN      = 0x7E00
)

// CanEncode reports whether Encode and Round take the type: BF16, F16 or F32.
func CanEncode(dtype tensor.DType) bool {
	return dtype == tensor.BF16 || dtype == tensor.F16 || dtype == tensor.F32
}

// Encode rounds values to the nearest of the type, ties to even, and stores them little-endian at the start of dst.
// It reports whether all that it stored are finite.
func Encode(dtype tensor.DType, dst []byte, values []float32) (finite bool) {
	dst = dst[:len(values)*dtype.Bits()/8]
	finite = true
	// A twin that meets a NaN or an overflow claims no values.
	switch dtype {
	case tensor.BF16:
		for i := encodeBF16Vectors(dst, values); i < len(values); i++ {
			code := toBF16(values[i])
			finite = finite && code&(infinity>>16) != infinity>>16
			binary.LittleEndian.PutUint16(dst[2*i:], code)
		}
	case tensor.F16:
		for i := encodeF16Vectors(dst, values); i < len(values); i++ {
			code := toF16(values[i])
			finite = finite && code&halfInfinity != halfInfinity
			binary.LittleEndian.PutUint16(dst[2*i:], code)
		}
	case tensor.F32:
		for i := encodeF32Vectors(dst, values); i < len(values); i++ {
			code := toF32(values[i])
			finite = finite && code&infinity != infinity
			binary.LittleEndian.PutUint32(dst[4*i:], code)
		}
	default:
		panic("vector: cannot encode " + dtype)
	}
	return finite
}

// Round replaces each value by what reading it back from Encode would give, and returns what Encode would.
func Round(dtype tensor.DType, values []float32) (finite bool) {
	const atOnce = 4096 // few enough to stay in the first-level cache
	codes, release := tensor.Scratch[byte](4 * atOnce)
	defer release()
	finite = true
	for first := 0; first < len(values); first += atOnce {
		part := values[first:min(first+atOnce, len(values))]
		finite = Encode(dtype, codes, part) && finite
		tensor.Decode(dtype, codes, part)
	}
	return finite
}

func toF32(value float32) uint32 {
	bits := math.Float32bits(value)
	if bits&^signBit > infinity {
		return quietNaN
	}
	return bits
}

func toBF16(value float32) uint16 { return uint16(shiftToNearest(toF32(value), 16)) }

func toF16(value float32) uint16 {
	const (
		overflow       = 0x477FF000 // 65,520, halfway from the largest half to 2¹⁶
		smallestNormal = 0x38800000 // 2⁻¹⁴
		biasChange     = (127 - 15) << 23
	)
	bits := math.Float32bits(value)
	sign, size := uint16(bits&signBit>>16), bits&^signBit
	switch {
	case size > infinity:
		return halfNaN
	case size >= overflow:
		return sign | halfInfinity
	case size >= smallestNormal:
		return sign | uint16(shiftToNearest(size-biasChange, 13))
	}
	// The last place of 0.5 is that of a subnormal half, so the addition does the rounding.
	return sign | uint16(math.Float32bits(math.Float32frombits(size)+0.5)-math.Float32bits(0.5))
}

// shiftToNearest drops the low bits, and rounds ties to even. A carry out of the mantissa raises the exponent.
func shiftToNearest(bits uint32, dropped uint) uint32 {
	return (bits + (1<<(dropped-1) - 1) + bits>>dropped&1) >> dropped
}
