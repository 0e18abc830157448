package quant

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tensormorph/internal/tensor"
)

// describeCompressed serves the formats of compressed-tensors that pack their codes. The others are describeScaled's.
func describeCompressed(ctx context.Context, m *module) (Scheme, error) {
	if !m.holds("weight_packed", 2, tensor.I32, tensor.U8) {
		return Scheme{}, errNotPacked
	}
	packed, scales := m.take("packed", "weight_packed"), m.take("scales", "weight_scale")
	m.name, m.title = m.stem+"weight", compressedTensors
	switch {
	case m.peek("weight_codebook") != nil:
		return m.describeCodebook(packed)
	case m.peek("scale_packed") != nil:
		return m.notDecoded("marlin-24")
	case packed.Stored.DType() == tensor.I32:
		return m.describePackedIntegers(ctx, packed, scales)
	}
	for _, format := range []microscaled{mxfp4, mxfp6} {
		if format.fits(packed, scales) {
			m.title += " " + string(format.dtype)
			return format.describeRows(m, packed, scales)
		}
	}
	global := m.take("global_scale", "weight_global_scale")
	if global.Stored == nil {
		return Scheme{}, errors.New("its scales are missing, or fit no format")
	}
	m.title += " NVFP4"
	scheme, err := nvfp4.describeRows(m, packed, scales)
	m.detail += ", divided by a global scale"
	scheme.GlobalScale, scheme.DivideByGlobal = global, true
	return scheme, err
}

// describeCodebook lists lut-b, which stores tiles of 3-bit codes with a table for each.
func (m *module) describeCodebook(packed Factor) (Scheme, error) {
	m.take("levels", "weight_codebook")
	m.dtype = "LUT3"
	tiles := packed.shape()[:len(packed.shape())-1]
	for _, tile := range m.config.weights {
		if len(tiles) >= 2 && tile.rows*tile.cols*tile.bits == 8*last(packed.shape()) {
			m.shape = withLast(tiles, last(tiles)*tile.cols)
			m.shape[len(tiles)-2] *= tile.rows
		}
	}
	return m.notDecoded("lut-b")
}

func (m *module) describePackedIntegers(ctx context.Context, packed, scales Factor) (Scheme, error) {
	scheme := Scheme{
		Packed: packed, Scales: scales, Zeros: m.take("zeros", "weight_zero_point"), Groups: m.take("groups", "weight_g_idx"),
	}
	stated := m.take("shape", "weight_shape")
	if stated.Stored != nil {
		scheme.Others = []tensor.Plane{stated.plane("shape")}
	}
	shape, err := m.packedShape(ctx, packed, scales, stated)
	if err != nil {
		return Scheme{}, err
	}
	m.shape, m.dtype = shape, "INT"
	if scheme.Packing, err = m.integerPacking(packed); err != nil {
		return Scheme{}, err
	}
	bits := scheme.Packing.Bits
	m.dtype = dtypeOf("INT", bits)
	if err := m.describeBlocks(&scheme, fmt.Sprintf("%d-bit codes", bits)); err != nil {
		return Scheme{}, err
	}
	scheme.Zeros, err = biasedZeros(scheme)
	return scheme, err
}

// packedShape avoids a read where whole groups fill the words, since a remote mixture of experts would need thousands.
func (m *module) packedShape(ctx context.Context, packed, scales, stated Factor) (tensor.Shape, error) {
	if grid := scales.shape(); len(m.config.weights) == 1 && len(grid) > 1 && last(grid) > 1 && last(grid) < 1<<30 {
		weights := m.config.weights[0]
		if width := last(grid) * weights.cols; weights.rows == 1 && width*weights.bits == last(packed.shape())*32 {
			return withLast(packed.shape(), width), nil
		}
	}
	if stated.Stored == nil {
		return nil, errors.New("its weight_shape is missing")
	}
	shape, err := m.loadIntegers(ctx, stated, int64(len(packed.shape())))
	if err != nil {
		return nil, err
	}
	if len(shape) == 0 || last(shape) < 1 || last(shape) > 32*last(packed.shape()) ||
		!slices.Equal(shape, withLast(packed.shape(), last(shape))) {
		return nil, fmt.Errorf("its weight_shape, %s, does not fit words of %s", tensor.Shape(shape), packed.shape())
	}
	return shape, nil
}

// integerPacking finds the one width that fills the words. Older versions let no code straddle two words.
func (m *module) integerPacking(packed Factor) (Packing, error) {
	width, words := last(m.shape), last(packed.shape())
	var stated, possible []Packing
	for bits := int64(1); bits <= 8; bits++ {
		var fitting []Packing
		if tensor.CeilDiv(width*bits, 32) == words {
			fitting = append(fitting, Packing{Shape: m.shape, Bits: int(bits)})
		}
		// Four 7-bit codes to a word look like four of 8 bits, so only a config without the latter can ask for them.
		distinct := bits != 7 || m.config.states(7) && !m.config.states(8)
		if 32%bits != 0 && tensor.CeilDiv(width, 32/bits) == words && distinct {
			fitting = append(fitting, Packing{Shape: m.shape, Bits: int(bits), dialect: wholeCodes})
		}
		if possible = append(possible, fitting...); m.config.states(bits) {
			stated = append(stated, fitting...)
		}
	}
	for _, packings := range [][]Packing{stated, possible} {
		if len(packings) == 1 {
			return packings[0], nil
		}
	}
	return Packing{}, fmt.Errorf("it is not clear how %d codes lie in %d words", width, words)
}

// biasedZeros gives zero points the bias of the codes, which are stored as value + 2^(bits − 1).
func biasedZeros(scheme Scheme) (zeros Factor, err error) {
	zeros, bias := scheme.Zeros, float32(int(1)<<(scheme.Packing.Bits-1))
	grid := scheme.Scales.shape()
	switch {
	case zeros.Stored == nil:
		zeros.Constant = bias
	case zeros.Stored.DType() != tensor.I32 || len(grid) < 2:
		zeros.Values, err = Dequantise(Scheme{DType: tensor.F32, Packed: zeros, Biases: Factor{Constant: bias}})
	case len(zeros.shape()) != len(grid) || last(zeros.shape()) != last(grid):
		err = fmt.Errorf("zero points of %s do not fit scales of %s", zeros.shape(), grid)
	default:
		packing := scheme.Packing
		packing.Shape, packing.Layout = transposedShape(grid), DownColumns
		if zeros, err = zeros.unpacked(packing); err == nil {
			zeros.Values = Transpose(zeros.Values)
		}
	}
	return zeros, err
}
