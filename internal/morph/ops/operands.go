package ops

import (
	"math"
	"slices"

	"tensormorph/internal/compute/vector"
	"tensormorph/internal/tensor"
)

// The limits that many parameters share.
var (
	unitRange   = &[2]float64{0, 1}
	atLeastZero = &[2]float64{0, math.MaxFloat32}
)

// weightParam is each operand's weight in a merge.
func weightParam(summary string) Param {
	return Param{Name: "weight", Summary: summary, PerOperand: true, Required: true, Default: 0.5, Slider: [2]float64{0, 1}}
}

// weights lists the operands' weights.
func (c Call) weights() []float64 {
	weights := make([]float64, len(c.Operands))
	for i, operand := range c.Operands {
		weights[i] = operand.Params.Number("weight")
	}
	return weights
}

// shares is the operands' weights, divided by their sum if a parameter says so.
func (c Call) shares(normalize string) ([]float64, error) {
	weights := c.weights()
	if !c.Params.Truth(normalize) {
		return weights, nil
	}
	sum, err := c.sumToDivideBy(weights, normalize)
	if err != nil {
		return nil, err
	}
	for i := range weights {
		weights[i] /= sum
	}
	return weights, nil
}

// sumToDivideBy refuses a sum of zero. normalize names the switch that turns the division off, or is empty.
func (c Call) sumToDivideBy(weights []float64, normalize string) (float64, error) {
	var sum, largest float64
	for _, weight := range weights {
		sum, largest = sum+weight, max(largest, math.Abs(weight))
	}
	// 0.1 + 0.2 − 0.3 is meant as zero too.
	if math.Abs(sum) > 1e-9*largest {
		return sum, nil
	}
	cure := "change a weight"
	if normalize != "" {
		cure += ", or set " + normalize + " to false"
	}
	return 0, c.refuse("the weights %v sum to zero, so they cannot be normalised", weights).WithCure("%s", cure)
}

// soleWeight finds the only weight that is not zero. It gives -1 if there are more, or none.
func soleWeight(weights []float64) int {
	counts := func(weight float64) bool { return weight != 0 }
	first := slices.IndexFunc(weights, counts)
	if slices.ContainsFunc(weights[first+1:], counts) {
		return -1
	}
	return first
}

// only is the call with its base and one operand, for a pass that the other operands have no part in.
func (c Call) only(operand int) Call {
	c.Operands = c.Operands[operand : operand+1]
	return c
}

// asPair is the call with its base as the first operand.
func (c Call) asPair() Call {
	c.Base, c.Operands = nil, []Operand{{Values: c.Base}, c.Operands[0]}
	return c
}

// deltas subtracts the base, if there is one, from the operands in place, and returns them.
func (r *run) deltas() [][]float32 {
	if r.base != nil {
		for _, operand := range r.operands {
			vector.Subtract(operand, operand, r.base)
		}
	}
	return r.operands
}

// eachTerm gives the Inspector one number for each operand.
func (c Call) eachTerm(name string, values []float64) []tensor.Term {
	terms := make([]tensor.Term, len(values))
	for i, value := range values {
		terms[i] = tensor.Term{Label: c.label(name, i), Value: value}
	}
	return terms
}
