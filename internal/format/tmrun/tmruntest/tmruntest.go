// Package tmruntest writes runs for tests.
package tmruntest

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/json"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
	"testing"

	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// Writer holds a run in memory. Each method but Bytes and Save appends to it.
type Writer struct {
	data       []byte
	compressor *zlib.Writer
}

// New begins a run.
func New(head tmrun.Head) *Writer { return Begin().Record(tmrun.HeadFrame, head) }

// Begin is New without a HEAD.
func Begin() *Writer {
	return &Writer{data: binary.LittleEndian.AppendUint32([]byte(tmrun.Magic), tmrun.Version), compressor: zlib.NewWriter(nil)}
}

// Frame adds a frame of any kind, and returns the offset of its payload.
func (w *Writer) Frame(kind string, payload []byte) int64 {
	var checksum uint32
	if kind != tmrun.DataFrame {
		checksum = crc32.ChecksumIEEE(payload)
	}
	w.data = binary.LittleEndian.AppendUint32(append(w.data, kind...), checksum)
	w.data = binary.LittleEndian.AppendUint64(w.data, uint64(len(payload)))
	offset := len(w.data)
	w.data = append(append(w.data, payload...), make([]byte, -len(payload)&(tmrun.HeaderSize-1))...)
	return int64(offset)
}

// Record adds a frame of compressed JSON.
func (w *Writer) Record(kind string, record any) *Writer {
	var payload bytes.Buffer
	w.compressor.Reset(&payload)
	if err := json.NewEncoder(w.compressor).Encode(record); err != nil {
		panic(err)
	}
	_ = w.compressor.Close() // it writes to memory
	w.Frame(kind, payload.Bytes())
	return w
}

// Step adds a step with no tokens.
func (w *Writer) Step(number int64, captures ...tmrun.Capture) *Writer {
	return w.Record(tmrun.StepFrame, tmrun.Step{Number: number, Captures: captures})
}

// Done ends the run in order.
func (w *Writer) Done() *Writer { return w.Record(tmrun.DoneFrame, tmrun.Done{}) }

// Bytes is the file so far.
func (w *Writer) Bytes() []byte { return w.data }

// Save writes the file so far to a new folder, and returns its path.
func (w *Writer) Save(t testing.TB) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "run.tmrun")
	if err := os.WriteFile(path, w.data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func (w *Writer) array(values any) int64 {
	payload, err := binary.Append(nil, binary.LittleEndian, values)
	if err != nil {
		panic(err)
	}
	return w.Frame(tmrun.DataFrame, payload)
}

// Stats describes float32 values at the level stats, which adds nothing to a file.
func Stats(module string, kind tmrun.Kind, shape tensor.Shape, values []float32) tmrun.Capture {
	var summary stats.Summary
	for _, value := range values {
		summary.Add(float64(value))
	}
	capture := tmrun.Capture{Module: module, Kind: kind, DType: tensor.F32, Shape: shape, Device: "cpu"}
	for axis := range shape {
		capture.Strides = append(capture.Strides, shape[axis+1:].Count())
	}
	for _, number := range numbersOf(&summary) {
		capture.Stats = append(capture.Stats, &number)
	}
	return capture
}

func numbersOf(s *stats.Summary) []float64 {
	return []float64{
		float64(s.Finite), float64(s.NaN), float64(s.Inf), float64(s.Zero), s.Min, s.Max, s.Sum, s.SumAbs, s.SumSquares, s.SumFourths,
	}
}

// Full adds float32 values, and returns their capture for the next step.
func (w *Writer) Full(module string, kind tmrun.Kind, shape tensor.Shape, values []float32) tmrun.Capture {
	capture := Stats(module, kind, shape, values)
	capture.Values = w.array(values)
	return capture
}

// FullAs is Full for whole numbers, which it stores as I64 or BOOL.
func (w *Writer) FullAs(dtype tensor.DType, module string, kind tmrun.Kind, shape tensor.Shape, values []float32) tmrun.Capture {
	var payload []byte
	for _, value := range values {
		payload = append(payload, binary.LittleEndian.AppendUint64(nil, uint64(int64(value)))[:dtype.Bits()/8]...)
	}
	capture := Stats(module, kind, shape, values)
	capture.DType, capture.Values = dtype, w.Frame(tmrun.DataFrame, payload)
	return capture
}

// Tiles adds the tiles and channels of float32 values, and returns their capture for the next step.
func (w *Writer) Tiles(module string, kind tmrun.Kind, shape tensor.Shape, values []float32) tmrun.Capture {
	capture := Stats(module, kind, shape, values)
	layout := capture.Layout()
	down, across := (layout.Rows+stats.TileSide-1)/stats.TileSide, (layout.Cols+stats.TileSide-1)/stats.TileSide
	tiles, channels := make([]stats.Summary, layout.Matrices*down*across), make([]stats.Summary, layout.Cols)
	for position, value := range values {
		matrix, row, col := layout.Cell(int64(position))
		tiles[(matrix*down+row/stats.TileSide)*across+col/stats.TileSide].Add(float64(value))
		channels[col].Add(float64(value))
	}
	var numbers []float64
	for i := range tiles {
		numbers = append(numbers, numbersOf(&tiles[i])...)
	}
	figures := make([]float32, 2*len(channels))
	for i, channel := range channels {
		figures[i] = float32(channel.AbsMax())
		figures[len(channels)+i] = float32(math.Sqrt(channel.SumSquares / float64(max(1, channel.Finite))))
	}
	capture.Tiles, capture.Channels = w.array(numbers), w.array(figures)
	return capture
}
