package placement

import (
	"context"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/tensor"
)

// Source is a matrix whose boxes can be lent. A compute.Source is one, and so is a compute.Window.
type Source interface {
	// Name is asked for only if there may be a device.
	Name() compute.Name
	// DType is that of the blocks.
	DType() tensor.DType
	// Lend calls use with a box, which is valid until it returns.
	Lend(ctx context.Context, box tensor.Box, use func(compute.Block) error) error
}

// Piece is a box of a matrix, with at least one value. It is not lent while a device has it.
type Piece struct {
	Source
	Box tensor.Box
}

// within is the part of the piece in a box that counts from its first value.
func (p Piece) within(box tensor.Box) Piece {
	box.Row, box.Col = box.Row+p.Box.Row, box.Col+p.Box.Col
	return Piece{p.Source, box}
}

// extent is the piece's box, counted from its first value.
func (p Piece) extent() tensor.Box { return tensor.Box{Rows: p.Box.Rows, Cols: p.Box.Cols} }

// bytes is the room that the piece takes on a device.
func (p Piece) bytes() int64 {
	return accelerator.ResidentBytes(compute.Block{DType: p.DType(), Rows: int(p.Box.Rows), Cols: int(p.Box.Cols)})
}

// stage copies the piece. So no device waits while it is read or decoded, and none touches a file that may shrink.
func (p Piece) stage(ctx context.Context) (staged compute.Block, release func(), err error) {
	pitch := int(p.Box.Cols) * p.DType().Bits() / 8
	data, release := tensor.Scratch[byte](p.Box.Rows * int64(pitch))
	staged = compute.Block{DType: p.DType(), Data: data, Rows: int(p.Box.Rows), Cols: int(p.Box.Cols), Pitch: pitch}
	return staged, release, p.Lend(ctx, p.Box, func(block compute.Block) error {
		for row := range block.Rows {
			copy(data[row*pitch:][:pitch], block.Data[row*block.Pitch:])
		}
		return nil
	})
}

// named keeps a source's name, which may take a hash to find.
type named struct {
	Source
	name compute.Name
}

func (n named) Name() compute.Name { return n.name }

// isPassing reports whether a piece has no name, and so cannot be kept for another step.
func (p Piece) isPassing() bool { return p.Name() == compute.Name{} }

// grain is the rows and columns that a cut must not divide.
type grain struct{ rows, cols int64 }

// halve cuts a box between grains, keeping its rows whole if it can.
func (g grain) halve(box tensor.Box) (first, second tensor.Box, ok bool) {
	first, second = box, box
	switch {
	case box.Rows > g.rows:
		first.Rows = firstHalf(box.Rows, g.rows)
		second.Row, second.Rows = box.Row+first.Rows, box.Rows-first.Rows
	case box.Cols > g.cols:
		first.Cols = firstHalf(box.Cols, g.cols)
		second.Col, second.Cols = box.Col+first.Cols, box.Cols-first.Cols
	default:
		return box, box, false
	}
	return first, second, true
}

func firstHalf(length, grain int64) int64 { return tensor.CeilDiv(length, grain) / 2 * grain }

// cut divides a box into parts that fit, or is nil if a grain does not.
func (g grain) cut(box tensor.Box, fits func(tensor.Box) bool) []tensor.Box {
	if fits(box) {
		return []tensor.Box{box}
	}
	first, second, ok := g.halve(box)
	if !ok {
		return nil
	}
	before, after := g.cut(first, fits), g.cut(second, fits)
	if before == nil || after == nil {
		return nil
	}
	return append(before, after...)
}
