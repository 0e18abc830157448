package conformance

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/quantise"
	"tensormorph/internal/tensor"
)

// wholeView stands for the group of a rounding whose grid is fitted to all of a view, and given to the backend.
const wholeView = 0

// roundings have every rule and every kind of level, in groups that one thread takes, longer ones, and ragged ones.
var roundings = []struct {
	name  string
	code  quantise.Code
	group int
}{
	{"ternary by the mean", quantise.TernaryByMean, 128},
	{"ternary by the mean", quantise.TernaryByMean, 1000},
	{"ternary by the largest", quantise.TernaryByLargest, 12},
	{"ternary by a threshold", quantise.TernaryByThreshold, 130},
	{"ternary by a threshold", quantise.TernaryByThreshold, wholeView},
	{"int4", quantise.Symmetric(4), 32},
	{"int8", quantise.Symmetric(8), 1000},
	{"affine int4", quantise.Affine(4), 9},
	{"affine int8", quantise.Affine(8), wholeView},
	{"FP8 E4M3", quantise.Scaled(quantise.E4M3), 128},
	{"FP8 E5M2", quantise.Scaled(quantise.E5M2), wholeView},
	{"NF4", quantise.NormalFloat4, 64},
	{"MXFP4", quantise.MXFP4, 32},
	{"Q8_0", quantise.Q8, 32},
}

// mostRoundedRows cuts the shared patterns short, since rounding knows no tiles and there are many roundings.
const mostRoundedRows = 12

var rounded = []pattern{
	{"long columns", 261, 9, true, weights},
	// Each value is the largest of its row, or half a step of a ternary code or of int4 under that.
	{"ties", 64, 33, false, func(d draw, row, _ int) float64 {
		return float64(2*row+1) * d.oneOf(14, -14, 7, -7, 1, -1) / 1024
	}},
}

// alone are rounded a row at a time, since the largest error of so few values shows a last bit that is wrong.
var alone = []pattern{
	{"small groups", 48, 3, false, func(d draw, _, _ int) float64 { return d.between(-5, -3) }},
	{"small subnormal groups", 48, 3, false, func(d draw, _, _ int) float64 { return d.between(d.normal-2, d.normal) }},
}

func roundedPatterns(shared []pattern) []pattern {
	patterns := slices.Clone(shared)
	for i, p := range patterns {
		if p.cols > 1 {
			patterns[i].rows = min(p.rows, mostRoundedRows)
		}
	}
	return append(patterns, rounded...)
}

func roundCases(types []tensor.DType) []testCase {
	return slices.Concat(casesOf(roundedPatterns(awkward), types, checkRoundings), casesOf(alone, types, checkRowsAlone))
}

var turnedThird = map[tensor.DType]int{tensor.BF16: 0, tensor.F16: 1, tensor.F32: 2}

func checkRoundings(backend accelerator.Backend, in input) error {
	return in.resident(backend, func(view accelerator.View) error {
		var failures []error
		for i, r := range roundings {
			// Lines run the longer way, except for a third of the roundings, which differs from type to type.
			isTurned := i%3 == turnedThird[in.block.DType]
			rounding := accelerator.Rounding{Code: r.code, Group: r.group, Down: (in.rows > in.cols) != isTurned}
			if err := checkRounding(backend, view, in, rounding); err != nil {
				failures = append(failures, fmt.Errorf("%s in groups of %d, down %t: %w", r.name, r.group, rounding.Down, err))
			}
		}
		return errors.Join(failures...)
	})
}

func checkRowsAlone(backend accelerator.Backend, in input) error {
	return in.resident(backend, func(view accelerator.View) error {
		view.Rows = 1
		return each("row", in.rows, func(row int) error {
			view.Row = in.top + row
			return first(
				checkRounding(backend, view, in, accelerator.Rounding{Code: quantise.Affine(2), Group: in.cols}),
				checkRounding(backend, view, in, accelerator.Rounding{Code: quantise.NormalFloat4, Group: in.cols}),
			)
		})
	})
}

func checkRounding(backend accelerator.Backend, view accelerator.View, in input, rounding accelerator.Rounding) error {
	lines := quantise.LinesIn(in.block.Cut(view.Row, view.Col, view.Rows, view.Cols), rounding.Down)
	if rounding.Group == wholeView {
		rounding.Grid = rounding.Code.FitTo(lines.Values)
	}
	got, err := backend.Round(view, rounding)
	if err != nil {
		return err
	}
	want := lines.Losses(rounding)[0]
	errorSquares := near("ErrorSquares", got.ErrorSquares, want.ErrorSquares, want.ErrorSquares)
	if math.IsNaN(want.ErrorSquares) || math.IsInf(want.ErrorSquares, 0) {
		errorSquares = identical("ErrorSquares", got.ErrorSquares, want.ErrorSquares)
	}
	return first(
		equal("Finite", got.Finite, want.Finite),
		equal("Zeros", got.Zeros, want.Zeros),
		equal("Clipped", got.Clipped, want.Clipped),
		identical("LargestError", got.LargestError, want.LargestError),
		near("Squares", got.Squares, want.Squares, want.Squares),
		errorSquares,
	)
}
