package conformance

import (
	"fmt"
	"math"
	"slices"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// zoom is a level for rows, and one for columns.
type zoom struct{ rowLevel, colLevel int }

// quilt changes its kind and scale every few rows and columns, so that a rectangle of any size may hold several.
func quilt(d draw, row, col int) float64 {
	switch (row/5 + col/3*3) % 7 {
	case 0:
		return d.tiny()
	case 1:
		return d.rarely(2, d.nonFinite(), d.zero())
	case 2:
		return d.rarely(20, d.huge(), d.weight())
	case 3:
		return d.between(d.subnormal, d.greatest)
	default:
		return d.weight()
	}
}

func coarsenCases(types []tensor.DType) []testCase {
	var everyZoom []zoom
	for rowLevel := range compute.CoarsestLevel + 1 {
		for colLevel := range compute.CoarsestLevel + 1 {
			everyZoom = append(everyZoom, zoom{rowLevel, colLevel})
		}
	}
	at := func(zooms ...zoom) func(accelerator.Backend, input) error {
		return func(backend accelerator.Backend, in input) error { return checkLevels(backend, in, zooms) }
	}
	// The largest values leave no room for a mean to be rounded upwards.
	largest := func(d draw, _, _ int) float64 { return d.largest() }
	return slices.Concat(
		casesOf(awkward, types, at(zoom{3, 1}, zoom{6, 6})),
		casesOf([]pattern{{"a quilt", 67, 75, true, quilt}}, types, at(everyZoom...)),
		casesOf([]pattern{{"the largest value", 47, 41, false, largest}}, types, at(zoom{0, 0}, zoom{2, 4}, zoom{6, 6})),
	)
}

// largest is the type's greatest finite value.
func (d draw) largest() float64 {
	return math.Ldexp(2-math.Ldexp(1, d.subnormal-d.normal), d.greatest)
}

func checkLevels(backend accelerator.Backend, in input, zooms []zoom) error {
	return in.resident(backend, func(view accelerator.View) error {
		for _, z := range zooms {
			if err := checkLevel(backend, view, in, z); err != nil {
				return fmt.Errorf("levels %d and %d: %w", z.rowLevel, z.colLevel, err)
			}
		}
		return nil
	})
}

func checkLevel(backend accelerator.Backend, view accelerator.View, in input, z zoom) error {
	down, across := (in.rows-1)>>z.rowLevel+1, (in.cols-1)>>z.colLevel+1
	words, err := twice(func() ([]float32, error) {
		words := soiled[float32](down * across * compute.LevelWords)
		return words, backend.Coarsen(view, z.rowLevel, z.colLevel, compute.LevelIn(words))
	}, bitsOf)
	if err != nil {
		return err
	}
	got := compute.LevelIn(words)
	return each("rectangle", down*across, func(i int) error {
		want := defineRectangle(in, i/across<<z.rowLevel, i%across<<z.colLevel, z)
		count := float64(max(want.finite, 1))
		rms := math.Sqrt(want.squares / count)
		return first(
			equal("the count of NaN and Inf", got.NonFinite[i], want.nonFinite),
			identical("the minimum", float64(got.Min[i]), want.least),
			identical("the maximum", float64(got.Max[i]), want.greatest),
			nearInFloat32("the mean", got.Mean[i], want.sum/count, want.sumAbs/count),
			nearInFloat32("the RMS", got.RMS[i], rms, rms),
		)
	})
}

// nearInFloat32 allows for the rounding of a subnormal, whose steps are coarser than the tolerance.
func nearInFloat32(figure string, got float32, want, scale float64) error {
	return near(figure, float64(got), want, scale+math.SmallestNonzeroFloat32/2/tolerance)
}

type definedRectangle struct {
	sum, sumAbs, squares, least, greatest float64
	finite, nonFinite                     uint32
}

func defineRectangle(in input, top, left int, z zoom) (r definedRectangle) {
	for row := top; row < min(top+1<<z.rowLevel, in.rows); row++ {
		for col := left; col < min(left+1<<z.colLevel, in.cols); col++ {
			r.add(in.at(row, col))
		}
	}
	if z == (zoom{}) && r.nonFinite > 0 {
		r.least, r.greatest = in.at(top, left), in.at(top, left)
	}
	return r
}

func (r *definedRectangle) add(value float64) {
	if !stats.IsFinite(value) {
		r.nonFinite++
		return
	}
	r.finite++
	r.sum += value
	r.sumAbs += math.Abs(value)
	r.squares += value * value
	if value != 0 {
		r.least, r.greatest = min(r.least, value), max(r.greatest, value)
	}
}
