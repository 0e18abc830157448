package quant

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"tensormorph/internal/tensor"
)

// largestQuantState is many times the 200 bytes or so that bitsandbytes writes.
const largestQuantState = 16 << 10

// quantState is the JSON that bitsandbytes stores as a tensor of bytes.
type quantState struct {
	Shape       tensor.Shape `json:"shape"`
	Block       int64        `json:"blocksize"`
	NestedBlock int64        `json:"nested_blocksize"`
	Offset      float32      `json:"nested_offset"`
}

func describeBitsAndBytes(kind string, dtype tensor.DType) describer {
	return func(ctx context.Context, m *module) (Scheme, error) {
		packed := m.take("packed", "")
		stored := m.take("state", ".quant_state.bitsandbytes__"+kind)
		if stored.Stored == nil {
			return Scheme{}, errNotPacked
		}
		m.name, m.title, m.dtype = m.stem, "bitsandbytes "+kind, dtype
		if packed.Stored == nil {
			return Scheme{}, errors.New("its codes are missing")
		}
		state, err := m.loadQuantState(ctx, stored)
		if err != nil {
			return Scheme{}, err
		}
		if tensor.CeilDiv(state.Shape.Count(), 2) > packed.shape().Count()*int64(packed.Stored.DType().Bits())/8 {
			return Scheme{}, fmt.Errorf("its bytes are too few for the shape %s of its state", state.Shape)
		}
		m.shape = state.Shape
		m.detail = fmt.Sprintf("4-bit codes into a table of levels, with a scale for each run of %d", state.Block)
		scheme := Scheme{
			Packed: packed, Packing: Packing{Shape: m.shape, Bits: 4, Layout: Flat, HighNibbleFirst: true},
			Levels: m.take("levels", ".quant_map"), Blocks: groupsOf(m.shape, state.Block),
			Others: []tensor.Plane{stored.plane("state")},
		}
		if last(m.shape)%state.Block != 0 {
			scheme.Shape, scheme.Packing.Shape, scheme.Blocks = m.shape, tensor.Shape{m.shape.Count()}, []int64{state.Block}
		}
		if scheme.Scales, err = m.absoluteMaxima(state); err != nil {
			return Scheme{}, err
		}
		return scheme, scheme.Levels.expect("levels", 16)
	}
}

func (m *module) loadQuantState(ctx context.Context, stored Factor) (state quantState, err error) {
	integers, err := m.loadIntegers(ctx, stored, largestQuantState)
	if err != nil {
		return state, err
	}
	text := make([]byte, len(integers))
	for i, integer := range integers {
		text[i] = byte(integer)
	}
	if json.Unmarshal(text, &state) != nil || len(state.Shape) == 0 || !state.Shape.Countable() ||
		state.Block < 1 || state.Block > tensor.LargestCount {
		return state, fmt.Errorf("%s does not give a shape and a block size", stored.Name)
	}
	return state, nil
}

// absoluteMaxima returns the scales. Under double quantisation they are a quantised tensor with planes of its own.
func (m *module) absoluteMaxima(state quantState) (Factor, error) {
	maxima := m.take("scales", ".absmax")
	nested := Scheme{
		DType: "BNB_DQ", Packed: maxima, Levels: m.take("nested_levels", ".nested_quant_map"),
		Scales: m.take("nested_scales", ".nested_absmax"), Biases: Factor{Constant: state.Offset},
		Blocks: []int64{state.NestedBlock},
	}
	if err := maxima.expect("scales", tensor.CeilDiv(state.Shape.Count(), state.Block)); err != nil {
		return maxima, err
	}
	if maxima.Stored.DType() != tensor.U8 && nested.Levels.Stored == nil && nested.Scales.Stored == nil {
		return maxima, nil
	}
	if nested.Levels.Stored == nil || nested.Scales.Stored == nil || state.NestedBlock < 1 {
		return maxima, errors.New("its scales are quantised, and their own scales, levels or block size are missing")
	}
	m.detail += fmt.Sprintf("; the scales are quantised to 8 bits in runs of %d", state.NestedBlock)
	scales, err := Dequantise(nested)
	return Factor{Stored: scales}, err
}

func describeBitsAndBytesInt8(ctx context.Context, m *module) (Scheme, error) {
	if !m.holds("weight", 2, tensor.I8) {
		return Scheme{}, errNotPacked
	}
	packed, scales := m.take("packed", "weight"), m.take("scales", "SCB")
	m.name, m.title, m.dtype, m.shape = packed.Name, "bitsandbytes int8", "BNB_INT8", packed.shape()
	m.detail = "8-bit codes, with each row's largest magnitude at 127"
	scheme := Scheme{
		Packed: packed, Scales: scales, Blocks: groupsOf(m.shape, 0),
		GlobalScale: Factor{Constant: 127}, DivideByGlobal: true,
	}
	if order := m.take("state", "weight_format"); order.Stored != nil {
		scheme.Others = []tensor.Plane{order.plane("state")}
		tiling, err := m.loadIntegers(ctx, order, 1)
		if err != nil {
			return Scheme{}, err
		}
		if len(tiling) != 1 || tiling[0] != 0 {
			return m.notDecoded("GPU-tiled")
		}
	}
	return scheme, scales.expect("scales", m.shape[:len(m.shape)-1]...)
}
