package spectral

import (
	"encoding/binary"
	"fmt"
	"hash/crc64"
	"math"
	"slices"
	"testing"

	"tensormorph/internal/analysis"
	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/linalg"
	"tensormorph/internal/progress"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

// recordedRank is that of the tensors in scripts/fixtures/spectral_numpy.py.
const recordedRank = 5

type sampled struct {
	Shape     tensor.Shape
	Positions []int
	Values    []float64
}

type recorded struct {
	Kind       string
	Rows, Cols int64
	Spectrum   struct {
		Top           []float64
		All           sampled
		StableRank    float64 `json:"stable_rank"`
		EffectiveRank float64 `json:"effective_rank"`
	}
	Variances, Explained []float64
	Tensors              map[string]sampled
}

func recordings(t *testing.T) (all map[string]recorded) {
	testkit.ReadJSON(t, "testdata/matrices.json", &all)
	return all
}

func noise(seed, position int64) float64 {
	bits := uint64(position+seed<<32+1) * 0x9E3779B97F4A7C15
	bits = (bits ^ bits>>31) * 0xBF58476D1CE4E5B9
	return float64(bits>>48)/32768 - 1
}

// matrix has NaN and Inf where the script's has its holes of 0.
func (r recorded) matrix() tensor.Matrix {
	return matrixFrom(r.Rows, r.Cols, func(row, col int64) float64 {
		position := row*r.Cols + col
		value := noise(0, position)
		switch {
		case r.Kind == "shifted":
			return value + float64(col%7+row%3)
		case r.Kind == "graded":
			return math.Ldexp(value, -int(col*16/r.Cols))
		case r.Kind == "holed" && position%101 == 0:
			return []float64{math.NaN(), math.Inf(1), math.Inf(-1)}[position%3]
		}
		return value
	})
}

func tensorOf(shape tensor.Shape, values []float32) tensor.Tensor {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	source := fmt.Sprint(shape, crc64.Checksum(data, crc64.MakeTable(crc64.ISO)))
	return tensor.NewStored(storage.NewMemoryFile(source, data), source, 0, tensor.F32, shape)
}

func matrixFrom(rows, cols int64, value func(row, col int64) float64) tensor.Matrix {
	values := make([]float32, rows*cols)
	for i := range rows * cols {
		values[i] = float32(value(i/cols, i%cols))
	}
	shape := tensor.Shape{rows, cols}
	return tensor.Matrix{Tensor: tensorOf(shape, values), Layout: tensor.StackLayout(shape)}
}

func noiseMatrix(rows, cols int64) tensor.Matrix {
	return matrixFrom(rows, cols, func(row, col int64) float64 { return noise(0, row*cols+col) })
}

func newEnv(t *testing.T) *analysis.Env {
	scheduler := schedule.New(2, 1<<30)
	return &analysis.Env{
		Scheduler: scheduler, Backend: placement.On(cpu.New()), Board: new(progress.Board), Cache: analysis.NewCache(t.TempDir(), scheduler),
	}
}

func newEngine(workers int) linalg.Engine {
	return linalg.Engine{Scheduler: schedule.New(workers, 1<<30), Backend: placement.On(cpu.New()), Task: new(progress.Board).Begin("", 1)}
}

func readAll(t *testing.T, lazy tensor.Tensor) []float64 {
	t.Helper()
	testkit.Check(t, tensor.Prepare(t.Context(), lazy))
	return tensortest.Float64s(t, lazy)
}

func (s sampled) pick(values []float64) (picked []float64) {
	for _, position := range s.Positions {
		picked = append(picked, values[position])
	}
	return picked
}

// near allows each value an error relative to itself, and one relative to the largest. NaN equals NaN.
func near(t *testing.T, what string, got, want []float64, ofItself, ofLargest float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d values, want %d", what, len(got), len(want))
	}
	finite := slices.DeleteFunc(append([]float64{0}, want...), math.IsNaN)
	largest := max(slices.Max(finite), -slices.Min(finite))
	for i := range want {
		isNear := math.Abs(got[i]-want[i]) <= ofItself*math.Abs(want[i])+ofLargest*largest
		if !isNear && (!math.IsNaN(got[i]) || !math.IsNaN(want[i])) {
			t.Errorf("%s: value %d is %v, want %v", what, i, got[i], want[i])
			return
		}
	}
}
