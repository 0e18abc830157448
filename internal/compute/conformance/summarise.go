package conformance

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// patchwork gives each tile a scale and a kind of its own, so that merging must shift histograms and rescale sums.
func patchwork(d draw, row, col int) float64 {
	switch tile := row/stats.TileSide*3 + col/stats.TileSide; tile % 7 {
	case 1:
		return d.zero()
	case 2:
		return d.nonFinite()
	case 3:
		return d.between(d.subnormal, d.normal)
	case 5:
		return d.rarely(9, d.nonFinite(), d.between(-20, -3))
	default:
		return d.between(-12, tile%11)
	}
}

var merged = []pattern{
	{"patchwork", 259, 261, true, patchwork},
	{"huge beside tiny", 3, 300, false, func(d draw, _, col int) float64 {
		if col < stats.TileSide {
			return d.between(d.subnormal, d.normal)
		}
		return d.between(d.greatest-1, d.greatest)
	}},
	{"positive beside nothing finite", 3, 300, false, func(d draw, _, col int) float64 {
		if col < stats.TileSide {
			return d.nonFinite()
		}
		return 1 + d.Float64()
	}},
	{"nothing but zeros", 3, 300, false, func(d draw, _, _ int) float64 { return d.zero() }},
}

// long patterns take several launches to merge. Merging knows no types, so one is enough.
var long = []pattern{
	{"a strip of patchwork", 2, 18*stats.TileSide + 5, false, patchwork},
	{"a pillar of patchwork", 17*stats.TileSide + 5, 3, false, patchwork},
}

// brinks are whole tiles on either side of the limits at which kernels change their method.
var brinks = []pattern{
	{"powers of two and their neighbours", 128, 128, false, func(d draw, _, _ int) float64 {
		return math.Ldexp(d.oneOf(1, -1, 1-0x1p-8, 1-0x1p-11, 1-0x1p-24), 5-d.IntN(19))
	}},
	{"all negative", 128, 128, false, func(d draw, _, _ int) float64 { return -math.Abs(d.between(-9, 3)) }},
	{"tiles at and below 2^-104", 128, 256, false, func(d draw, _, col int) float64 {
		octave := -104 - col/stats.TileSide
		return d.between(octave, octave)
	}},
	{"rows 86 and 98 octaves down", 128, 256, false, func(d draw, row, col int) float64 {
		// The left tile's faint row is zero in the right one, and the other way round.
		switch tile := col / stats.TileSide; {
		case row > 1:
			return d.between(0, 0)
		case row == tile:
			return d.between(-86-12*tile, -86-12*tile)
		default:
			return 0
		}
	}},
}

func statisticsCases(types []tensor.DType) []testCase {
	return casesOf(slices.Concat(awkward, brinks, merged[:1]), types, func(backend accelerator.Backend, in input) error {
		return checkSummaries(backend, in, request{level: 0, rows: true, cols: true})
	})
}

func pyramidCases(types []tensor.DType) []testCase {
	check := func(backend accelerator.Backend, in input) error {
		return checkSummaries(backend, in, request{level: 1, rows: true}, request{level: 4, cols: true}, request{level: 20})
	}
	return append(casesOf(merged, types, check), casesOf(long, types[:min(len(types), 1)], check)...)
}

// request is a level, and which squares are wanted.
type request struct {
	level      int
	rows, cols bool
}

func checkSummaries(backend accelerator.Backend, in input, requests ...request) error {
	want := defineSummaries(in)
	return in.resident(backend, func(view accelerator.View) error {
		var failures []error
		for _, asked := range requests {
			if err := checkRequest(backend, view, asked, want); err != nil {
				failures = append(failures, fmt.Errorf("level %d: %w", asked.level, err))
			}
		}
		return errors.Join(failures...)
	})
}

func checkRequest(backend accelerator.Backend, view accelerator.View, asked request, want compute.BlockStats) error {
	want.Tiles = mergeTiles(want.Tiles, tilesIn(view.Cols), asked.level)
	got, err := twice(func() (compute.BlockStats, error) {
		out := compute.BlockStats{Tiles: soiled[stats.Summary](len(want.Tiles))}
		if asked.rows {
			out.RowSquares = soiled[float64](view.Rows)
		}
		if asked.cols {
			out.ColSquares = soiled[float64](view.Cols)
		}
		return out, backend.Summarise(view, asked.level, out)
	}, func(out compute.BlockStats) string {
		return bitsOf(out.Tiles) + bitsOf(out.RowSquares) + bitsOf(out.ColSquares)
	})
	if err != nil {
		return err
	}
	return first(
		each("tile", len(want.Tiles), func(i int) error { return judgeSummary(&got.Tiles[i], &want.Tiles[i]) }),
		judgeSquares("row", got.RowSquares, want.RowSquares),
		judgeSquares("column", got.ColSquares, want.ColSquares),
	)
}

func tilesIn(length int) int { return (length + stats.TileSide - 1) / stats.TileSide }

func defineSummaries(in input) compute.BlockStats {
	across := tilesIn(in.cols)
	want := compute.BlockStats{
		Tiles:      make([]stats.Summary, tilesIn(in.rows)*across),
		RowSquares: make([]float64, in.rows),
		ColSquares: make([]float64, in.cols),
	}
	for row := range in.rows {
		for col := range in.cols {
			value := in.at(row, col)
			want.Tiles[row/stats.TileSide*across+col/stats.TileSide].Add(value)
			if !math.IsNaN(value) && !math.IsInf(value, 0) {
				want.RowSquares[row] += value * value
				want.ColSquares[col] += value * value
			}
		}
	}
	return want
}

func mergeTiles(tiles []stats.Summary, across, level int) []stats.Summary {
	mergedAcross := (across-1)>>level + 1
	squares := make([]stats.Summary, ((len(tiles)/across-1)>>level+1)*mergedAcross)
	for i := range tiles {
		squares[(i/across)>>level*mergedAcross+(i%across)>>level].Merge(&tiles[i])
	}
	return squares
}

func judgeSummary(got, want *stats.Summary) error {
	return first(
		equal("the count of finite values", got.Finite, want.Finite),
		equal("the count of NaN", got.NaN, want.NaN),
		equal("the count of Inf", got.Inf, want.Inf),
		equal("the count of zeros", got.Zero, want.Zero),
		identical("the minimum", got.Min, want.Min),
		identical("the maximum", got.Max, want.Max),
		equal("the histogram", got.Octaves, want.Octaves),
		near("the sum", got.Sum, want.Sum, want.SumAbs),
		near("the sum of magnitudes", got.SumAbs, want.SumAbs, want.SumAbs),
		near("the sum of squares", got.SumSquares, want.SumSquares, want.SumSquares),
		near("the sum of fourth powers", got.SumFourths, want.SumFourths, want.SumFourths),
	)
}

func judgeSquares(line string, got, want []float64) error {
	return each(line, len(got), func(i int) error { return near("the sum of squares", got[i], want[i], want[i]) })
}
