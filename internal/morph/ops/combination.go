package ops

import (
	"sync"

	"tensormorph/internal/compute/vector"
	"tensormorph/internal/tensor"
)

// combination is the lazy sum of the operands times their factors. With a base it is the base plus that sum of their
// deltas. factors is called once, after the passes.
func (c Call) combination(factors func() []float64, needs ...tensor.Pass) tensor.Tensor {
	factors = sync.OnceValue(factors)
	return c.computed(definition{
		formula: c.combinationFormula(), needs: needs,
		kernel: func(dst []float32, in *run) { combine(dst, in.base, in.deltas(), factors()) },
		terms:  func() []tensor.Term { return c.eachTerm("factor", factors()) },
	})
}

// combinationByRow is a combination whose factors follow from the gram of each vector along the last axis.
func (c Call) combinationByRow(factors func(gram) []float64) (tensor.Tensor, error) {
	if err := c.checkRowLength(c.Shape().LastAxis()); err != nil {
		return nil, err
	}
	return c.computed(definition{
		formula: c.combinationFormula() + ", with the factors of this row", rowLength: c.Shape().LastAxis(),
		kernel: func(dst []float32, in *run) {
			parts := in.deltas()
			combine(dst, in.base, parts, factors(gramOf(parts)))
		},
	}), nil
}

func (c Call) combinationFormula() string {
	if c.Base == nil {
		return "Σ factorᵢ × xᵢ"
	}
	return "base + Σ factorᵢ × (xᵢ − base)"
}

// combine sets dst to the sum of the parts times their factors, plus the base unless that is nil. A part whose factor
// is zero is left out, so that its NaNs are too.
func combine(dst, base []float32, parts [][]float32, factors []float64) {
	isEmpty := true
	for i, part := range parts {
		switch factor := float32(factors[i]); {
		case factor == 0:
		case isEmpty:
			vector.Scale(dst, part, factor)
			isEmpty = false
		default:
			vector.AddScaled(dst, dst, part, factor)
		}
	}
	switch {
	case isEmpty && base == nil:
		clear(dst)
	case isEmpty:
		copy(dst, base)
	case base != nil:
		vector.Add(dst, base, dst)
	}
}
