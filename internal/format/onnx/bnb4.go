package onnx

import (
	"errors"

	"tensormorph/internal/quant"
	"tensormorph/internal/tensor"
)

// bnb4Types holds what each code stands for, by the attribute quant_type. The files do not store these tables.
var bnb4Types = []struct {
	dtype  tensor.DType
	levels tensor.Tensor
}{
	{"BNB_FP4", builtInTable([]float32{
		0, 1.0 / 192, 2.0 / 3, 1, 1.0 / 3, 1.0 / 2, 1.0 / 6, 1.0 / 4,
		0, -1.0 / 192, -2.0 / 3, -1, -1.0 / 3, -1.0 / 2, -1.0 / 6, -1.0 / 4,
	})},
	{"NF4", builtInTable([]float32{
		-1, -0.6961928009986877, -0.5250730514526367, -0.39491748809814453,
		-0.28444138169288635, -0.18477343022823334, -0.09105003625154495, 0,
		0.07958029955625534, 0.16093020141124725, 0.24611230194568634, 0.33791524171829224,
		0.44070982933044434, 0.5626170039176941, 0.7229568362236023, 1,
	})},
}

// asBnb4 reads bitsandbytes' layout, whose blocks run across the ends of rows.
func (p packing) asBnb4(s *quant.Scheme) error {
	shape, blockSize, err := p.matrix()
	if err != nil {
		return err
	}
	kind := p.node.integer("quant_type", -1)
	if kind < 0 || kind >= int64(len(bnb4Types)) {
		return errors.New("its quant_type is neither FP4 nor NF4")
	}
	s.DType, s.Levels.Values = bnb4Types[kind].dtype, bnb4Types[kind].levels
	s.Packing = quant.Packing{Shape: tensor.Shape{shape.Count()}, Bits: 4, Layout: quant.Flat, HighNibbleFirst: true}
	s.Shape, s.Blocks = shape, []int64{blockSize}
	return nil
}
