package tensor_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
)

// remoteFile is a storage.File that starts with none of its bytes fetched, and records what is asked of it.
type remoteFile struct {
	data    []byte
	fetched []bool
	reads   []storage.Span
}

func newRemoteFile(data []byte) *remoteFile {
	return &remoteFile{data: data, fetched: make([]bool, len(data))}
}

func (f *remoteFile) Name() string { return "remote.bin" }

func (f *remoteFile) Size() int64 { return int64(len(f.data)) }

func (f *remoteFile) Identity() string { return "remote" }

func (f *remoteFile) ReadAt(ctx context.Context, p []byte, offset int64) error {
	span := storage.Span{Offset: offset, Length: int64(len(p))}
	f.reads = append(f.reads, span)
	if err := f.check(ctx, span); err != nil {
		return err
	}
	copy(p, f.data[offset:])
	return nil
}

func (f *remoteFile) Missing(span storage.Span) int64 {
	var missing int64
	for _, fetched := range f.fetched[span.Offset:span.End()] {
		if !fetched {
			missing++
		}
	}
	return missing
}

func (f *remoteFile) Fetch(ctx context.Context, span storage.Span) error {
	if err := f.check(ctx, span); err != nil {
		return err
	}
	for offset := span.Offset; offset < span.End(); offset++ {
		f.fetched[offset] = true
	}
	return nil
}

func (f *remoteFile) check(ctx context.Context, span storage.Span) error {
	if span.Offset < 0 || span.Length < 0 || span.End() > f.Size() {
		return fmt.Errorf("span %+v lies outside a file of %d bytes", span, f.Size())
	}
	return ctx.Err()
}

func (f *remoteFile) fetchedBytes() int64 {
	return f.Size() - f.Missing(storage.Span{Length: f.Size()})
}

// countingOffset is where counting puts its first value. It is odd so that no value is aligned.
const countingOffset = 3

// counting returns an F32 tensor in which each value is its own position.
func counting(shape ...int64) (*tensor.Stored, *remoteFile) {
	data := make([]byte, countingOffset)
	for position := range tensor.Shape(shape).Count() {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(position)))
	}
	file := newRemoteFile(data)
	return tensor.NewStored(file, file.Identity(), countingOffset, tensor.F32, shape), file
}

// randomRegion lies within count values. Its runs may touch, leave gaps, overlap or repeat.
func randomRegion(rng *rand.Rand, count int64) tensor.Region {
	region := tensor.Region{Start: rng.Int64N(count), Rows: 1}
	room := count - region.Start
	region.Cols = 1 + rng.Int64N(1+rng.Int64N(room))
	region.Stride = rng.Int64N(3*region.Cols + 2)
	region.Rows += rng.Int64N(1 + min(40, (room-region.Cols)/max(region.Stride, 1)))
	return region
}

// checkRead holds Read64 and Read32 of a region to the value that want gives for each position.
func checkRead(t *testing.T, from tensor.Tensor, region tensor.Region, want func(position int64) float64) {
	t.Helper()
	checkReader(t, from.Read64, region, want)
	checkReader(t, from.Read32, region, want)
}

func checkReader[T tensor.Float](t *testing.T, read tensor.Reader[T], region tensor.Region, want func(int64) float64) {
	t.Helper()
	const fence = -12345
	dst := make([]T, region.Count()+1)
	for i := range dst {
		dst[i] = fence
	}
	if err := read(t.Context(), region, dst[:region.Count()]); err != nil {
		t.Fatalf("reading %+v: %v", region, err)
	}
	for row := range region.Rows {
		for col, got := range dst[row*region.Cols:][:region.Cols] {
			position := region.Start + row*region.Stride + int64(col)
			if expected := T(want(position)); !same(float64(got), float64(expected)) {
				t.Fatalf("reading %+v as %T: position %d is %v, want %v", region, got, position, got, expected)
			}
		}
	}
	if dst[region.Count()] != fence {
		t.Fatalf("reading %+v wrote past its last value", region)
	}
}

// same tells −0 from +0, and takes any NaN for any other.
func same(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || (math.IsNaN(a) && math.IsNaN(b))
}
