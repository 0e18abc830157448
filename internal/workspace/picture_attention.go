package workspace

import (
	"context"
	"fmt"
	"strings"

	"tensormorph/internal/analysis/attention"
	"tensormorph/internal/index"
	"tensormorph/internal/model"
	"tensormorph/internal/render"
	"tensormorph/internal/render/plots"
	"tensormorph/internal/tensor"
)

// maskedShares is what render.Matrix.Masked wants, and nil without a mask.
func (p *Picture) maskedShares(ctx context.Context, node *model.Node, matrix int64) func(tensor.Box, index.Zoom) ([]float32, error) {
	if p.model.maskOf(node) == nil {
		return nil
	}
	return func(cells tensor.Box, zoom index.Zoom) ([]float32, error) {
		var shares []float32
		// A crop may begin within a block, which then has fewer cells than the next.
		for _, rows := range cutAtBlocks(cells.Row, cells.Rows, zoom.RowLevel) {
			var lattices []index.Lattice
			for _, cols := range cutAtFirstBlock(cells.Col, cells.Cols, zoom.ColLevel) {
				lattices = append(lattices, index.Lattice{{Start: matrix, Length: 1, Step: 1}, rows, cols})
			}
			counts, err := p.model.countMasked(ctx, node, lattices...)
			if err != nil {
				return nil, err
			}
			for i, cols := range cutAtBlocks(cells.Col, cells.Cols, zoom.ColLevel) {
				shares = append(shares, float32(float64(counts[i])/float64(rows.Length*cols.Length)))
			}
		}
		return shares, nil
	}
}

// cutAtFirstBlock parts cells into those before the end of their first block, and any others.
func cutAtFirstBlock(first, count int64, level int) []index.Span {
	side := int64(1) << level
	spans := []index.Span{{Start: first, Length: min(side-first%side, count), Step: side}}
	if taken := spans[0].Length; taken < count {
		spans = append(spans, index.Span{Start: first + taken, Length: count - taken, Step: side})
	}
	return spans
}

// cutAtBlocks gives a span for each block that cells lie in.
func cutAtBlocks(first, count int64, level int) (spans []index.Span) {
	for count > 0 {
		span := cutAtFirstBlock(first, count, level)[0]
		spans = append(spans, span)
		first, count = first+span.Length, count-span.Length
	}
	return spans
}

var visibleBlanks = strings.NewReplacer(" ", "·", "\n", `\n`, "\t", `\t`, "\r", `\r`)

// nameByTokens gives the sides of a capture their tokens, if the matrices that are drawn share them. It says whether
// tokens were left out because they do not.
func (p *Picture) nameByTokens(node *model.Node, part plots.Crop, rows, cols *render.Side) (areMixed bool) {
	if p.model.isAttention(node) && isCrossAttention(node) {
		cols.Title = "key, of the encoder's sequence"
	}
	layout, shape := node.Layout, node.Tensor.Shape()
	if len(shape) < 2 || layout.ColAxis != len(shape)-1 || hasBatch(node) && layout.RowAxis == 0 && shape[0] > 1 {
		return false
	}
	sequenceAt := func(matrix int64) int64 { return sequenceOf(node, shape.Coordinates(layout.Position(matrix, 0, 0))) }
	sequence := sequenceAt(part.Matrices.First)
	name := func(side *render.Side, axis int, cells plots.Run) {
		tokens, found := p.model.tokensAlong(node, axis, sequence)
		if !found || cells.Count > mostNamedRows {
			return
		}
		if areMixed = sequence != sequenceAt(part.Matrices.First+part.Matrices.Count-1); areMixed {
			return
		}
		side.Names = make([]string, cells.Count)
		for i := range cells.Count {
			if position := tokens.first + cells.First + i; position < int64(len(tokens.texts)) {
				side.Names[i] = visibleBlanks.Replace(tokens.texts[position])
			}
		}
	}
	name(rows, layout.RowAxis, part.Rows)
	name(cols, layout.ColAxis, part.Cols)
	return areMixed
}

// captionOfHead is such as "head 4 · KV 1", after the sequence if there are several.
func captionOfHead(node *model.Node, matrix int64) string {
	shape := node.Tensor.Shape()
	head := matrix % shape[attention.HeadAxis]
	var sequence, group string
	if shape[attention.BatchAxis] > 1 {
		sequence = fmt.Sprintf("batch %d", matrix/shape[attention.HeadAxis])
	}
	if len(node.Axes) == attention.Rank && node.Axes[attention.HeadAxis].HeadsPerGroup > 1 {
		group = fmt.Sprintf("KV %d", head/node.Axes[attention.HeadAxis].HeadsPerGroup)
	}
	return plots.JoinFacts(sequence, numbered("head", head), group)
}
