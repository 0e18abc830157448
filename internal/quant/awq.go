package quant

import (
	"cmp"
	"errors"

	"tensormorph/internal/tensor"
)

var awqLayouts = []string{"gemm", "gemv", "gemv_fast", "marlin"}

func (m *module) describeAWQ(q qweight, layout string) (Scheme, error) {
	m.title, m.dtype = "AWQ", "AWQ4"
	if len(q.packed.shape()) != 2 || cmp.Or(m.config.count("bits", "w_bit"), 4) != 4 || q.groups.Stored != nil {
		return Scheme{}, errors.New("it is not a plain matrix of 4-bit codes")
	}
	rows, words := q.packed.shape()[0], q.packed.shape()[1]
	switch layout {
	case "gemv":
		m.shape = tensor.Shape{rows, words * 8}
	case "gemv_fast", "llm-awq":
		m.shape = tensor.Shape{rows * 4, words}
	case "marlin":
		m.shape = tensor.Shape{words / 2, rows * 16}
	case "gemm", "":
		if q.packed.Stored.DType() == tensor.I32 {
			m.shape = tensor.Shape{words * 8, rows}
			return m.describeGEMM(q)
		}
		layout = string(q.packed.Stored.DType()) + " AWQ"
	}
	return m.notDecoded(layout)
}

// describeGEMM says everything of the weight as it is stored, which is [in, out].
func (m *module) describeGEMM(q qweight) (Scheme, error) {
	if len(q.scales.shape()) != 2 {
		return Scheme{}, errors.New("its scales are missing, or are not a matrix")
	}
	groups, outputs := q.scales.shape()[0], m.shape[0]
	blocks, err := m.findBlocks(tensor.Shape{outputs, groups})
	err = cmp.Or(q.scales.expect("scales", groups, outputs), q.zeros.expect("zero points", groups, outputs/8), err)
	if err != nil {
		return Scheme{}, err
	}
	m.detail = "4-bit codes, with a scale and a zero point for " + blocksInWords(blocks)
	zeros, err := q.zeros.unpacked(Packing{Shape: q.scales.shape(), Bits: 4, dialect: evensThenOdds})
	return Scheme{
		Packed: q.packed, Packing: Packing{Shape: transposedShape(m.shape), Bits: 4, dialect: evensThenOdds},
		Scales: q.scales, Zeros: zeros, Blocks: transposedShape(blocks), Transposed: true,
	}, err
}
