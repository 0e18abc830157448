package quant

import (
	"context"
	"encoding/binary"
	"unsafe"

	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/unpack"
)

const (
	// largestLoan bounds the bytes that one read holds at a time.
	largestLoan = 4 << 20
	// A gap between two runs is read and ignored where that costs less than another call. Mapping it costs far less
	// than copying it, which matters for GPTQ: a row of its values lies across all the stored rows.
	largestCopiedGap = 8 << 10
	largestMappedGap = 128 << 10
)

// words is a tensor taken as the bytes that it is stored in, whatever type it claims.
type words struct {
	tensor.Tensor
	size    int64 // of one word, in bytes
	perWord int64 // values of the tensor's own type
}

func wordsOf(t tensor.Tensor) words {
	if t.DType() == tensor.F4 {
		return words{Tensor: t, size: 1, perWord: 2}
	}
	return words{Tensor: t, size: int64(t.DType().Bits() / 8), perWord: 1}
}

func (w words) count() int64 { return w.Shape().Count() / w.perWord }

func (w words) largestGap() int64 {
	if stored, ok := w.Tensor.(*tensor.Stored); ok {
		file, _ := stored.Location()
		if _, maps := file.(storage.Lender); maps {
			return largestMappedGap
		}
	}
	return largestCopiedGap
}

// read copies a region of words to dst, run after run.
func (w words) read(ctx context.Context, region tensor.Region, dst []byte) error {
	lender, ok := w.Tensor.(tensor.RawLender)
	if !ok {
		return w.encode(ctx, region, dst)
	}
	runBytes, strideBytes := region.Cols*w.size, region.Stride*w.size
	rowsAtOnce := int64(1)
	if strideBytes-runBytes <= w.largestGap() {
		rowsAtOnce = max(1, largestLoan/max(strideBytes, runBytes, 1))
	}
	for row := int64(0); row < region.Rows; row += rowsAtOnce {
		piece := tensor.Region{
			Start:  (region.Start + row*region.Stride) * w.perWord,
			Rows:   min(rowsAtOnce, region.Rows-row),
			Cols:   region.Cols * w.perWord,
			Stride: region.Stride * w.perWord,
		}
		err := lender.LendRaw(ctx, piece, func(data []byte) error {
			for run := range piece.Rows {
				copy(dst[(row+run)*runBytes:], data[run*strideBytes:][:runBytes])
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// encode serves a tensor that lends no bytes, such as a strided one of PyTorch's.
func (w words) encode(ctx context.Context, region tensor.Region, dst []byte) error {
	var word [8]byte
	if w.DType().IsInteger() && w.size <= 4 {
		values, release := tensor.Scratch[float64](region.Count())
		defer release()
		err := w.Read64(ctx, region, values)
		for i, value := range values {
			binary.LittleEndian.PutUint64(word[:], uint64(int64(value)))
			copy(dst[int64(i)*w.size:], word[:w.size])
		}
		return err
	}
	// A float64 would lose some of these types' bits.
	for i := range region.Count() {
		position := region.Start + i/region.Cols*region.Stride + i%region.Cols
		var bits uint64
		for part := range w.perWord {
			scalar, err := w.Scalar(ctx, position*w.perWord+part)
			if err != nil {
				return err
			}
			bits |= scalar.Bits << (4 * part)
		}
		binary.LittleEndian.PutUint64(word[:], bits)
		copy(dst[i*w.size:], word[:w.size])
	}
	return nil
}

// transposeWords writes rows × cols words as cols × rows. Both buffers begin at a multiple of size.
func transposeWords(dst, src []byte, rows, cols, size int64) {
	if size == 4 {
		unpack.Transpose(asWords(dst), asWords(src), int(rows), int(cols))
		return
	}
	for row := range rows {
		for col := range cols {
			copy(dst[(col*rows+row)*size:][:size], src[(row*cols+col)*size:])
		}
	}
}

func asWords(data []byte) []uint32 {
	return unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/4)
}
