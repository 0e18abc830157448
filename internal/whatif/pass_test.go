package whatif

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"tensormorph/internal/analysis"
	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/compute/device"
	"tensormorph/internal/compute/gpu/shimtest"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/compute/wgpu/wgputest"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

// watched counts what a backend does. It fails once it has done lastRounding, unless that is 0.
type watched struct {
	accelerator.Backend
	uploads, roundings, lastRounding int
}

func (w *watched) Upload(block compute.Block) (accelerator.Handle, error) {
	w.uploads++
	return w.Backend.Upload(block)
}

func (w *watched) Round(view accelerator.View, rounding accelerator.Rounding) (accelerator.Loss, error) {
	if w.roundings > 0 && w.roundings == w.lastRounding {
		return accelerator.Loss{}, errors.New("the device is lost")
	}
	loss, err := w.Backend.Round(view, rounding)
	if err == nil {
		w.roundings++
	}
	return loss, err
}

// Close leaves the driver to the test that opened it.
func (w *watched) Close() error { return nil }

// forcedOn returns an Env that gives a driver all the work that it can do.
func forcedOn(t *testing.T, driver device.Driver) (*analysis.Env, *watched) {
	backend, env := &watched{Backend: device.New(driver)}, newEnv(2)
	start := func(context.Context) (accelerator.Backend, error) { return backend, nil }
	env.Backend = placement.New(cpu.New(), placement.Options{
		Candidates: []placement.Candidate{{Name: "device", Start: start}}, Forced: "device",
	})
	t.Cleanup(func() { testkit.Check(t, env.Backend.Close()) })
	return env, backend
}

func checkSameTallies(t *testing.T, schemes []Scheme, got, want []Tally) {
	t.Helper()
	for i, tally := range got {
		sumsAgree := near(tally.Squares, want[i].Squares, 1e-6) && near(tally.ErrorSquares, want[i].ErrorSquares, 1e-6)
		if tally.Squares, tally.ErrorSquares = want[i].Squares, want[i].ErrorSquares; !sumsAgree || tally != want[i] {
			t.Errorf("%s gives %+v, and on the CPU %+v", schemes[i].Name, got[i], want[i])
		}
	}
}

func TestADeviceAgreesWithTheLibraries(t *testing.T) {
	env, backend := forcedOn(t, wgputest.Open(t))
	reference := recorded(t)
	for name, w := range fixtureMatrices(t) {
		var schemes []Scheme
		var kernels int
		for schemeName := range reference[name] {
			schemes = append(schemes, named(t, schemeName)...)
			if schemeName != "q4_k" && schemeName != "q6_k" {
				kernels++
			}
		}
		for _, stored := range []Weights{w, storedInOut(tensortest.Float32s(t, w.Tensor), 1, w.outputs(), w.inputs())} {
			backend.roundings = 0
			tallies, err := Measure(t.Context(), env, stored, schemes, nil)
			testkit.Check(t, err)
			if backend.roundings != kernels {
				t.Errorf("the device did %d of the schemes of %s, want %d", backend.roundings, name, kernels)
			}
			for i, scheme := range schemes {
				checkFigures(t, scheme.Name+" of "+name, tallies[i], reference[name][scheme.Name])
			}
			checkSameTallies(t, schemes, tallies, measured(t, stored, schemes...))
		}
	}
}

func TestAnotherSchemeUploadsAndReadsNothing(t *testing.T) {
	env, backend := forcedOn(t, shimtest.OpenCUDA(t))
	env.Cache = analysis.NewCache(t.TempDir(), env.Scheduler)
	w := storedInOut(testkit.Normal(7, 2*9*200), 2, 9, 200)
	read := &w.Tensor.(*inMemory).read
	for i, scheme := range named(t, "int8_tensor int4_tensor int3_g48 int5_affine_row ternary_absmean_g128") {
		want := measured(t, w, scheme)
		read.Store(0)
		got, err := Measure(t.Context(), env, w, []Scheme{scheme}, nil)
		testkit.Check(t, err)
		checkSameTallies(t, []Scheme{scheme}, got, want)
		if backend.uploads != 2 || i > 0 && read.Load() > 0 {
			t.Errorf("%s read %d values, and there have been %d uploads of 2 matrices", scheme.Name, read.Load(), backend.uploads)
		}
	}
}

func TestTheCPUFinishesWhatADeviceLeaves(t *testing.T) {
	env, backend := forcedOn(t, shimtest.OpenCUDA(t))
	schemes := named(t, "int4_g32 int8_tensor")
	backend.lastRounding = len(schemes) + 1 // in the middle of the second piece
	w := weightsOf(testkit.Normal(8, 3*4*256), 3, 4, 256)
	var advanced atomic.Int64
	got, err := Measure(t.Context(), env, w, schemes, func(values int64) { advanced.Add(values) })
	testkit.Check(t, err)
	checkSameTallies(t, schemes, got, measured(t, w, schemes...))
	if backend.roundings != backend.lastRounding || advanced.Load() != 3*4*256 {
		t.Errorf("the device did %d roundings, and %d values were reported", backend.roundings, advanced.Load())
	}
}

func TestEveryBandLiesInItsPiece(t *testing.T) {
	for _, shape := range [][]int64{{2, 11008, 4096}, {3, 50257, 768}, {1, 7, 3 << 20}, {2, 5 << 20, 3}} {
		w := weightsOf(nil, shape...)
		p, pieces := pass{weights: w}, w.strips(w.pieceHeight())
		for _, band := range w.strips(w.bandHeight()) {
			piece := pieces[p.pieceOf(band)]
			if piece.matrix != band.matrix || band.box.Row < piece.box.Row ||
				band.box.Row+band.box.Rows > piece.box.Row+piece.box.Rows {
				t.Fatalf("in %v, the band %+v is given the piece %+v", shape, band, piece)
			}
		}
	}
}
