package measure

import (
	"cmp"
	"fmt"

	"tensormorph/internal/tensor"
)

// Operands are two tensors whose values correspond by position, and how both are seen as matrices.
type Operands struct {
	A, B   tensor.Tensor
	Layout tensor.Layout
}

// AreSame reports whether both sides are known to hold the same values. Only A is then read.
func (o Operands) AreSame() bool {
	identity := o.A.Identity()
	return identity != tensor.Identity{} && identity == o.B.Identity()
}

func (o Operands) whole() tensor.Box { return tensor.Box{Rows: o.Layout.Rows, Cols: o.Layout.Cols} }

func (o Operands) matrixOf(side tensor.Tensor, number int64) tensor.Matrix {
	return tensor.Matrix{Tensor: side, Layout: o.Layout, Number: number}
}

func (o Operands) check() error {
	if err := cmp.Or(tensor.WhyUnreadable(o.A), tensor.WhyUnreadable(o.B)); err != nil {
		return err
	}
	if count := o.Layout.Matrices * o.whole().Count(); o.A.Shape().Count() != count || o.B.Shape().Count() != count {
		return fmt.Errorf("tensors of shapes %v and %v do not both hold %d values", o.A.Shape(), o.B.Shape(), count)
	}
	return nil
}

func (o Operands) checkBox(matrix int64, box tensor.Box) error {
	isInside := min(matrix, box.Row, box.Col, box.Rows, box.Cols) >= 0 && matrix < o.Layout.Matrices &&
		box.Rows <= o.Layout.Rows-box.Row && box.Cols <= o.Layout.Cols-box.Col
	if err := o.check(); err != nil || isInside {
		return err
	}
	return fmt.Errorf("box %+v of matrix %d lies outside a tensor of shape %v", box, matrix, o.A.Shape())
}
