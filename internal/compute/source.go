package compute

import (
	"context"
	"slices"
	"unsafe"

	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

const (
	// StepBytes is what one step reads: a millisecond or two of work, so that urgent work never waits long.
	StepBytes = 8 << 20
	// decodedStepValues stay in the processor's cache between decoding and the kernel.
	decodedStepValues = 256 << 10
	// longestRawRow holds a row of tiles that is lent whole to 64 MiB. Wider matrices are copied in pieces.
	longestRawRow = 512 << 10
)

// Source hands a box of a matrix to the kernels, uncopied where they know its stored type.
type Source struct {
	matrix tensor.Matrix
	raw    tensor.RawLender // nil if the values must be decoded first
	dtype  tensor.DType     // as the kernels get it
}

// SourceOf prepares to read a box. Only whole rows are lent raw, since a loan includes whatever lies between its rows.
func SourceOf(matrix tensor.Matrix, box tensor.Box) Source {
	source := Source{matrix: matrix, dtype: matrix.Tensor.DType()}
	switch raw := lenderOf(matrix.Tensor); {
	case raw != nil && box.Cols == matrix.Layout.Cols && box.Cols*source.ValueSize() <= longestRawRow:
		source.raw = raw
	case source.dtype.FitsFloat32():
		source.dtype = tensor.F32
	default:
		source.dtype = tensor.F64
	}
	return source
}

// lenderOf is nil unless the kernels can take a tensor's stored bytes.
func lenderOf(t tensor.Tensor) tensor.RawLender {
	if !slices.Contains([]tensor.DType{tensor.BF16, tensor.F16, tensor.F32, tensor.F64}, t.DType()) {
		return nil
	}
	raw, _ := t.(tensor.RawLender)
	return raw
}

// Name stands for the values of a matrix: equal names mean equal values. The zero Name promises nothing.
type Name struct {
	Identity           tensor.Identity
	Number, Rows, Cols int64
	// Variant tells apart matrices that are derived from the same one.
	Variant string
}

// NameOf names a matrix as it is.
func NameOf(matrix tensor.Matrix) Name {
	identity := matrix.Tensor.Identity()
	if identity == (tensor.Identity{}) {
		return Name{}
	}
	return Name{Identity: identity, Number: matrix.Number, Rows: matrix.Layout.Rows, Cols: matrix.Layout.Cols}
}

// Derived names what some method makes of the values.
func (n Name) Derived(method string) Name {
	if n != (Name{}) {
		n.Variant += method
	}
	return n
}

// Name is that of the whole matrix.
func (s Source) Name() Name { return NameOf(s.matrix) }

// DType is that of the blocks.
func (s Source) DType() tensor.DType { return s.dtype }

// IsRaw reports whether blocks are the stored bytes themselves.
func (s Source) IsRaw() bool { return s.raw != nil }

// ValueSize is the bytes that a value takes in a block.
func (s Source) ValueSize() int64 { return int64(s.dtype.Bits() / 8) }

// Cut divides the box, or a part of it, into steps of whole tiles.
func (s Source) Cut(box tensor.Box) tensor.Cut {
	if !s.IsRaw() {
		return box.CutInto(decodedStepValues, stats.TileSide)
	}
	rowOfTiles := min(box.Rows, stats.TileSide) * tensor.CeilDiv(box.Cols, stats.TileSide) * stats.TileSide
	return box.CutInto(max(StepBytes/s.ValueSize(), rowOfTiles), stats.TileSide)
}

// Lend calls use with a piece of the box, which is valid until it returns.
func (s Source) Lend(ctx context.Context, piece tensor.Box, use func(Block) error) error {
	region := s.matrix.Region(piece)
	block := Block{DType: s.dtype, Rows: int(piece.Rows), Cols: int(piece.Cols)}
	if s.IsRaw() {
		return s.raw.LendRaw(ctx, region, func(data []byte) error {
			block.Data, block.Pitch = data, int(region.Stride*s.ValueSize())
			return use(block)
		})
	}
	data, release := tensor.Scratch[byte](piece.Count() * s.ValueSize())
	defer release()
	// One buffer serves as float64, float32 and bytes. Every platform that tmorph builds for is little-endian.
	memory := unsafe.Pointer(unsafe.SliceData(data))
	var err error
	if s.dtype == tensor.F32 {
		err = s.matrix.Tensor.Read32(ctx, region, unsafe.Slice((*float32)(memory), piece.Count()))
	} else {
		err = s.matrix.Tensor.Read64(ctx, region, unsafe.Slice((*float64)(memory), piece.Count()))
	}
	if err != nil {
		return err
	}
	block.Data, block.Pitch = data, int(piece.Cols*s.ValueSize())
	return use(block)
}
