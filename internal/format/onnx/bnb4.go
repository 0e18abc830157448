package onnx

import (
	"context"
	"errors"
	"math/bits"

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
	s.Packing = quant.Packing{Shape: tensor.Shape{shape.Count()}, Bits: 4, Layout: quant.Flat}
	s.Shape, s.Blocks = shape, []int64{blockSize}
	if lender, ok := p.codes.Tensor.(tensor.RawLender); ok {
		s.Packed.Values = swappedNibbles{p.codes.Tensor, lender}
	} else if !isUnreadable(p.codes) {
		return errors.New("its codes are not plain bytes")
	}
	return nil
}

// swappedNibbles lends bytes whose first code is the high nibble as if it were the low one.
type swappedNibbles struct {
	tensor.Tensor
	lender tensor.RawLender
}

func (s swappedNibbles) LendRaw(ctx context.Context, region tensor.Region, use func([]byte) error) error {
	return s.lender.LendRaw(ctx, region, func(data []byte) error {
		swapped, release := tensor.Scratch[byte](int64(len(data)))
		defer release()
		for i, pair := range data {
			swapped[i] = bits.RotateLeft8(pair, 4)
		}
		return use(swapped)
	})
}
