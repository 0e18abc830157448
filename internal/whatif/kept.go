package whatif

import (
	"math"

	"tensormorph/internal/tensor"
)

// keptBits is the room of a weight that is left out of the quantisation.
const keptBits = 16

// Kept is the outputs and the inputs whose weights stay in 16 bits, each listed once. They count as 0 when a scale is
// chosen, and as having no error.
type Kept struct {
	Outputs, Inputs []int64
}

func (k Kept) isEmpty() bool { return len(k.Outputs)+len(k.Inputs) == 0 }

// hide makes the kept weights of a box of outputs × inputs NaN, which every scheme passes over.
func (k Kept) hide(box tensor.Box, values []float32) {
	hidden := float32(math.NaN())
	for _, output := range k.Outputs {
		if row := output - box.Row; row >= 0 && row < box.Rows {
			for col := range box.Cols {
				values[row*box.Cols+col] = hidden
			}
		}
	}
	for _, input := range k.Inputs {
		if col := input - box.Col; col >= 0 && col < box.Cols {
			for row := range box.Rows {
				values[row*box.Cols+col] = hidden
			}
		}
	}
}

// KeptValues counts the weights that stay in 16 bits.
func (w Weights) KeptValues() int64 {
	outputs, inputs := int64(len(w.Kept.Outputs)), int64(len(w.Kept.Inputs))
	return w.Layout.Matrices * (outputs*w.inputs() + inputs*w.outputs() - outputs*inputs)
}

// Keeping is the tally of the same weights with some kept, given what Measure found for the rest. The kept ones are
// stored beside the quantised matrix, whose size stays.
func (t Tally) Keeping(w Weights, rest Tally) Tally {
	rest.Finite, rest.Squares = t.Finite, t.Squares
	rest.Bits += keptBits * float64(w.KeptValues())
	return rest
}
