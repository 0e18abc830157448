package quant

import (
	"context"
	"errors"
	"strings"

	"tensormorph/internal/tensor"
)

var floats8 = []tensor.DType{tensor.F8E4M3, tensor.F8E5M2, tensor.F8E4M3FNUZ, tensor.F8E5M2FNUZ}

// describeScaled serves the schemes whose codes keep the weight's own name: FP8, int8, BitNet and ModelOpt's FP4.
func describeScaled(weight, scale string) describer {
	return func(_ context.Context, m *module) (Scheme, error) {
		isFloat := m.holds(weight, 2, floats8...) || m.holds(weight, 2, tensor.F4)
		// Integers with a scale beside them are too common to fold under any name.
		isInteger := m.holds(weight, 2, tensor.I8, tensor.U8) && (strings.HasSuffix(m.stem, "weight") ||
			m.holds(scale, 2, tensor.F8E8M0, tensor.F8E4M3) || m.config.method != "" && weight == "")
		if !isFloat && !isInteger || m.peek(scale) == nil {
			return Scheme{}, errNotPacked
		}
		packed, scales := m.take("packed", weight), m.take("scales", scale)
		m.name = packed.Name
		switch dtype := packed.Stored.DType(); {
		case dtype == tensor.U8 || dtype == tensor.F4:
			return m.describeBytes(packed, scales)
		case dtype != tensor.I8:
			return m.describeFP8(packed, scales)
		case mxfp4.fits(packed, scales) || m.config.method == "fp8":
			m.title = "MXFP4"
			return mxfp4.describeRows(m, packed, scales)
		}
		m.title, m.dtype = "Integer", "INT8"
		scheme, err := m.describeUnpacked(packed, scales, "8-bit codes")
		scheme.usedCodes = m.config.narrowCodes()
		return scheme, err
	}
}

func (m *module) describeFP8(packed, scales Factor) (Scheme, error) {
	m.title, m.dtype = "FP8", "FP8"
	inGroups := scales.shape().Count()*mxfp8.group == packed.shape().Count()
	if inGroups && packed.Stored.DType() == mxfp8.code && mxfp8.fits(packed, scales) {
		m.title = "MXFP8"
		return mxfp8.describeRows(m, packed, scales)
	}
	return m.describeUnpacked(packed, scales, strings.TrimPrefix(string(packed.Stored.DType()), "F8_")+" codes")
}

// describeUnpacked serves codes of a byte each.
func (m *module) describeUnpacked(packed, scales Factor, codes string) (Scheme, error) {
	m.shape = packed.shape()
	scales, err := scales.asFloats(tensor.F8E8M0)
	if err != nil {
		return Scheme{}, err
	}
	scheme := Scheme{Packed: packed, Scales: scales, Zeros: m.take("zeros", "_zero_point"), Groups: m.take("groups", "_g_idx")}
	err = m.describeBlocks(&scheme, codes)
	return scheme, err
}

// describeBytes serves codes of less than a byte, where only the scales and the config tell the scheme.
func (m *module) describeBytes(packed, scales Factor) (Scheme, error) {
	if global := m.take("global_scale", "_scale_2"); global.Stored != nil {
		m.title = "NVFP4 of ModelOpt"
		scheme, err := nvfp4.describeRows(m, packed, scales)
		m.detail += ", times a global scale"
		scheme.GlobalScale = global
		return scheme, err
	}
	if mxfp4.fits(packed, scales) {
		m.title = "MXFP4"
		return mxfp4.describeRows(m, packed, scales)
	}
	if m.config.method == "bitnet" && packed.Stored.DType() == tensor.U8 && len(packed.shape()) == 2 {
		return m.describeBitNet(packed, scales)
	}
	if m.title, m.cure = "packed", wantConfig; m.config.method != "" {
		return m.notDecoded(m.config.method)
	}
	return Scheme{}, errors.New("no config says what its bytes hold")
}

func (m *module) describeBitNet(packed, scale Factor) (Scheme, error) {
	m.title, m.dtype, m.shape = "BitNet", "BITNET", tensor.Shape{packed.shape()[0] * 4, packed.shape()[1]}
	scheme := Scheme{
		Packed: packed, Packing: Packing{Shape: m.shape, Bits: 2, Layout: acrossRows},
		Zeros: Factor{Constant: 1}, Scales: scale, DivideByScale: m.config.text("linear_class") != "autobitlinear",
		usedCodes: &[2]float32{0, 2},
	}
	if m.detail = "−1, 0 or 1 in 2 bits, times one scale"; scheme.DivideByScale {
		m.detail = "−1, 0 or 1 in 2 bits, divided by one scale"
	}
	return scheme, nil
}
