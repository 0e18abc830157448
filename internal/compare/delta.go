package compare

import (
	"cmp"
	"context"

	"tensormorph/internal/tensor"
)

// The roles of the planes that hold the two sides' values.
const (
	PlaneA = "a"
	PlaneB = "b"
)

// newDelta is B − A, rounded once to F32. The tensors have one shape.
func newDelta(a, b tensor.Tensor) tensor.Tensor {
	d := difference{a: a, b: b, width: 1}
	if shape := a.Shape(); len(shape) > 0 {
		d.width = max(1, shape[len(shape)-1])
	}
	return tensor.NewComputed(tensor.Recipe{
		Shape: a.Shape(), DType: tensor.F32, Key: "b − a", Width: d.width,
		Inputs: []tensor.Plane{{Role: PlaneA, Tensor: a}, {Role: PlaneB, Tensor: b}},
		Fill:   d.fill, Explain: d.explain,
		Grouping: cmp.Or(tensor.GroupingOf(b), tensor.GroupingOf(a)),
	})
}

type difference struct {
	a, b  tensor.Tensor
	width int64
}

func (d difference) fill(ctx context.Context, box tensor.Box, dst []float32) error {
	if d.a.DType().FitsFloat32() && d.b.DType().FitsFloat32() {
		return subtract(ctx, box.Within(d.width), dst, d.a.Read32, d.b.Read32)
	}
	wide, release := tensor.Scratch[float64](box.Count())
	defer release()
	err := subtract(ctx, box.Within(d.width), wide, d.a.Read64, d.b.Read64)
	for i, value := range wide {
		dst[i] = float32(value)
	}
	return err
}

func subtract[T tensor.Float](ctx context.Context, region tensor.Region, dst []T, readA, readB tensor.Reader[T]) error {
	before, release := tensor.Scratch[T](region.Count())
	defer release()
	if err := readA(ctx, region, before); err != nil {
		return err
	}
	if err := readB(ctx, region, dst); err != nil {
		return err
	}
	dst = dst[:len(before)]
	for i, value := range before {
		dst[i] -= value
	}
	return nil
}

func (d difference) explain(ctx context.Context, position int64) (tensor.Scalar, error) {
	a, err := termOf(ctx, "A", d.a, position)
	if err != nil {
		return tensor.Scalar{}, err
	}
	b, err := termOf(ctx, "B", d.b, position)
	return tensor.Scalar{Formula: "B − A", Terms: []tensor.Term{a, b}}, err
}

func termOf(ctx context.Context, label string, side tensor.Tensor, position int64) (tensor.Term, error) {
	scalar, err := side.Scalar(ctx, position)
	term := tensor.Term{Label: label, Value: scalar.Value}
	if err != nil || scalar.Computed {
		return term, err
	}
	for i, field := range scalar.BitFields(side.DType()) {
		if i > 0 {
			term.Bits += " "
		}
		term.Bits += field.Bits
	}
	return term, nil
}
