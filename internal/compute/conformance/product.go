package conformance

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/tensor"
)

// multiplication describes the product of rows × inner and inner × cols.
type multiplication struct {
	name              string
	rows, inner, cols int
	left, right       func(d draw, row, col int) float64
	// mayRefuse allows ErrNoKernel, but no wrong answer.
	mayRefuse bool
}

func inOctaves(low, high func(d draw) int) func(draw, int, int) float64 {
	return func(d draw, _, _ int) float64 { return d.between(low(d), high(d)) }
}

var (
	subnormalFactor = inOctaves(func(d draw) int { return d.subnormal }, func(d draw) int { return d.normal - 1 })
	hugeFactor      = inOctaves(func(d draw) int { return d.greatest - 16 }, func(d draw) int { return d.greatest - 8 })
	faintFactor     = inOctaves(func(d draw) int { return d.normal/2 - 6 }, func(d draw) int { return d.normal / 2 })
)

func constantFactor(draw, int, int) float64 { return 1.7 }

func faultyFactor(d draw, _, _ int) float64 { return d.rarely(60, d.nonFinite(), d.weight()) }

var multiplications = []multiplication{
	{"ragged tiles", 67, 37, 70, weights, weights, false},
	{"one cell", 1, 1, 1, weights, weights, false},
	{"tall and thin", 131, 18, 3, weights, weights, false},
	{"a long inner dimension", 3, 1030, 5, weights, weights, false},
	{"NaN and Inf", 20, 19, 21, faultyFactor, faultyFactor, false},
	{"huge values", 5, 9, 6, hugeFactor, weights, false},
	{"constants", 1, 1024, 2, constantFactor, constantFactor, false},
	{"subnormals times huge values", 5, 9, 6, subnormalFactor, hugeFactor, true},
	{"subnormal terms", 5, 9, 6, faintFactor, faintFactor, true},
}

// productCases gives each multiplication every type on each side, and turns the factors a different way each time.
// The first has all the ways with each type.
func productCases(types []tensor.DType) []testCase {
	var cases []testCase
	add := func(m multiplication, leftType, rightType tensor.DType, turns int) {
		leftTurned, rightTurned := turns&1 != 0, turns&2 != 0
		name := fmt.Sprintf("%s × %s %s, transposed %t and %t", leftType, rightType, m.name, leftTurned, rightTurned)
		cases = append(cases, testCase{name, func(backend accelerator.Backend) error {
			left := factorIn(pattern{"", m.rows, m.inner, true, m.left}, leftType, 1, leftTurned)
			right := factorIn(pattern{"", m.inner, m.cols, turns == 0, m.right}, rightType, 2, rightTurned)
			return checkProduct(backend, left, right, m.mayRefuse)
		}})
	}
	for i, dtype := range types {
		for j, m := range multiplications {
			add(m, dtype, types[(i+j)%len(types)], (i+j)%4)
		}
		for turns := 1; turns < 4; turns++ {
			add(multiplications[0], dtype, dtype, (i+turns)%4)
		}
	}
	return cases
}

// factor is an input that may be stored transposed. Its matrix is as it is multiplied.
type factor struct {
	input
	transposed bool
	matrix     compute.Matrix[float64]
}

func factorIn(p pattern, dtype tensor.DType, seed uint64, transposed bool) factor {
	if transposed {
		p.rows, p.cols = p.cols, p.rows
	}
	made := factor{input: p.in(dtype, seed), transposed: transposed}
	if made.matrix = compute.MatrixOf(made.values, p.rows, p.cols); transposed {
		made.matrix = made.matrix.T()
	}
	return made
}

func checkProduct(backend accelerator.Backend, left, right factor, mayRefuse bool) error {
	rows, cols := left.matrix.Rows, right.matrix.Cols
	// The sum is stored column by column if the left factor is.
	view := func(cells []float32) compute.Matrix[float32] {
		if left.transposed {
			return compute.MatrixOf(cells, cols, rows).T()
		}
		return compute.MatrixOf(cells, rows, cols)
	}
	former := make([]float32, rows*cols)
	for i := range former {
		former[i] = float32(i%3) / 1024
	}
	return left.resident(backend, func(leftView accelerator.View) error {
		return right.resident(backend, func(rightView accelerator.View) error {
			cells, err := twice(func() ([]float32, error) {
				cells := slices.Clone(former)
				return cells, backend.MultiplyAdd(view(cells),
					accelerator.Operand{View: leftView, Transposed: left.transposed},
					accelerator.Operand{View: rightView, Transposed: right.transposed})
			}, bitsOf)
			if mayRefuse && errors.Is(err, accelerator.ErrNoKernel) {
				return equal("that the refusal left the sum alone", slices.Equal(cells, former), true)
			}
			if err != nil {
				return err
			}
			return each("cell", len(cells), func(i int) error {
				row, col := i/cols, i%cols
				return judgeCell(view(cells).At(row, col), view(former).At(row, col), left.matrix, right.matrix, row, col)
			})
		})
	})
}

func judgeCell(got, former float32, left, right compute.Matrix[float64], row, col int) error {
	want, magnitudes := float64(former), math.Abs(float64(former))
	for inner := range left.Cols {
		term := left.At(row, inner) * right.At(inner, col)
		want += term
		magnitudes += math.Abs(term)
	}
	if math.IsNaN(want) || math.IsInf(want, 0) {
		return identical("the sum", float64(got), want)
	}
	return near("the sum", float64(got), want, magnitudes)
}
