package index

import (
	"context"
	"slices"
	"sync"
	"unsafe"

	"tensormorph/internal/compute"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

const (
	// stepBytes is what one step reads: a millisecond or two of work, so that urgent work never waits long.
	stepBytes = 8 << 20
	// decodedStepValues stay in the processor's cache between decoding and the kernel.
	decodedStepValues = 256 << 10
	// longestRawRow holds a row of tiles that is lent whole to 64 MiB. Wider matrices are copied in pieces.
	longestRawRow = 512 << 10
)

var valueBuffers = sync.Pool{New: func() any { return new([]float64) }}

// blockSource hands a matrix to the kernels, uncopied where they know its stored type.
type blockSource struct {
	matrix tensor.Matrix
	raw    tensor.RawLender // nil if the values must be decoded first
	dtype  tensor.DType     // as the kernels get it
	cut    tensor.Cut
}

func sourceOf(matrix tensor.Matrix) blockSource {
	source := blockSource{matrix: matrix, dtype: matrix.Tensor.DType()}
	tall := min(matrix.Layout.Rows, stats.TileSide)
	raw, lends := matrix.Tensor.(tensor.RawLender)
	known := slices.Contains([]tensor.DType{tensor.BF16, tensor.F16, tensor.F32, tensor.F64}, source.dtype)
	switch {
	case lends && known && matrix.Layout.Cols*source.valueSize() <= longestRawRow:
		source.raw = raw
		// Pieces span the full width, since a loan includes whatever lies between its rows.
		widest := tensor.CeilDiv(matrix.Layout.Cols, stats.TileSide) * stats.TileSide
		source.cut = matrix.Whole().CutInto(max(stepBytes/source.valueSize(), tall*widest), stats.TileSide)
		return source
	case source.dtype.FitsFloat32():
		source.dtype = tensor.F32
	default:
		source.dtype = tensor.F64
	}
	source.cut = matrix.Whole().CutInto(decodedStepValues, stats.TileSide)
	return source
}

func (s blockSource) valueSize() int64 { return int64(s.dtype.Bits() / 8) }

func (s blockSource) lend(ctx context.Context, box tensor.Box, use func(compute.Block)) error {
	region := s.matrix.Region(box)
	block := compute.Block{DType: s.dtype, Rows: int(box.Rows), Cols: int(box.Cols)}
	if s.raw != nil {
		return s.raw.LendRaw(ctx, region, func(data []byte) error {
			block.Data, block.Pitch = data, int(region.Stride*s.valueSize())
			use(block)
			return nil
		})
	}
	buffer := valueBuffers.Get().(*[]float64)
	defer valueBuffers.Put(buffer)
	*buffer = resized(*buffer, box.Count())
	// One buffer serves as float64, float32 and bytes. Every platform that tmorph builds for is little-endian.
	memory := unsafe.Pointer(unsafe.SliceData(*buffer))
	var err error
	if s.dtype == tensor.F32 {
		err = s.matrix.Tensor.Read32(ctx, region, unsafe.Slice((*float32)(memory), box.Count()))
	} else {
		err = s.matrix.Tensor.Read64(ctx, region, *buffer)
	}
	if err != nil {
		return err
	}
	block.Data, block.Pitch = unsafe.Slice((*byte)(memory), box.Count()*s.valueSize()), int(box.Cols*s.valueSize())
	use(block)
	return nil
}
