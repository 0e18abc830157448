package export

import (
	"context"

	"tensormorph/internal/tensor"
)

// planCSV writes a line for each row of the tensor's layout, and for each value of a vector.
func planCSV(item Item) *File {
	t := item.Tensor
	width := int64(1)
	if len(t.Shape()) > 1 {
		width = tensor.LayoutOf(t.Shape()).Cols
	}
	dtype := keptType(t)
	encode := func(ctx context.Context, run tensor.Region) ([]byte, error) {
		values, release := tensor.Scratch[float64](run.Cols)
		defer release()
		if err := t.Read64(ctx, run, values); err != nil {
			return nil, err
		}
		var piece []byte
		for i, value := range values {
			position := run.Start + int64(i)
			text, err := textOf(ctx, t, position, value)
			if err != nil {
				return nil, err
			}
			separator := byte(',')
			if (position+1)%width == 0 {
				separator = '\n'
			}
			piece = append(append(piece, text...), separator)
		}
		return piece, nil
	}
	return &File{Parts: []Part{{Item: item, DType: dtype, encode: encode, isText: true}}}
}

func textOf(ctx context.Context, t tensor.Tensor, position int64, value float64) (string, error) {
	dtype := t.DType()
	if dtype.TextNeedsBits() {
		scalar, err := t.Scalar(ctx, position)
		return scalar.Text(dtype), err
	}
	// Readers of numbers know no "true".
	if dtype == tensor.Bool {
		dtype = tensor.U8
	}
	return tensor.Scalar{Value: value}.Text(dtype), nil
}
