package placement_test

import (
	"context"
	"math"
	"slices"
	"testing"

	"tensormorph/internal/compare/measure"
	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/compute/device"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/compute/wgpu/wgputest"
	"tensormorph/internal/index"
	"tensormorph/internal/linalg"
	"tensormorph/internal/progress"
	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// services are the engine's callers.
type services struct {
	index  *index.Index
	pairs  *measure.Store
	linalg linalg.Engine
}

func servicesOn(t *testing.T, engine *placement.Engine) services {
	scheduler := schedule.New(2, 1<<30)
	s := services{index: index.New(t.TempDir(), scheduler, engine), pairs: measure.New(t.TempDir(), scheduler, engine)}
	s.linalg = linalg.Engine{Scheduler: scheduler, Backend: engine, Task: new(progress.Task)}
	t.Cleanup(s.index.Close)
	t.Cleanup(s.pairs.Close)
	return s
}

// storedMatrix holds normal values, with a NaN and an infinity among them.
func storedMatrix(name string, seed uint64, shape tensor.Shape) tensor.Matrix {
	values := testkit.Normal(seed, shape.Count())
	values[seed], values[len(values)-1] = float32(math.NaN()), float32(math.Inf(1))
	file := storage.NewMemoryFile(name, testkit.F32("", nil, values...).Data)
	return tensor.Matrix{Tensor: tensor.NewStored(file, name, 0, tensor.F32, shape), Layout: tensor.LayoutOf(shape)}
}

// onBoth returns what a caller finds on the two engines.
func onBoth[T any](t *testing.T, device, cpu services, find func(services) (T, error)) (got, want T) {
	got, err := find(device)
	testkit.Check(t, err)
	want, err = find(cpu)
	testkit.Check(t, err)
	return got, want
}

// unowned is a backend whose driver the test closes.
type unowned struct{ accelerator.Backend }

func (unowned) Close() error { return nil }

func TestTensorsLargerThanABindingAgreeWithTheCPU(t *testing.T) {
	shape := tensor.Shape{300, 523}
	backend := unowned{device.New(wgputest.OpenLimited(t, 128<<10))}
	r := newRig(t, placement.Options{Candidates: []placement.Candidate{candidateOf(backend)}, Forced: "wgpu"})
	onDevice, onCPU := servicesOn(t, r.Engine), servicesOn(t, placement.On(cpu.New()))
	a, b := storedMatrix("a", 1, shape), storedMatrix("b", 2, shape)
	run := func(name string, agrees func(t *testing.T) bool) {
		t.Run(name, func(t *testing.T) {
			before := r.Reports()[0].Steps
			want(t, "it agrees", agrees(t), true)
			if r.Reports()[0].Steps == before || len(r.notes) > 0 {
				t.Errorf("the device did not do it all: %q", r.notes)
			}
		})
	}
	run("index", func(t *testing.T) bool {
		tiles, wantTiles := onBoth(t, onDevice, onCPU, func(s services) (*index.Grid, error) { return s.index.Level(t.Context(), a, 0) })
		norms, wantNorms := onBoth(t, onDevice, onCPU, func(s services) (index.Norms, error) { return s.index.Norms(t.Context(), a) })
		return sameSummaries(tiles.Blocks, wantTiles.Blocks) && areNear(norms.Rows, wantNorms.Rows) && areNear(norms.Cols, wantNorms.Cols)
	})
	run("measure", func(t *testing.T) bool {
		got, want := onBoth(t, onDevice, onCPU, func(s services) (stats.Profile, error) { return s.index.Measure(t.Context(), b) })
		return sameSummaries([]stats.Summary{got.Summary}, []stats.Summary{want.Summary}) &&
			areNear([]float64{got.RowNormRatio, got.ColNormRatio}, []float64{want.RowNormRatio, want.ColNormRatio})
	})
	run("diff", func(t *testing.T) bool {
		got, want := onBoth(t, onDevice, onCPU, func(s services) (*measure.Grid, error) {
			return s.pairs.Tiles(t.Context(), measure.Operands{A: a.Tensor, B: b.Tensor, Layout: a.Layout}, 0)
		})
		return slices.EqualFunc(got.Blocks, want.Blocks, testkit.SamePair)
	})
	run("levels", func(t *testing.T) bool {
		zoom := index.Zoom{RowLevel: 3, ColLevel: 2}
		got, want := onBoth(t, onDevice, onCPU, func(s services) ([]float32, error) {
			rms := make([]float32, zoom.Window(a.Whole()).Count())
			return rms, s.index.Coarsen(t.Context(), a, a.Whole(), zoom, func(first int64, run compute.Level) { copy(rms[first:], run.RMS) })
		})
		return areNear(got, want)
	})
	run("products", func(t *testing.T) bool {
		lines, directions := linesOf(r.matrix(300, 200)), valuesOf(r.matrix(20, 200).block)
		got, want := onBoth(t, onDevice, onCPU, func(s services) (compute.Matrix[float32], error) {
			return s.linalg.Project(t.Context(), lines, directions)
		})
		return areNear(got.Data, want.Data)
	})
}

func linesOf(m *matrix) linalg.Lines {
	values := valuesOf(m.block)
	read := func(_ context.Context, first int64, count int, room []float32) (compute.Matrix[float32], error) {
		m.loans.Add(1)
		copy(room, values.Band(int(first), count).Data)
		return compute.MatrixOf(room, count, values.Cols), nil
	}
	return linalg.Lines{Count: int64(values.Rows), Width: values.Cols, Read: read}
}

func TestAnEstimatedSVDReadsItsMatrixOnceAndLeavesNothingBehind(t *testing.T) {
	gpu := newStandIn("gpu")
	r := newRig(t, placement.Options{Forced: "gpu"}, gpu)
	m := r.matrix(400, 160)
	got, err := servicesOn(t, r.Engine).linalg.EstimateSVD(t.Context(), linesOf(m), 8)
	testkit.Check(t, err)
	want(t, "reads", m.loans.Load(), 1)
	want(t, "what is held", gpu.held, 0)
	exact, err := servicesOn(t, placement.On(cpu.New())).linalg.ExactSVD(t.Context(), linesOf(m), 0)
	testkit.Check(t, err)
	want(t, "the values are right", areNear(got.Values, exact.Values[:8]), true)
}

func candidateOf(backend accelerator.Backend) placement.Candidate {
	start := func(context.Context) (accelerator.Backend, error) { return backend, nil }
	return placement.Candidate{Name: backend.Describe().Name, Start: start}
}
