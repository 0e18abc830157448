package morph_test

import (
	"context"
	"errors"
	"math"
	"testing"

	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/compute/placement"
)

// forbiddenDevice is forced, so it is started by the first work that it could get. That fails the test.
func forbiddenDevice(t *testing.T) *placement.Engine {
	start := func(context.Context) (accelerator.Backend, error) {
		t.Error("a morph offered work to a device")
		return nil, errors.ErrUnsupported
	}
	return placement.New(cpu.New(), placement.Options{Candidates: []placement.Candidate{{Name: "gpu", Start: start}}, Forced: "gpu"})
}

func TestAnSVDInAMorphStaysOnTheCPU(t *testing.T) {
	m := mustEvaluate(t, `"nodes": {"out": {"op": "low_rank", "of": ["a"], "params": {"rank": 1}}}`, llama().filled(t, 2))
	if got := valuesOf(t, m, down(0))[0]; math.Abs(float64(got)-2) > 1e-5 {
		t.Errorf("a matrix of twos became %v", got)
	}
}
