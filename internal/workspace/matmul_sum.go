package workspace

import (
	"context"
	"math"

	"tensormorph/internal/analysis/products"
	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

// termsPerStep is small, since a factor may be a product itself.
const termsPerStep = 512

// matrixLine is a row of a node's layout, or a column.
type matrixLine struct {
	*model.Node
	matrix, number int64
	isColumn       bool
}

// Sum takes one value of a product apart.
func (m *Model) Sum(ctx context.Context, request api.SumRequest) (api.Sum, error) {
	left, err := m.matrixLine(ctx, request.Left, request.Row, request.Left.Turned)
	if err != nil {
		return api.Sum{}, err
	}
	right, err := m.matrixLine(ctx, request.Right, request.Col, !request.Right.Turned)
	if err != nil {
		return api.Sum{}, err
	}
	length := left.length()
	if length != right.length() {
		return api.Sum{}, fault.New(left.Path, "a row of %d values does not fit a column of %d", length, right.length()).
			WithCure("transpose one side")
	}
	ctx = schedule.WithPriority(ctx, schedule.Visible)
	sum := products.NewSum(length)
	var row, column [termsPerStep]float64
	for start := int64(0); start < length; start += termsPerStep {
		count := min(termsPerStep, length-start)
		err := m.workspace.scheduler.Step(ctx, 0, func() error {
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
	shown := wireSum(sum, left, right)
	if request.Captured != nil {
		shown.Captured, err = m.textOn(ctx, *request.Captured, request.Row, request.Col)
	}
	return shown, err
}

// textOn is one value of a plane, as it is stored.
func (m *Model) textOn(ctx context.Context, plane api.Plane, row, col int64) (string, error) {
	node, err := m.Node(plane.Reference)
	if err != nil {
		return "", err
	}
	if plane.Turned {
		row, col = col, row
	}
	scalar, err := m.Scalar(ctx, node, api.Cell{Matrix: plane.Matrix, Row: row, Col: col})
	return scalar.Text, err
}

func (m *Model) matrixLine(ctx context.Context, plane api.Plane, number int64, isColumn bool) (matrixLine, error) {
	node, err := m.Node(plane.Reference)
	if err != nil {
		return matrixLine{}, err
	}
	if err := m.ready(ctx, node); err != nil {
		return matrixLine{}, err
	}
	first := api.Cell{Matrix: plane.Matrix, Row: number}
	if isColumn {
		first = api.Cell{Matrix: plane.Matrix, Col: number}
	}
	_, err = regionOf(node, first, 1, 1)
	return matrixLine{node, plane.Matrix, number, isColumn}, err
}

func (l matrixLine) length() int64 {
	if l.isColumn {
		return l.Layout.Rows
	}
	return l.Layout.Cols
}

func (l matrixLine) region(start, count int64) tensor.Region {
	if l.isColumn {
		return l.Layout.Box(l.matrix, start, l.number, count, 1)
	}
	return l.Layout.Box(l.matrix, l.number, start, 1, count)
}

func (l matrixLine) factor(index int64, value float64) api.Factor {
	coordinates := l.Tensor.Shape().Coordinates(l.region(index, 1).Start)
	return api.Factor{Text: computedText(value), Reference: l.Address + subscript(coordinates)}
}

func computedText(value float64) string {
	return tensor.Scalar{Value: float64(float32(value))}.Text(tensor.F32)
}

func wireSum(sum *products.Sum, left, right matrixLine) api.Sum {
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
