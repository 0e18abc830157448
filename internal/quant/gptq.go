package quant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"tensormorph/internal/tensor"
)

// qweight is the planes of GPTQ and AWQ, which share their names.
type qweight struct {
	packed, scales, zeros, groups Factor
}

func describeQWeight(_ context.Context, m *module) (Scheme, error) {
	alone := m.peek("scales") == nil && m.peek("qzeros") == nil
	if alone || !m.holds("qweight", 2, tensor.I32, tensor.I16, tensor.I8, tensor.I64) {
		return Scheme{}, errNotPacked
	}
	q := qweight{
		packed: m.take("packed", "qweight"), scales: m.take("scales", "scales"),
		zeros: m.take("zeros", "qzeros"), groups: m.take("groups", "g_idx"),
	}
	m.name, m.title = m.stem+"weight", "GPTQ or AWQ"
	layout := m.config.text("checkpoint_format", "format")
	if m.config.method == "awq" || layout == "" && slices.Contains(awqLayouts, m.config.text("version")) {
		return m.describeAWQ(q, cmp.Or(layout, m.config.text("version")))
	}
	switch {
	case !slices.Contains([]string{"", "gptq", "gptq_v2", "gptq_p"}, layout):
		return m.notDecoded(layout)
	case len(q.packed.shape()) != 2 || len(q.scales.shape()) != 2 || q.scales.shape().Count() == 0:
		return Scheme{}, errors.New("its codes and its scales are not both matrices")
	case q.packed.shape()[1] == q.scales.shape()[1]:
		return m.describeGPTQ(q, layout)
	case q.packed.shape()[1]*8 == q.scales.shape()[1]:
		return m.describeAWQ(q, "")
	}
	m.cure = wantConfig
	return Scheme{}, fmt.Errorf("no decoded layout has words of %s with scales of %s", q.packed.shape(), q.scales.shape())
}

func (m *module) describeGPTQ(q qweight, layout string) (Scheme, error) {
	m.title = "GPTQ"
	bits, inputs, err := m.gptqWidths(q)
	if err != nil {
		return Scheme{}, err
	}
	groups, outputs := q.scales.shape()[0], q.scales.shape()[1]
	m.dtype, m.shape = dtypeOf("GPTQ", int(bits)), tensor.Shape{outputs, inputs}
	if bits >= 5 && bits <= 7 || bits == 3 && layout == "gptq_p" {
		return m.notDecoded("planar")
	}
	scheme := Scheme{
		Packed: q.packed, Packing: Packing{Shape: m.shape, Bits: int(bits), Layout: DownColumns},
		Scales: q.scales, Groups: q.groups,
		// A quantised embedding keeps its tokens down the columns, where a linear layer has its inputs.
		Transposed: endsInAny(m.name, "embed_tokens.weight"),
	}
	scheme.Scales.Values = Transpose(q.scales.Stored)
	actOrder := m.config.section["desc_act"] == true && m.config.section["static_groups"] != true
	if actOrder && groups > 1 && q.groups.Stored == nil {
		return Scheme{}, errors.New("it was quantised in act-order, and its g_idx is missing")
	}
	inOrder := m.config.section["desc_act"] == false || m.config.section["static_groups"] == true
	if size := m.config.count("group_size"); inOrder && size > 0 && tensor.CeilDiv(inputs, size) == groups {
		scheme.orderedGroupSize = size
	}
	if scheme.Zeros, err = m.gptqZeros(q, int(bits), layout); err != nil {
		return Scheme{}, err
	}
	err = m.describeBlocks(&scheme, fmt.Sprintf("%d-bit codes", bits))
	return scheme, err
}

// gptqWidths goes by the shapes, since a config's bits may not be those of every module.
func (m *module) gptqWidths(q qweight) (bits, inputs int64, err error) {
	if q.zeros.Stored == nil || len(q.zeros.shape()) != 2 || q.zeros.shape()[0] != q.scales.shape()[0] {
		return 0, 0, errors.New("its zero points are missing, or do not fit its scales")
	}
	wordBits, words := int64(q.packed.Stored.DType().Bits()), q.packed.shape()[0]
	inputsAt := func(bits int64) int64 {
		if q.groups.Stored != nil {
			return q.groups.shape().Count()
		}
		return words * wordBits / bits
	}
	fitting := slices.DeleteFunc([]int64{2, 3, 4, 5, 6, 7, 8}, func(bits int64) bool {
		return tensor.CeilDiv(q.scales.shape()[1]*bits, wordBits) != q.zeros.shape()[1] ||
			tensor.CeilDiv(inputsAt(bits)*bits, wordBits) != words
	})
	switch stated := m.config.count("bits"); {
	case slices.Contains(fitting, stated):
		return stated, inputsAt(stated), nil
	case len(fitting) == 1:
		return fitting[0], inputsAt(fitting[0]), nil
	}
	return 0, 0, errors.New("the width of its codes follows neither from its shapes nor from a config")
}

func (m *module) gptqZeros(q qweight, bits int, layout string) (Factor, error) {
	packing := Packing{Shape: q.scales.shape(), Bits: bits}
	if m.title = "GPTQ v2"; layout == "" || layout == "gptq" {
		m.title, packing.dialect = "GPTQ v1", lessOne
	}
	if layout == "" && (m.config.count("bits") == 0 || cmp.Or(m.config.method, "gptq") != "gptq") {
		m.assumption = "no config gives its GPTQ format, so it is read as v1, which stores each zero point less one"
	}
	zeros, err := q.zeros.unpacked(packing)
	if err == nil {
		zeros.Values = Transpose(zeros.Values)
	}
	return zeros, err
}

// describeMarlin lists what GPTQ's tools save for the Marlin kernel: tiles of 16 inputs, at 4 bits.
func describeMarlin(_ context.Context, m *module) (Scheme, error) {
	if !m.holds(".B", 2, tensor.I32) || !m.holds(".s", 2, tensor.F16, tensor.BF16) {
		return Scheme{}, errNotPacked
	}
	packed, scales := m.take("packed", ".B"), m.take("scales", ".s")
	if last(packed.shape()) != 2*last(scales.shape()) {
		return Scheme{}, errNotPacked
	}
	m.take("state", ".workspace")
	m.name, m.title, m.dtype = m.stem+".weight", "GPTQ", "GPTQ4"
	m.shape = tensor.Shape{last(scales.shape()), packed.shape()[0] * 16}
	return m.notDecoded("marlin")
}
