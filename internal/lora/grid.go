package lora

import (
	"context"
	"fmt"

	"tensormorph/internal/tensor"
)

// The roles of planes.
const (
	baseRole      = "base"
	aRole         = "lora_a"
	bRole         = "lora_b"
	magnitudeRole = "magnitude"
	tokensRole    = "tokens"
	deltaRole     = "delta"
)

// grid sees a weight as a stack of outs × ins matrices, however it is stored.
type grid struct {
	matrices, outs, ins int64
	inOut               bool
	pairedHeads         int64 // see format.Named
}

// painter writes a box of one matrix of a grid to dst, output after output.
type painter func(ctx context.Context, matrix int64, box tensor.Box, dst []float32) error

// stored is the size of a matrix as it is stored.
func (g grid) stored() (rows, cols int64) {
	if g.inOut {
		return g.ins, g.outs
	}
	return g.outs, g.ins
}

// turn takes a box of a stored matrix to outputs and inputs, and back.
func (g grid) turn(box tensor.Box) tensor.Box {
	if g.inOut {
		return box.Transposed()
	}
	return box
}

// cell is the matrix and the one-cell box of a stored position.
func (g grid) cell(position int64) (matrix int64, box tensor.Box) {
	rows, cols := g.stored()
	return position / cols / rows, g.turn(tensor.Box{Row: position / cols % rows, Col: position % cols, Rows: 1, Cols: 1})
}

// original is the number that an output has in the model that was trained.
func (g grid) original(out int64) int64 {
	if g.pairedHeads == 0 {
		return out
	}
	within := out % g.pairedHeads
	return out - within + within/2 + within%2*g.pairedHeads/2
}

// reader paints the values of a tensor that lies on the grid.
func (g grid) reader(t tensor.Tensor) painter {
	rows, cols := g.stored()
	return func(ctx context.Context, matrix int64, box tensor.Box, dst []float32) error {
		box = g.turn(box)
		box.Row += matrix * rows
		return g.turned(box, dst, func(values []float32) error { return t.Read32(ctx, box.Within(cols), values) })
	}
}

// turned has write fill the box, and leaves it in dst, transposed if the grid is stored so.
func (g grid) turned(box tensor.Box, dst []float32, write func([]float32) error) error {
	if !g.inOut {
		return write(dst)
	}
	values, release := tensor.Scratch[float32](box.Count())
	defer release()
	if err := write(values); err != nil {
		return err
	}
	tensor.Transpose(dst, values, box.Rows, box.Cols)
	return nil
}

// computed completes a recipe with the values that paint gives.
func (g grid) computed(recipe tensor.Recipe, paint painter) *tensor.Computed {
	rows, cols := g.stored()
	recipe.DType, recipe.Width, recipe.Key = tensor.F32, cols, fmt.Sprint(recipe.Key, g)
	recipe.Fill = func(ctx context.Context, box tensor.Box, dst []float32) error {
		for row, end := box.Row, box.Row+box.Rows; row < end; {
			piece := tensor.Box{Row: row % rows, Col: box.Col, Rows: min(end-row, rows-row%rows), Cols: box.Cols}
			cells := g.turn(piece)
			err := g.turned(cells, dst[:piece.Count()], func(values []float32) error {
				return paint(ctx, row/rows, cells, values)
			})
			if err != nil {
				return err
			}
			row, dst = row+piece.Rows, dst[piece.Count():]
		}
		return nil
	}
	return tensor.NewComputed(recipe)
}

// combined paints with first, and then has mix fold in what second paints.
func combined(first, second painter, mix func(dst, other []float32)) painter {
	return func(ctx context.Context, matrix int64, box tensor.Box, dst []float32) error {
		if err := first(ctx, matrix, box, dst); err != nil {
			return err
		}
		other, release := tensor.Scratch[float32](box.Count())
		defer release()
		if err := second(ctx, matrix, box, other); err != nil {
			return err
		}
		mix(dst[:len(other)], other)
		return nil
	}
}

func add(dst, other []float32) {
	for i, value := range other {
		dst[i] += value
	}
}

func subtract(dst, other []float32) {
	for i, value := range other {
		dst[i] -= value
	}
}

// withDelta makes the tensor that paint gives, with its difference from the base, which is the recipe's first input.
func (g grid) withDelta(recipe tensor.Recipe, paint painter) *tensor.Computed {
	difference := tensor.Recipe{Shape: recipe.Shape, Key: deltaRole + recipe.Key, Inputs: recipe.Inputs}
	delta := g.computed(difference, combined(paint, g.reader(recipe.Inputs[0].Tensor), subtract))
	recipe.Aspects = []tensor.Plane{{Role: deltaRole, Tensor: delta}}
	return g.computed(recipe, paint)
}
