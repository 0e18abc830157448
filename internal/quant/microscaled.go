package quant

import (
	"context"
	"fmt"

	"tensormorph/internal/tensor"
)

// microscaled is a format of small floats along rows, with a scale of one byte for each short group.
type microscaled struct {
	dtype       tensor.DType
	code, scale tensor.DType
	group       int64
	words       string
}

var (
	mxfp4 = microscaled{"MXFP4", tensor.F4, tensor.F8E8M0, 32, "E2M1 codes, with a power of two"}
	mxfp6 = microscaled{"MXFP6", tensor.F6E2M3, tensor.F8E8M0, 32, "E2M3 codes, with a power of two"}
	mxfp8 = microscaled{"MXFP8", tensor.F8E4M3, tensor.F8E8M0, 32, "E4M3 codes, with a power of two"}
	nvfp4 = microscaled{"NVFP4", tensor.F4, tensor.F8E4M3, 16, "E2M1 codes, with an E4M3 scale"}
)

// widthIn counts the codes in a row of words.
func (f microscaled) widthIn(packed Factor) int64 {
	return last(packed.shape()) * int64(packed.Stored.DType().Bits()) / int64(f.code.Bits())
}

// fits reports whether the scales are one byte for each group of the packed rows.
func (f microscaled) fits(packed, scales Factor) bool {
	if scales.Stored == nil || len(scales.shape()) == 0 {
		return false
	}
	dtype := scales.Stored.DType()
	return (dtype == tensor.U8 || dtype == f.scale) && last(scales.shape())*f.group == f.widthIn(packed)
}

func (f microscaled) describeRows(m *module, packed, scales Factor) (Scheme, error) {
	return f.describe(m, withLast(packed.shape(), f.widthIn(packed)), packed, scales)
}

func (f microscaled) describe(m *module, shape tensor.Shape, packed, scales Factor) (Scheme, error) {
	m.dtype, m.shape = f.dtype, shape
	m.detail = fmt.Sprintf("%s for each group of %d", f.words, f.group)
	if err := scales.expect("scales", withLast(shape, tensor.CeilDiv(last(shape), f.group))...); err != nil {
		return Scheme{}, err
	}
	scales, err := scales.asFloats(f.scale)
	packing := Packing{Shape: shape, Bits: f.code.Bits(), Float: f.code}
	return Scheme{Packed: packed, Packing: packing, Scales: scales, Blocks: groupsOf(shape, f.group)}, err
}

// describeGPTOSS serves both of gpt-oss's spellings: gate_up_proj_blocks for transformers, whose unquantised experts
// are [in, out], and mlp1_weight.blocks in the original files.
func describeGPTOSS(separator string) describer {
	return func(_ context.Context, m *module) (Scheme, error) {
		if !m.holds(separator+"blocks", 3, tensor.U8) || last(m.peek(separator+"blocks").Shape()) != mxfp4.group/2 {
			return Scheme{}, errNotPacked
		}
		if !m.holds(separator+"scales", 0, tensor.U8, tensor.F8E8M0) && m.config.method != "mxfp4" {
			return Scheme{}, errNotPacked
		}
		packed, scales := m.take("packed", separator+"blocks"), m.take("scales", separator+"scales")
		m.name, m.title = m.stem, "MXFP4"
		blocks := packed.shape()[:len(packed.shape())-1]
		scheme, err := mxfp4.describe(m, withLast(blocks, last(blocks)*mxfp4.group), packed, scales)
		if scheme.Transposed = separator == "_"; scheme.Transposed {
			m.shape = transposedShape(m.shape)
		}
		return scheme, err
	}
}
