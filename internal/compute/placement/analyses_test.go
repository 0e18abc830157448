package placement_test

import (
	"testing"

	"tensormorph/internal/analysis"
	"tensormorph/internal/analysis/spectral"
	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func envOn(engine *placement.Engine, cacheFolder string) *analysis.Env {
	scheduler := schedule.New(2, 1<<30)
	return &analysis.Env{Scheduler: scheduler, Backend: engine, Cache: analysis.NewCache(cacheFolder, scheduler)}
}

func TestWorkThatNeedsTheCPUReusesNothingOfADevice(t *testing.T) {
	for forced, isReused := range map[string]bool{"": true, "gpu": false} {
		folder, m := t.TempDir(), storedMatrix("a", 1, tensor.Shape{40, 30})
		r := newRig(t, placement.Options{Forced: forced}, newStandIn("gpu"))
		_, err := spectral.BestProduct(t.Context(), envOn(r.Engine, folder), m, 2)
		testkit.Check(t, err)

		later := envOn(placement.On(cpu.New()), folder).OnCPU()
		_, err = spectral.BestProduct(t.Context(), later, m, 2)
		testkit.Check(t, err)
		want(t, "the factors are reused", later.Cache.Computed() == 0, isReused)
	}
}

func TestTheLinesOfALargeCorrelationStayResident(t *testing.T) {
	gpu, m := newStandIn("gpu"), storedMatrix("a", 1, tensor.Shape{24, 2100})
	r := newRig(t, placement.Options{Forced: "gpu"}, gpu)
	read := func(engine *placement.Engine, row int64) []float32 {
		correlation, err := spectral.Correlation(envOn(engine, t.TempDir()), m.Tensor, m.Layout, spectral.Cols)
		testkit.Check(t, err)
		for _, pass := range tensor.PassesOf(correlation) {
			testkit.Check(t, pass.Run(t.Context()))
		}
		values := make([]float32, 20*2100)
		testkit.Check(t, correlation.Read32(t.Context(), tensor.Run(row*2100, int64(len(values))), values))
		return values
	}
	read(r.Engine, 0)
	uploads := gpu.uploads
	want(t, "the values are right", areNear(read(r.Engine, 700), read(placement.On(cpu.New()), 700)), true)
	if uploads == 0 || gpu.uploads != uploads {
		t.Errorf("the first rows took %d uploads, and others %d", uploads, gpu.uploads-uploads)
	}
}
