package conformance

import (
	"errors"
	"math"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/device"
	"tensormorph/internal/compute/quantise"
	"tensormorph/internal/compute/wgpu/wgputest"
	"tensormorph/internal/tensor"
)

// roundingRedone checks a rounding, and reports whether the CPU had a part in it.
func roundingRedone(backend *device.Backend, in input, rounding accelerator.Rounding) (bool, error) {
	before := backend.Fetched()
	err := in.resident(backend, func(view accelerator.View) error { return checkRounding(backend, view, in, rounding) })
	return backend.Fetched() > before, err
}

func TestRoundingsOnDevices(t *testing.T) {
	onEveryDriver(t, func(t *testing.T, driver device.Driver) {
		backend := device.New(driver)

		t.Run("only an overflow makes the CPU redo usual values", func(t *testing.T) {
			for _, p := range roundedPatterns(usual) {
				in := p.in(tensor.F32, 2)
				for _, r := range roundings {
					redone, err := roundingRedone(backend, in, accelerator.Rounding{Code: r.code, Group: r.group})
					overflows := p.name == "huge values" && (r.code.Rule == quantise.ByRange || r.code.Rule == quantise.AsQ8)
					if err != nil || redone && !overflows {
						t.Errorf("%s of %s: redone is %t, error %v", r.name, in.name, redone, err)
					}
				}
			}
		})

		// Without its last value the mean is a tie, and whether that value counts depends on the order of the sum.
		t.Run("the CPU fits a group whose mean is in doubt", func(t *testing.T) {
			values := []float64{1, 0x1p-24, 0, 0x1p-53}
			for _, down := range []bool{false, true} {
				in := pattern{"a mean in doubt", 8, 8, true, func(d draw, row, col int) float64 {
					if down {
						row, col = col, row
					}
					if row == 2 && col >= 4 {
						return values[col-4]
					}
					return d.weight() / 8
				}}.in(tensor.F32, 1)
				redone, err := roundingRedone(backend, in, accelerator.Rounding{Code: quantise.TernaryByMean, Group: 4, Down: down})
				if err != nil || !redone {
					t.Errorf("down is %t, redone %t, error %v", down, redone, err)
				}
			}
		})

		t.Run("searches are refused", func(t *testing.T) {
			in := pattern{"weights", 1, quantise.SuperBlock, false, weights}.in(tensor.F32, 1)
			for _, code := range []quantise.Code{quantise.Q4K, quantise.Q6K} {
				_, err := roundingRedone(backend, in, accelerator.Rounding{Code: code, Group: quantise.SuperBlock})
				if !errors.Is(err, accelerator.ErrNoKernel) {
					t.Errorf("rule %d gives %v", code.Rule, err)
				}
			}
		})
	})
}

// In a view of one small group, the largest error shows a last bit of the step or of a level that is wrong.
func TestWGSLRoundsToTheBitAtAnyScale(t *testing.T) {
	backend := device.New(wgputest.Open(t))
	codes := []quantise.Code{quantise.Affine(2), quantise.Affine(8), quantise.Symmetric(3)}
	for _, r := range roundings {
		codes = append(codes, r.code)
	}
	rapid.Check(t, func(r *rapid.T) {
		octave := rapid.SampledFrom([]int{-4, -149, -140, -128, -120, -112, 60, 100, 126}).Draw(r, "octave")
		spread, bits := rapid.IntRange(0, 30).Draw(r, "spread"), rapid.SampledFrom([]int{24, 8, 3}).Draw(r, "bits")
		in := pattern{"a group", 1, rapid.IntRange(2, 8).Draw(r, "length"), false, func(d draw, _, _ int) float64 {
			fraction, exponent := math.Frexp(d.between(octave-spread, octave))
			return math.Ldexp(math.Trunc(math.Ldexp(fraction, bits)), exponent-bits)
		}}.in(tensor.F32, rapid.Uint64().Draw(r, "seed"))
		code := rapid.SampledFrom(codes).Draw(r, "code")
		if _, err := roundingRedone(backend, in, accelerator.Rounding{Code: code, Group: 8}); err != nil {
			r.Fatalf("%x: %v", in.values, err)
		}
	})
}
