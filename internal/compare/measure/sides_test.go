package measure_test

import (
	"context"
	"encoding/binary"
	"math"
	"sync/atomic"
	"testing"

	"tensormorph/internal/compare/measure"
	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// countedFile counts the bytes that are read from it, and fails reads from failFrom on.
type countedFile struct {
	storage.File
	read     atomic.Int64
	failFrom int64
}

func (f *countedFile) ReadAt(ctx context.Context, p []byte, offset int64) error {
	if offset >= f.failFrom {
		return context.Canceled
	}
	f.read.Add(int64(len(p)))
	return f.File.ReadAt(ctx, p, offset)
}

type side struct {
	*tensor.Stored
	file *countedFile
}

func newSide(source string, dtype tensor.DType, shape tensor.Shape, data []byte) side {
	file := &countedFile{File: storage.NewMemoryFile(source, data), failFrom: math.MaxInt64}
	return side{tensor.NewStored(file, source, 0, dtype, shape), file}
}

// sideOf stores values as F32, F64 or BF16, and rounds them in place to what it stored.
func sideOf(source string, dtype tensor.DType, shape tensor.Shape, values []float32) side {
	var data []byte
	for i, value := range values {
		switch bits := math.Float32bits(value); dtype {
		case tensor.BF16:
			values[i] = math.Float32frombits(bits >> 16 << 16)
			data = binary.LittleEndian.AppendUint16(data, uint16(bits>>16))
		case tensor.F64:
			data = binary.LittleEndian.AppendUint64(data, math.Float64bits(float64(value)))
		default:
			data = binary.LittleEndian.AppendUint32(data, bits)
		}
	}
	return newSide(source, dtype, shape, data)
}

// decoded hides a tensor's stored bytes, as a quantised or transposed one does.
type decoded struct{ tensor.Tensor }

// sample is a fine-tune with a NaN, an Inf and a zero in it.
type sample struct {
	measure.Operands
	a, b             side
	valuesA, valuesB []float32
}

func newSample(seed uint64, typeA, typeB tensor.DType, shape ...int64) sample {
	count := tensor.Shape(shape).Count()
	s := sample{valuesA: testkit.Normal(seed, count), valuesB: testkit.Normal(seed+1, count)}
	for i, value := range s.valuesA {
		s.valuesB[i] = value + s.valuesB[i]/100
	}
	s.valuesA[seed%uint64(count)] = float32(math.Inf(1))
	s.valuesB[seed/3%uint64(count)], s.valuesB[seed/7%uint64(count)] = float32(math.NaN()), 0
	s.a, s.b = sideOf("a", typeA, shape, s.valuesA), sideOf("b", typeB, shape, s.valuesB)
	s.Operands = measure.Operands{A: s.a, B: s.b, Layout: tensor.LayoutOf(shape)}
	return s
}

// sums adds up a box value by value, as far as the matrix goes.
func (s sample) sums(matrix int64, box tensor.Box) (pair stats.Pair) {
	for row := box.Row; row < min(box.Row+box.Rows, s.Layout.Rows); row++ {
		for col := box.Col; col < min(box.Col+box.Cols, s.Layout.Cols); col++ {
			position := s.Layout.Position(matrix, row, col)
			pair.Add(float64(s.valuesA[position]), float64(s.valuesB[position]))
		}
	}
	return pair
}

func (s sample) total() (pair stats.Pair) {
	for i, value := range s.valuesA {
		pair.Add(float64(value), float64(s.valuesB[i]))
	}
	return pair
}

// bytesRead counts those of both sides since it was last asked.
func (s sample) bytesRead() int64 { return s.a.file.read.Swap(0) + s.b.file.read.Swap(0) }

func newStore(root string, workers int) *measure.Store {
	return measure.New(root, schedule.New(workers, 64<<20), placement.On(cpu.New()))
}

func build(t *testing.T, store *measure.Store, o measure.Operands) stats.Pair {
	t.Helper()
	var advanced atomic.Int64
	pair, err := store.Build(t.Context(), o, func(values int64) { advanced.Add(values) })
	testkit.Check(t, err)
	if advanced.Load() != pair.Count() {
		t.Errorf("progress came to %d of %d values", advanced.Load(), pair.Count())
	}
	return pair
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func wantPair(t failer, what string, got, want stats.Pair) {
	t.Helper()
	if !testkit.SamePair(got, want) {
		t.Fatalf("%s is\n%+v, want\n%+v", what, got, want)
	}
}

func checkTiles(t *testing.T, store *measure.Store, s sample, matrix int64) {
	t.Helper()
	grid, err := store.Tiles(t.Context(), s.Operands, matrix)
	testkit.Check(t, err)
	if grid.Rows*grid.Side < s.Layout.Rows || grid.Cols*grid.Side < s.Layout.Cols {
		t.Fatalf("%d×%d blocks of %d do not cover %+v", grid.Rows, grid.Cols, grid.Side, s.Layout)
	}
	for row := range grid.Rows {
		for col := range grid.Cols {
			box := tensor.Box{Row: row * grid.Side, Col: col * grid.Side, Rows: grid.Side, Cols: grid.Side}
			wantPair(t, "a tile", *grid.At(row, col), s.sums(matrix, box))
		}
	}
}
