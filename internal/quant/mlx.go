package quant

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"tensormorph/internal/tensor"
)

// largestNVFP4 is the largest code times the largest scale. MLX stores the weight that stands there.
const largestNVFP4 = 6 * 448

func describeMLX(_ context.Context, m *module) (Scheme, error) {
	if !m.holds("weight", 2, tensor.U32) {
		return Scheme{}, errNotPacked
	}
	packed, scales := m.take("packed", "weight"), m.take("scales", "scales")
	m.name, m.title = packed.Name, "MLX"
	if scales.Stored == nil || len(scales.shape()) != len(packed.shape()) || scales.shape().Count() == 0 {
		return Scheme{}, fmt.Errorf("scales of %s do not fit words of %s", scales.shape(), packed.shape())
	}
	for _, mode := range []microscaled{mxfp4, nvfp4, mxfp8} {
		if mode.fits(packed, scales) {
			return m.describeMLXFloats(mode, packed, scales)
		}
	}
	biases := m.take("biases", "biases")
	bits, group, err := m.mlxWidths(last(packed.shape())*32, last(scales.shape()))
	if err != nil {
		return Scheme{}, err
	}
	m.title, m.dtype = "MLX affine", dtypeOf("MLX", int(bits))
	m.shape = withLast(packed.shape(), last(scales.shape())*group)
	m.detail = fmt.Sprintf("%d-bit codes, with a scale and a bias for each group of %d", bits, group)
	grid := withLast(m.shape, last(scales.shape()))
	return Scheme{
		Packed: packed, Packing: Packing{Shape: m.shape, Bits: int(bits)},
		Scales: scales, Biases: biases, Blocks: groupsOf(m.shape, group),
	}, cmp.Or(scales.expect("scales", grid...), biases.expect("biases", grid...))
}

// mlxWidths finds the bits and the group size. Shapes give only their product: 4 × 64 looks like 8 × 32.
func (m *module) mlxWidths(rowBits, groups int64) (bits, group int64, err error) {
	fit := func(bits, group int64) bool {
		return bits > 0 && bits <= 8 && bits*group <= rowBits/groups && bits*group*groups == rowBits
	}
	own := m.config.object(strings.TrimSuffix(m.stem, "."))
	for _, stated := range []section{own, m.config.section} {
		if bits, group := stated.count("bits"), stated.count("group_size"); fit(bits, group) {
			return bits, group, nil
		}
	}
	var readings []string
	for _, someGroup := range []int64{32, 64, 128} {
		for _, someBits := range []int64{2, 3, 4, 5, 6, 8} {
			if fit(someBits, someGroup) {
				bits, group = someBits, someGroup
				readings = append(readings, fmt.Sprintf("%d bits in groups of %d", bits, group))
			}
		}
	}
	switch len(readings) {
	case 0:
		return 0, 0, errors.New("no width of code fits its words and its scales")
	case 1:
		return bits, group, nil
	}
	m.cure = wantConfig
	return 0, 0, fmt.Errorf("no config says whether it has %s", strings.Join(readings, " or "))
}

func (m *module) describeMLXFloats(mode microscaled, packed, scales Factor) (Scheme, error) {
	m.title = "MLX " + strings.ToLower(string(mode.dtype))
	largest := m.take("global_scale", "global_scale")
	scheme, err := mode.describeRows(m, packed, scales)
	if err != nil || largest.Stored == nil {
		return scheme, err
	}
	m.detail += ", and a global scale"
	largest.Values, err = Dequantise(Scheme{
		DType: tensor.F32, Packed: largest, Scales: Factor{Constant: largestNVFP4}, DivideByScale: true,
	})
	scheme.GlobalScale = largest
	return scheme, err
}
