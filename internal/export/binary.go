package export

import (
	"context"
	"encoding/binary"
	"math"
	"slices"
	"sync"

	"tensormorph/internal/tensor"
)

// keptType is the tensor's own type if its values can be written in that, and otherwise F32.
func keptType(t tensor.Tensor) tensor.DType {
	_, lends := t.(tensor.RawLender)
	if dtype := t.DType(); dtype.Bits() >= 8 || (lends && dtype.Decodable()) {
		return dtype
	}
	return tensor.F32
}

// binaryPart writes little-endian values of dtype, which is F32 or the tensor's keptType.
func binaryPart(item Item, dtype tensor.DType) Part {
	t := item.Tensor
	part := Part{Item: item, DType: dtype}
	lender, lends := t.(tensor.RawLender)
	switch {
	case lends && dtype == t.DType():
		part.encode = copyBytes(lender)
	case dtype.TextNeedsBits():
		part.encode = copyBits(t)
	case dtype.FitsFloat32():
		part.encode = encodeWords(t, t.Read32, dtype, narrowBits(dtype))
	case dtype == tensor.F64:
		part.encode = encodeWords(t, t.Read64, dtype, math.Float64bits)
	default:
		part.encode = encodeWords(t, t.Read64, dtype, func(whole float64) uint64 { return uint64(int64(whole)) })
	}
	return part
}

func copyBytes(lender tensor.RawLender) encoder {
	return func(ctx context.Context, run tensor.Region) (piece []byte, err error) {
		err = lender.LendRaw(ctx, run, func(data []byte) error {
			piece = slices.Clone(data)
			return nil
		})
		return piece, err
	}
}

// copyBits serves the 64-bit types that float64 cannot hold.
func copyBits(t tensor.Tensor) encoder {
	return func(ctx context.Context, run tensor.Region) ([]byte, error) {
		var piece []byte
		for i := range run.Cols {
			scalar, err := t.Scalar(ctx, run.Start+i)
			if err != nil {
				return nil, err
			}
			piece = binary.LittleEndian.AppendUint64(piece, scalar.Bits)
		}
		return piece, nil
	}
}

func encodeWords[T tensor.Float](t tensor.Tensor, read tensor.Reader[T], dtype tensor.DType, bitsOf func(T) uint64) encoder {
	width := dtype.Bits() / 8
	// Decoding a narrow float makes all its NaNs the same.
	losesNaNs := width <= 2
	return func(ctx context.Context, run tensor.Region) ([]byte, error) {
		values, release := tensor.Scratch[T](run.Cols)
		defer release()
		if err := read(ctx, run, values); err != nil {
			return nil, err
		}
		// Each value is put as eight bytes, of which the next overwrites those that are too many.
		piece := make([]byte, width*len(values)+8)
		for i, value := range values {
			bits := bitsOf(value)
			if losesNaNs && math.IsNaN(float64(value)) {
				scalar, err := t.Scalar(ctx, run.Start+int64(i))
				if err != nil {
					return nil, err
				}
				bits = scalar.Bits
			}
			binary.LittleEndian.PutUint64(piece[width*i:], bits)
		}
		return piece[:width*len(values)], nil
	}
}

// narrowBits gives back the stored bits of a value that was read from the type.
func narrowBits(dtype tensor.DType) func(float32) uint64 {
	switch {
	case dtype == tensor.F32:
		return func(value float32) uint64 { return uint64(math.Float32bits(value)) }
	case dtype == tensor.BF16:
		return func(value float32) uint64 { return uint64(math.Float32bits(value) >> 16) }
	case dtype.IsInteger():
		return func(value float32) uint64 { return uint64(int64(value)) }
	}
	codes := sync.OnceValue(func() map[uint32]uint16 { return codesOf(dtype) })
	return func(value float32) uint64 { return uint64(codes()[math.Float32bits(value)]) }
}

// codesOf inverts the decoder of a float of 8 or 16 bits.
func codesOf(dtype tensor.DType) map[uint32]uint16 {
	codes := make(map[uint32]uint16, 1<<dtype.Bits())
	for code := range 1 << dtype.Bits() {
		var value [1]float32
		tensor.Decode(dtype, binary.LittleEndian.AppendUint16(nil, uint16(code)), value[:])
		codes[math.Float32bits(value[0])] = uint16(code)
	}
	return codes
}
