package quant

import (
	"context"
	"strconv"

	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/unpack"
)

// limits is tensor.Grouping's. It is nil for codes of more than 8 bits, which may be any numbers.
func (d *dequantiser) limits(values tensor.Recipe) func() [2]tensor.Tensor {
	if d.codes == nil && !d.hasSmallFloats() {
		return nil
	}
	return func() (limits [2]tensor.Tensor) {
		for end := range limits {
			limits[end] = d.arrange(tensor.Recipe{
				Shape: values.Shape, DType: tensor.F32, Key: values.Key + " limit " + strconv.Itoa(end), Inputs: values.Inputs,
				Fill: func(ctx context.Context, box tensor.Box, dst []float32) error { return d.fillLimit(ctx, box, dst, end) },
			})
		}
		return limits
	}
}

func (d *dequantiser) hasSmallFloats() bool {
	dtype := d.Packed.values().DType()
	return dtype.Bits() > 0 && dtype.Bits() <= 8 && !dtype.IsInteger() && dtype.Decodable()
}

func (d *dequantiser) levelsOfFloats() *unpack.Levels {
	dtype := d.Packed.values().DType()
	return levelsOf(Packing{Bits: dtype.Bits(), Float: dtype})
}

func (d *dequantiser) fillLimit(ctx context.Context, box tensor.Box, dst []float32, end int) error {
	limits, err := d.limitsOfLevels(ctx)
	if err != nil {
		return err
	}
	for i := range dst[:box.Count()] {
		dst[i] = limits[end]
	}
	return d.apply(ctx, box, dst, nil)
}

func (d *dequantiser) limitsOfLevels(ctx context.Context) ([2]float32, error) {
	if d.usedCodes != nil {
		return [2]float32{d.usedCodes[0] - 0.5, d.usedCodes[1] + 0.5}, nil
	}
	table, err := d.readLevels(ctx)
	return tensor.LimitsOfLevels(table.All()), err
}

// narrowCodes is the range of signed codes that have a byte each, if the config gives all weights the same fewer bits.
func (c *config) narrowCodes() *[2]float32 {
	if len(c.weights) != 1 || c.weights[0].bits < 2 || c.weights[0].bits > 7 {
		return nil
	}
	half := float32(int(1) << (c.weights[0].bits - 1))
	return &[2]float32{-half, half - 1}
}
