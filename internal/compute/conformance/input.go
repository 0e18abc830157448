package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/vector"
	"tensormorph/internal/tensor"
)

// pattern describes a matrix in any type.
type pattern struct {
	name       string
	rows, cols int
	// framed makes it a view inside a larger block, whose other values are NaN.
	framed bool
	// value is called row by row, and what it returns is rounded to the type.
	value func(d draw, row, col int) float64
}

// The frame's sides. No row of a framed block is a whole number of loads.
const (
	frameTop, frameBottom = 3, 2
	frameLeft, frameRight = accelerator.ColumnAlignment, 11
)

// input is a pattern made in one type.
type input struct {
	name       string // such as "BF16 subnormals"
	rows, cols int
	// values are those of the view, row by row, exactly as they are stored.
	values []float64
	// block is what is uploaded, and the view lies at (top, left) in it.
	block     compute.Block
	top, left int
}

// in makes the pattern's matrix. The same seed gives every type the same chances.
func (p pattern) in(dtype tensor.DType, seed uint64) input {
	made := input{name: fmt.Sprintf("%s %s", dtype, p.name), rows: p.rows, cols: p.cols}
	block := compute.Block{DType: dtype, Rows: p.rows, Cols: p.cols}
	if p.framed {
		made.top, made.left = frameTop, frameLeft
		block.Rows += frameTop + frameBottom
		block.Cols += frameLeft + frameRight
	}
	size := dtype.Bits() / 8
	block.Pitch = block.Cols * size
	block.Data = bytes.Repeat([]byte{0xff}, block.Rows*block.Pitch) // a NaN in every type
	made.block, made.values = block, make([]float64, p.rows*p.cols)

	chances := draw{rand.New(rand.NewPCG(seed, uint64(p.rows*p.cols))), rangeOf[dtype]}
	drawn := make([]float32, p.cols)
	for row := range p.rows {
		for col := range drawn {
			drawn[col] = float32(p.value(chances, row, col))
		}
		stored := block.Cut(made.top+row, made.left, 1, p.cols).Data
		vector.Encode(dtype, stored, drawn)
		tensor.Decode(dtype, stored, made.values[row*p.cols:][:p.cols])
	}
	return made
}

// at is one value of the view.
func (in input) at(row, col int) float64 { return in.values[row*in.cols+col] }

// resident uploads the block, lends its view, and frees it.
func (in input) resident(backend accelerator.Backend, use func(accelerator.View) error) error {
	handle, err := backend.Upload(in.block)
	if err != nil {
		return err
	}
	err = use(accelerator.View{Block: handle, Row: in.top, Col: in.left, Rows: in.rows, Cols: in.cols})
	return errors.Join(err, backend.Free(handle))
}

// casesOf makes a case of each pattern in each type.
func casesOf(patterns []pattern, types []tensor.DType, check func(accelerator.Backend, input) error) []testCase {
	var cases []testCase
	for _, dtype := range types {
		for _, p := range patterns {
			cases = append(cases, testCase{fmt.Sprintf("%s %s", dtype, p.name), func(backend accelerator.Backend) error {
				return check(backend, p.in(dtype, 1))
			}})
		}
	}
	return cases
}
