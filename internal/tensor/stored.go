package tensor

import (
	"context"
	"encoding/binary"
	"fmt"
	"strconv"

	"tensormorph/internal/storage"
)

// Float is a type that values are read as.
type Float interface{ float32 | float64 }

// Reader is the Read32 or Read64 of some tensor.
type Reader[T Float] func(ctx context.Context, region Region, dst []T) error

const (
	// largestLoan bounds the bytes that one read holds at a time.
	largestLoan = 4 << 20
	// largestSkippedGap is about what a system call costs in bytes copied: shorter gaps are read and ignored.
	largestSkippedGap = 8 << 10
)

// Stored is a tensor whose values lie in a file, row-major and little-endian.
type Stored struct {
	file   storage.File
	source string
	part   string
	offset int64
	shape  Shape
	dtype  DType
}

// NewStored describes values at offset in file. source is the file's cache identity. The dtype must be
// Decodable, and the caller has checked that the bytes exist.
func NewStored(file storage.File, source string, offset int64, dtype DType, shape Shape) *Stored {
	return &Stored{file: file, source: source, offset: offset, shape: shape, dtype: dtype}
}

// Within names the part of the source that the values belong to, for a source that an offset alone does not pin down.
func (s *Stored) Within(part string) *Stored {
	within := *s
	within.part = part + " "
	return &within
}

func (s *Stored) Shape() Shape { return s.shape }

func (s *Stored) DType() DType { return s.dtype }

func (s *Stored) Identity() Identity {
	key := strconv.FormatInt(s.offset, 10) + " " + string(s.dtype) + " " + strconv.FormatInt(s.shape.Count(), 10)
	return Identity{Source: s.source, Key: s.part + key}
}

// Location says which bytes of which file hold the tensor.
func (s *Stored) Location() (storage.File, storage.Span) {
	return s.file, s.spanOf(Run(0, s.shape.Count()))
}

func (s *Stored) Cost() Cost {
	file, span := s.Location()
	return Cost{Bytes: span.Length, Remote: file.Missing(span)}
}

func (s *Stored) Fetch(ctx context.Context) error {
	file, span := s.Location()
	return file.Fetch(ctx, span)
}

func (s *Stored) LendRaw(ctx context.Context, region Region, use func([]byte) error) error {
	if err := checkRegion(s.shape, region); err != nil {
		return err
	}
	return storage.Borrow(ctx, s.file, s.spanOf(region), use)
}

func (s *Stored) Read32(ctx context.Context, region Region, dst []float32) error {
	return readStored(ctx, s, region, dst)
}

func (s *Stored) Read64(ctx context.Context, region Region, dst []float64) error {
	return readStored(ctx, s, region, dst)
}

func (s *Stored) Scalar(ctx context.Context, position int64) (Scalar, error) {
	if err := checkRegion(s.shape, Run(position, 1)); err != nil {
		return Scalar{}, err
	}
	span := s.spanOf(Run(position, 1))
	var raw [8]byte
	if err := s.file.ReadAt(ctx, raw[:span.Length], span.Offset); err != nil {
		return Scalar{}, err
	}
	var value [1]float64
	decoderOf[float64](s.dtype)(raw[:], s.skipped(position), value[:])
	bits := binary.LittleEndian.Uint64(raw[:])
	if s.dtype == F4 {
		bits = bits >> (4 * s.skipped(position)) & 15
	}
	return Scalar{Value: value[0], Bits: bits, File: s.file.Name(), Offset: span.Offset}, nil
}

// spanOf is the whole bytes that hold the region.
func (s *Stored) spanOf(region Region) storage.Span {
	bits := int64(s.dtype.Bits())
	first := region.Start * bits / 8
	end := ((region.Start+region.Extent())*bits + 7) / 8
	return storage.Span{Offset: s.offset + first, Length: end - first}
}

// skipped counts the values that share a byte with the one at position and come before it.
func (s *Stored) skipped(position int64) int64 {
	if s.dtype == F4 {
		return position % 2
	}
	return 0
}

func readStored[T Float](ctx context.Context, s *Stored, region Region, dst []T) error {
	if err := checkRegion(s.shape, region); err != nil || region.Count() == 0 {
		return err
	}
	decode := decoderOf[T](s.dtype)
	bits := int64(s.dtype.Bits())
	loanValues := largestLoan * 8 / bits
	rowsAtOnce := int64(1)
	if (region.Stride-region.Cols)*bits/8 <= largestSkippedGap {
		rowsAtOnce = max(1, loanValues/max(region.Stride, region.Cols))
	}
	for row := int64(0); row < region.Rows; row += rowsAtOnce {
		for col := int64(0); col < region.Cols; col += loanValues {
			piece := Region{
				Start:  region.Start + row*region.Stride + col,
				Rows:   min(rowsAtOnce, region.Rows-row),
				Cols:   min(loanValues, region.Cols-col),
				Stride: region.Stride,
			}
			skipped := s.skipped(piece.Start)
			err := storage.Borrow(ctx, s.file, s.spanOf(piece), func(data []byte) error {
				for run := range piece.Rows {
					decode(data, skipped+run*piece.Stride, dst[(row+run)*region.Cols+col:][:piece.Cols])
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func checkRegion(shape Shape, region Region) error {
	if !region.within(shape.Count()) {
		return fmt.Errorf("region %+v lies outside a tensor of shape %v", region, shape)
	}
	return nil
}

// within divides where Extent multiplies, so that a huge region cannot wrap round to a small one.
func (r Region) within(count int64) bool {
	if min(r.Start, r.Rows, r.Cols, r.Stride) < 0 || r.Start > count {
		return false
	}
	if r.Rows == 0 || r.Cols == 0 {
		return true
	}
	room := count - r.Start - r.Cols
	return room >= 0 && (r.Stride == 0 || r.Rows-1 <= room/r.Stride)
}
