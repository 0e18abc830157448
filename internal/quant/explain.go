package quant

import (
	"context"
	"fmt"

	"tensormorph/internal/tensor"
)

// explain lists the terms of one value, and builds its formula from the inside out.
func (d *dequantiser) explain(ctx context.Context, position int64) (tensor.Scalar, error) {
	scalar, err := d.explainCode(ctx, position)
	if err != nil {
		return scalar, err
	}
	cell := tensor.Box{Row: position / d.width, Col: position % d.width, Rows: 1, Cols: 1}
	columns, err := d.columnsOf(ctx, cell)
	if err != nil {
		return scalar, err
	}
	if d.Groups.present() {
		scalar.Terms = append(scalar.Terms, tensor.Term{Label: "group", Value: float64(columns.first)})
	}
	blocks := d.blocksOf(cell, columns)
	block := blocks.Within(d.grid[len(d.grid)-1])
	steps := []struct {
		Factor
		at             tensor.Region
		label, pattern string
	}{
		{d.Zeros, block, "zero point", "(%s − %s)"},
		{d.Scales, block, "scale", timesOrOver(d.DivideByScale)},
		{d.GlobalScale, tensor.Run(d.matrixOf(blocks.Row), 1), "global scale", timesOrOver(d.DivideByGlobal)},
		{d.Biases, block, "bias", "%s + %s"},
	}
	for _, step := range steps {
		if !step.present() {
			continue
		}
		var value [1]float32
		if err := step.read(ctx, step.at, value[:], 0); err != nil {
			return scalar, err
		}
		scalar.Terms = append(scalar.Terms, tensor.Term{Label: step.label, Value: float64(value[0])})
		scalar.Formula = fmt.Sprintf(step.pattern, scalar.Formula, step.label)
	}
	return scalar, nil
}

func timesOrOver(divide bool) string {
	if divide {
		return "%s ÷ %s"
	}
	return "%s × %s"
}

func (d *dequantiser) explainCode(ctx context.Context, position int64) (tensor.Scalar, error) {
	if d.codes == nil {
		packed := d.Packed.values()
		stored, err := packed.Scalar(ctx, position)
		terms := []tensor.Term{codeTerm(packed, stored)}
		return tensor.Scalar{File: stored.File, Offset: stored.Offset, Formula: "code", Terms: terms}, err
	}
	scalar, code, err := d.codes.explain(ctx, position)
	scalar.Formula = "code"
	if err != nil || (d.codes.Float == "" && !d.Levels.present()) {
		return scalar, err
	}
	table, err := d.readLevels(ctx)
	scalar.Formula = "level"
	scalar.Terms = append(scalar.Terms, tensor.Term{Label: "level", Value: float64(table.Of(code))})
	return scalar, err
}

// codeTerm shows a tensor's own value as a code.
func codeTerm(of tensor.Tensor, scalar tensor.Scalar) tensor.Term {
	term := tensor.Term{Label: "code", Value: scalar.Value}
	if !scalar.Computed {
		term.Bits = fmt.Sprintf("%0*b", of.DType().Bits(), scalar.Bits)
	} else if len(scalar.Terms) == 1 {
		term.Bits = scalar.Terms[0].Bits
	}
	return term
}
