package products

import (
	"context"
	"math"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

// termsPerStep is small, since a factor may be a product itself.
const termsPerStep = 512

// Line is a row of a node's layout, or a column.
type Line struct {
	*model.Node
	MatrixNumber, LineNumber int64
	IsColumn                 bool
}

// TakeApart reads the two lines that make one value of a product, and says what their terms add up to.
func TakeApart(ctx context.Context, scheduler *schedule.Scheduler, left, right Line) (api.Sum, error) {
	length := left.length()
	if length != right.length() {
		return api.Sum{}, fault.New(left.Path, "a row of %d values does not fit a column of %d", length, right.length()).
			WithCure("transpose one side")
	}
	sum := NewSum(length)
	var row, column [termsPerStep]float64
	for start := int64(0); start < length; start += termsPerStep {
		count := min(termsPerStep, length-start)
		err := scheduler.Step(ctx, 0, func() error {
			if err := left.Tensor.Read64(ctx, left.region(start, count), row[:count]); err != nil {
				return err
			}
			return right.Tensor.Read64(ctx, right.region(start, count), column[:count])
		})
		if err != nil {
			return api.Sum{}, err
		}
		sum.Add(row[:count], column[:count])
	}
	return wireSum(sum, left, right), nil
}

func (l Line) length() int64 {
	if l.IsColumn {
		return l.Layout.Rows
	}
	return l.Layout.Cols
}

func (l Line) region(start, count int64) tensor.Region {
	if l.IsColumn {
		return l.Layout.Box(l.MatrixNumber, start, l.LineNumber, count, 1)
	}
	return l.Layout.Box(l.MatrixNumber, l.LineNumber, start, 1, count)
}

func (l Line) factor(index int64, value float64) api.Factor {
	coordinates := l.Tensor.Shape().Coordinates(l.region(index, 1).Start)
	return api.Factor{Text: computedText(value), Reference: l.Address + tensor.Subscript(coordinates)}
}

func computedText(value float64) string {
	return tensor.Scalar{Value: float64(float32(value))}.Text(tensor.F32)
}

func wireSum(sum *Sum, left, right Line) api.Sum {
	shown := api.Sum{
		Text: computedText(sum.Total), NonFinite: sum.NonFinite, Stride: sum.Stride, Running: sum.Running,
		Positive: withinFloats(sum.Positive), Negative: withinFloats(sum.Negative), Rest: withinFloats(sum.Rest),
	}
	for i, value := range sum.Running {
		shown.Running[i] = withinFloats(value)
	}
	for _, term := range sum.Largest {
		summand := api.Summand{
			Index: term.Index, Text: computedText(term.Value()),
			Left: left.factor(term.Index, term.Left), Right: right.factor(term.Index, term.Right),
		}
		if term.IsFinite() {
			summand.Value = new(term.Value())
		}
		shown.Largest = append(shown.Largest, summand)
	}
	return shown
}

// withinFloats keeps a sum of F64 values that has overflowed fit for JSON. The Text of the total then says so.
func withinFloats(sum float64) float64 {
	if math.IsNaN(sum) {
		return 0
	}
	return max(-math.MaxFloat64, min(sum, math.MaxFloat64))
}
