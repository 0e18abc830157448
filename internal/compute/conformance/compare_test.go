package conformance

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/device"
	"tensormorph/internal/compute/gpu/shimtest"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// Each driver is opened once for all of these, since compiling the kernels takes longer than running them.
func TestComparingAndCoarsening(t *testing.T) {
	onEveryDriver(t, func(t *testing.T, driver device.Driver) {
		backend := device.New(driver)
		t.Run("usual pairs need no CPU", func(t *testing.T) {
			cases := slices.Concat(
				pairCases(usualPairs(), []tensor.DType{tensor.BF16}), pairCases(usualPairs(), []tensor.DType{tensor.F32}),
			)
			for _, one := range cases {
				if err := one.run(backend); err != nil || backend.Fetched() > 0 {
					t.Fatalf("%s: %d boxes were fetched, and the error is %v", one.name, backend.Fetched(), err)
				}
			}
		})
		t.Run("products that underflow are left to the CPU", func(t *testing.T) {
			for _, one := range pairCases(faintPairs(), []tensor.DType{tensor.F32}) {
				before := backend.Fetched()
				if err := one.run(backend); err != nil || backend.Fetched() == before {
					t.Errorf("%s: %d boxes were fetched, and the error is %v", one.name, backend.Fetched()-before, err)
				}
			}
		})
		t.Run("any scales", rapid.MakeCheck(func(t *rapid.T) {
			before, change := anyOctaves(t, "A"), anyOctaves(t, "d")
			pair := pairPattern{
				pattern: pattern{
					rows: rapid.IntRange(1, 20).Draw(t, "rows"), cols: rapid.IntRange(1, 20).Draw(t, "cols"),
					value: func(d draw, _, _ int) float64 { return before(d) },
				},
				after: func(d draw, a float64) float64 { return d.oneOf(a, a+change(d), change(d)) },
			}
			a, b := pair.in(tensor.F32, tensor.F32)
			level := rapid.IntRange(0, compute.CoarsestLevel)
			zooms := []zoom{{level.Draw(t, "row level"), level.Draw(t, "column level")}}
			if err := first(checkPairs(backend, a, b), checkLevels(backend, b, zooms)); err != nil {
				t.Fatal(err)
			}
		}))
	})
}

// anyOctaves gives some zeros, and values of a run of octaves that may lie anywhere in float32's range.
func anyOctaves(t *rapid.T, name string) func(draw) float64 {
	whole := rangeOf[tensor.F32]
	high := rapid.IntRange(whole.subnormal, whole.greatest).Draw(t, name+"'s highest octave")
	low := max(high-rapid.IntRange(0, 150).Draw(t, name+"'s span"), whole.subnormal)
	return func(d draw) float64 { return d.rarely(5, d.zero(), d.between(low, high)) }
}

func TestLargeLevelsComeInPieces(t *testing.T) {
	backend := device.New(shimtest.OpenCUDA(t))
	stripes := func(_ draw, row, col int) float64 { return float64(row%251 - col%127) }
	for z, p := range map[zoom]pattern{
		{1, 0}: {"many rows", 1043, 509, true, stripes},
		{0, 1}: {"a long row", 1, 1<<19 + 21, true, stripes},
	} {
		if err := checkLevels(backend, p.in(tensor.BF16, 1), []zoom{z}); err != nil {
			t.Errorf("%s: %v", p.name, err)
		}
	}
}

func TestMisfitComparisonsAndLevelsAreRefused(t *testing.T) {
	backend := device.New(shimtest.OpenCUDA(t))
	err := pattern{rows: 4, cols: 4, value: weights}.in(tensor.BF16, 1).resident(backend, func(view accelerator.View) error {
		shorter, outside := view, view
		shorter.Rows--
		outside.Row++
		tile, level := make([]stats.Pair, 1), compute.LevelIn(make([]float32, compute.LevelWords))
		for name, err := range map[string]error{
			"views of two sizes":    backend.Compare(view, shorter, tile),
			"a pair outside":        backend.Compare(view, outside, tile),
			"no room for the tile":  backend.Compare(view, view, nil),
			"a level outside":       backend.Coarsen(outside, 2, 2, level),
			"too coarse a level":    backend.Coarsen(view, 2, compute.CoarsestLevel+1, level),
			"a negative level":      backend.Coarsen(view, -1, 2, level),
			"no room for the level": backend.Coarsen(view, 1, 2, level),
		} {
			if err == nil {
				t.Errorf("%s: no error", name)
			}
		}
		return first(backend.Compare(view, view, tile), backend.Coarsen(view, 2, 2, level))
	})
	if err != nil {
		t.Error(err)
	}
}
