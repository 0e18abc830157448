package placement_test

import (
	"math"
	"testing"

	"tensormorph/internal/analysis/spectral"
	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func TestLongRowsAreMultipliedInRuns(t *testing.T) {
	const length, value = 100_000, float32(0.1)
	gpu, rows := newStandIn("gpu"), compute.NewMatrix[float32](2, length)
	for i := range length {
		rows.Row(0)[i], rows.Row(1)[i] = value, -2*value
	}
	gram, onDevice, err := newRig(t, placement.Options{Forced: "gpu"}, gpu).Gram(t.Context(), rows)
	testkit.Check(t, err)
	square := length * float64(value) * float64(value)
	if !onDevice || gpu.uploads != 4 || gpu.held != 0 || !areNear(gram.Data, []float64{square, -2 * square, -2 * square, 4 * square}) {
		t.Errorf("got %v from %d uploads, of which %d bytes stay", gram.Data, gpu.uploads, gpu.held)
	}
}

func TestProductsThatOverflowAreLeftToFloat64(t *testing.T) {
	r := newRig(t, placement.Options{Forced: "gpu"}, newStandIn("gpu"))
	_, onDevice, err := r.Gram(t.Context(), compute.MatrixOf([]float32{1e30, 1, 1, 1}, 2, 2))
	testkit.Check(t, err)
	want(t, "the device's products count", onDevice, false)
	r.wantOneNote("no exact kernel")
}

func TestSimilarityByWeightsRunsOnADeviceWhileItCan(t *testing.T) {
	var units []spectral.Unit
	for i := range 3 {
		// It takes two reads, and the first of them 16 runs.
		units = append(units, spectral.Unit{{Matrix: storedMatrix(string(rune('a'+i)), uint64(i), tensor.Shape{600, 600})}})
	}
	cosines := func(engine *placement.Engine) []float64 {
		found, err := spectral.Compare(t.Context(), envOn(engine, t.TempDir()), units, spectral.Weights)
		testkit.Check(t, err)
		return found.Values
	}
	onCPU := cosines(placement.On(cpu.New()))
	for _, kernels := range []int{math.MaxInt, 5} {
		gpu, left := newStandIn("gpu"), kernels
		gpu.before = func(string) error {
			if left--; left < 0 {
				return accelerator.ErrNoKernel
			}
			return nil
		}
		r := newRig(t, placement.Options{Forced: "gpu"}, gpu)
		want(t, "the cosines are right", areNear(cosines(r.Engine), onCPU), true)
		want(t, "the device did it all", r.HasUsedDevice() && len(r.notes) == 0, kernels == math.MaxInt)
	}
}

func TestAForcedBackendSaysThatFloat64StaysOnTheCPU(t *testing.T) {
	r := newRig(t, placement.Options{Forced: "gpu"}, newStandIn("gpu"))
	want(t, "forced in vain at first", r.IsForcedInVain(), true)
	_, err := spectral.BestProduct(t.Context(), envOn(r.Engine, t.TempDir()), storedMatrix("a", 1, tensor.Shape{40, 30}), 2)
	testkit.Check(t, err)
	r.wantOneNote("the CPU, not gpu, computes the float64 products")
}
