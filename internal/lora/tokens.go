package lora

import (
	"context"
	"fmt"
	"slices"

	"tensormorph/internal/format"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

func (m *merger) applyTokens(trained trainedTokens) error {
	found, err := m.locate(trained.target, trained.Name)
	if err != nil {
		return err
	}
	for _, node := range m.sharers(found.Node) {
		shape, width := node.UsualShape(), trained.Tensor.Shape()[1]
		if node.Kind != model.KindTensor || len(shape) != 2 || shape[1] != width {
			return m.wrongShape(trained.Name, trained.Tensor.Shape(), node)
		}
		if slices.Min(trained.ids) < 0 || slices.Max(trained.ids) >= shape[0] {
			return m.misfit("it trains a token outside the %d rows of %q", shape[0], node.Name)
		}
		entry := m.entry(node)
		entry.Tensor = trained.onto(entry.Tensor, grid{matrices: 1, outs: shape[0], ins: width, inOut: node.StoredInOut()})
		annotate(entry, format.Note{Label: "Trained tokens", Text: fmt.Sprintf("%d, from the adapter", len(trained.ids))})
	}
	return nil
}

// onto is the embedding with the trained rows in place of its own.
func (t trainedTokens) onto(base tensor.Tensor, g grid) tensor.Tensor {
	rowOf := make(map[int64]int64, len(t.ids))
	for row, id := range t.ids {
		rowOf[id] = int64(row)
	}
	readBase := g.reader(base)
	paint := func(ctx context.Context, matrix int64, box tensor.Box, dst []float32) error {
		err := readBase(ctx, matrix, box, dst)
		for i := int64(0); i < box.Rows && err == nil; i++ {
			if row, trained := rowOf[box.Row+i]; trained {
				err = t.Tensor.Read32(ctx, tensor.Run(row*g.ins+box.Col, box.Cols), dst[i*box.Cols:])
			}
		}
		return err
	}
	explain := func(ctx context.Context, position int64) (tensor.Scalar, error) {
		scalar, err := baseScalar(ctx, base, position)
		_, cell := g.cell(position)
		row, trained := rowOf[cell.Row]
		if err != nil || !trained {
			return scalar, err
		}
		stored, err := t.Tensor.Scalar(ctx, row*g.ins+cell.Col)
		scalar.File, scalar.Offset, scalar.Formula = stored.File, stored.Offset, "trained value"
		scalar.Terms = append(scalar.Terms, tensor.Term{Label: scalar.Formula, Value: stored.Value})
		return scalar, err
	}
	planes := []tensor.Plane{{Role: baseRole, Tensor: base}, {Role: tokensRole, Name: t.Name, Tensor: t.Tensor}}
	return g.withDelta(tensor.Recipe{Shape: base.Shape(), Key: fmt.Sprint(t.ids), Inputs: planes, Explain: explain}, paint)
}
