package quant

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/tensor"
)

// describeSparse serves the bitmask formats of compressed-tensors, which store only the values that are kept.
// Those may be FP8 or int8 codes with scales.
func describeSparse(ctx context.Context, m *module) (Scheme, error) {
	if !m.holds(".bitmask", 2, tensor.U8) || m.peek(".compressed") == nil {
		return Scheme{}, errNotPacked
	}
	s := sparse{
		kept: m.take("packed", ".compressed"), mask: m.take("mask", ".bitmask"), offsets: m.take("offsets", ".row_offsets"),
	}
	stated := m.take("shape", ".shape")
	scheme := Scheme{Packed: s.kept, Others: slices.Clone(m.planes[1:])}
	m.name, m.title = m.stem+".weight", compressedTensors+" sparse"
	shape, err := s.findShape(ctx, m, stated)
	if err != nil {
		return Scheme{}, err
	}
	kept := s.kept.Stored.DType()
	m.shape, m.dtype = shape, "SPARSE_"+kept
	if s.mask, err = s.mask.unpacked(Packing{Shape: shape, Bits: 1}); err != nil {
		return Scheme{}, err
	}
	scheme.Packed.Values = tensor.NewComputed(tensor.Recipe{
		Shape: shape, DType: m.dtype, Inputs: m.planes[:2], Fill: s.fill, Explain: s.explain,
	})
	m.detail = fmt.Sprintf("the %s values that a mask keeps", strings.TrimPrefix(string(kept), "F8_"))
	if kept.Bits() == 8 {
		scheme.Scales, scheme.Zeros = m.take("scales", ".weight_scale"), m.take("zeros", ".weight_zero_point")
		err = m.describeBlocks(&scheme, m.detail)
	}
	return scheme, err
}

// sparse scatters values over the set bits of a mask. Without offsets, each row keeps half of its values.
type sparse struct {
	kept, mask, offsets Factor
}

func (s sparse) findShape(ctx context.Context, m *module, stated Factor) (tensor.Shape, error) {
	var shape tensor.Shape
	switch kept := s.kept.shape(); {
	case s.offsets.Stored == nil && len(kept) == 2:
		shape = tensor.Shape{kept[0], 2 * kept[1]}
	case s.offsets.Stored == nil || stated.Stored == nil:
		return nil, errors.New("its row offsets or its shape are missing")
	default:
		var err error
		if shape, err = m.loadIntegers(ctx, stated, 2); err != nil {
			return nil, err
		}
	}
	if len(shape) != 2 || shape[1] < 1 || !shape.Countable() {
		return nil, fmt.Errorf("its shape, %s, is not a matrix's", shape)
	}
	if s.offsets.Stored != nil {
		if err := s.offsets.expect("row offsets", shape[0]); err != nil {
			return nil, err
		}
	}
	return shape, s.mask.expect("mask's bytes", shape[0], tensor.CeilDiv(shape[1], 8))
}

// locate reads a row's mask up to the end of a run of columns, and finds the values that the run keeps.
func (s sparse) locate(ctx context.Context, row, col int64, mask []float32) (tensor.Region, error) {
	width := last(s.mask.Values.Shape())
	start := [1]float64{float64(row * width / 2)}
	if s.offsets.Stored != nil {
		if err := s.offsets.Stored.Read64(ctx, tensor.Run(row, 1), start[:]); err != nil {
			return tensor.Region{}, err
		}
	}
	if err := s.mask.Values.Read32(ctx, tensor.Run(row*width, int64(len(mask))), mask); err != nil {
		return tensor.Region{}, err
	}
	before, within := countSet(mask[:col]), countSet(mask[col:])
	if !(start[0] >= 0 && start[0]+float64(before+within) <= float64(s.kept.shape().Count())) {
		return tensor.Region{}, fault.New(s.mask.Name, "row %d keeps values that are not stored", row).
			WithCure("download or compress the model again")
	}
	return tensor.Run(int64(start[0])+before, within), nil
}

func countSet(mask []float32) (count int64) {
	for _, bit := range mask {
		count += int64(bit)
	}
	return count
}

func (s sparse) fill(ctx context.Context, box tensor.Box, dst []float32) error {
	mask, release := tensor.Scratch[float32](box.Col + box.Cols)
	defer release()
	for row := range box.Rows {
		run, err := s.locate(ctx, box.Row+row, box.Col, mask)
		if err != nil {
			return err
		}
		values := dst[row*box.Cols:][:box.Cols]
		if err := s.kept.Stored.Read32(ctx, run, values[:run.Cols]); err != nil {
			return err
		}
		// From the right, each value moves before its place is needed.
		for col, left := box.Cols-1, run.Cols; col >= 0; col-- {
			if mask[box.Col+col] == 0 {
				values[col] = 0
			} else {
				left--
				values[col] = values[left]
			}
		}
	}
	return nil
}

func (s sparse) explain(ctx context.Context, position int64) (tensor.Scalar, error) {
	width := last(s.mask.Values.Shape())
	mask, release := tensor.Scratch[float32](position%width + 1)
	defer release()
	run, err := s.locate(ctx, position/width, position%width, mask)
	if err != nil {
		return tensor.Scalar{}, err
	}
	if run.Cols == 0 {
		return s.mask.Values.Scalar(ctx, position)
	}
	scalar, err := s.kept.Stored.Scalar(ctx, run.Start)
	scalar.Terms = []tensor.Term{codeTerm(s.kept.Stored, scalar)}
	return scalar, err
}
