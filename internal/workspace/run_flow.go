package workspace

import (
	"context"
	"math"

	"tensormorph/internal/analysis/products"
	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/space/flow"
	"tensormorph/internal/trace"
)

// Flow describes the step's pass, with the stage that holds a node opened. It reads no values but a router's choices.
func (m *Model) Flow(ctx context.Context, node *model.Node, request api.FlowRequest) (api.Flow, error) {
	if err := m.needRun(); err != nil {
		return api.Flow{}, err
	}
	sequence, _ := m.sequenceOf(request.Batch)
	step := flow.Step{Graph: m.Graph, Sequences: sequence.Count, Tokens: sequence.Tokens, Past: sequence.Past}
	for _, capture := range m.Run().InOrder() {
		step.Captures = append(step.Captures, flowCapture(m.Run(), capture))
	}
	step.IsOfOtherSequence = m.isOfOtherSequence
	step.ReadRow = func(node *model.Node, row int64) ([]float64, error) {
		layout := node.Layout
		values := make([]float64, layout.Cols)
		return values, node.Tensor.Read64(ctx, layout.Box(row/layout.Rows, row%layout.Rows, 0, 1, layout.Cols), values)
	}
	described, err := flow.Of(step, node, request)
	if err != nil {
		return described, err
	}
	return described, m.holdBackRemote(&described)
}

func flowCapture(run *trace.Run, node *model.Node) flow.Capture {
	summary := run.CaptureOf(node).Summary()
	capture := flow.Capture{Capture: node.Capture, Node: node, NonFinite: summary.NaN + summary.Inf}
	if summary.Finite > 0 {
		capture.AbsMax = new(summary.AbsMax())
		// Squares past float64's range leave the largest value as the only bound.
		capture.RMS = new(min(math.Sqrt(summary.SumSquares/float64(summary.Finite)), summary.AbsMax()))
	}
	return capture
}

// holdBackRemote blanks the planes that would need weights to be downloaded.
func (m *Model) holdBackRemote(described *api.Flow) error {
	isAny := false
	for i := range described.Products {
		product := &described.Products[i]
		if !product.Right.Ready {
			continue
		}
		node, err := m.Node(product.Right.Reference)
		if err != nil {
			return err
		}
		if requireValues(node) != nil {
			isAny, product.Right.Ready = true, false
			product.Result.Ready = product.Result.Ready && product.Captured
		}
	}
	if isAny {
		described.Notes = append(described.Notes, "Weights that are not downloaded are blank. Select one to fetch it.")
	}
	return nil
}

// sequenceOf is the nearest sequence that the step has, with its tokens. It is nil if the model is no run.
func (m *Model) sequenceOf(number int64) (*products.Sequence, []string) {
	if m.Run() == nil {
		return nil, nil
	}
	tokens := m.runTokens()
	if tokens == nil || len(tokens.Texts) == 0 {
		return &products.Sequence{Number: max(0, number)}, []string{}
	}
	count := int64(len(tokens.Texts))
	number = max(0, min(number, count-1))
	texts := tokens.Texts[number]
	return &products.Sequence{Number: number, Count: count, Tokens: int64(len(texts)) - tokens.Past, Past: tokens.Past}, texts
}
