// Package outliers finds the rows and columns of weights that stand out, and joins those that are one channel.
package outliers

import (
	"cmp"
	"context"
	"math"
	"slices"

	"tensormorph/internal/index"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
)

// Line is a row or a column that stands out. In a stack of matrices it runs through them all.
type Line struct {
	Node *model.Node
	// IsOutput says that it holds the weights of one output, and not those of one input.
	IsOutput bool
	// IsRow says how it lies in the stored matrix.
	IsRow bool
	// Ratio is its norm ÷ the median norm of the lines beside it, those of zeros left out.
	Ratio float64

	channel Name
}

// Channel is the lines, in the order of their tensors, that write or read one number of the model's state.
type Channel struct {
	Name
	Lines []Line
}

// Peak is the line that stands out most.
func (c Channel) Peak() Line {
	return slices.MaxFunc(c.Lines, func(a, b Line) int { return cmp.Compare(a.Ratio, b.Ratio) })
}

// LinesOf lists the lines of a matrix, or of a stack of them, whose norm is at least ratio times the median.
func LinesOf(ctx context.Context, tiles *index.Index, node *model.Node, ratio float64) ([]Line, error) {
	rows, cols, err := normsOf(ctx, tiles, node)
	if err != nil {
		return nil, err
	}
	var lines []Line
	for _, isRow := range []bool{true, false} {
		norms, isOutput := cols, isRow != node.IsTransposed()
		if isRow {
			norms = rows
		}
		name, isChannel := nameOf(node, isOutput, int64(len(norms)))
		if !isChannel {
			continue
		}
		median := stats.Quantile(slices.DeleteFunc(slices.Clone(norms), func(norm float64) bool { return norm == 0 }), 0.5)
		for i, norm := range norms {
			if name.Index = int64(i); norm >= ratio*median && stats.IsFinite(norm/median) {
				lines = append(lines, Line{Node: node, IsOutput: isOutput, IsRow: isRow, Ratio: norm / median, channel: name})
			}
		}
	}
	return lines, nil
}

// normsOf takes the matrices of a stack together.
func normsOf(ctx context.Context, tiles *index.Index, node *model.Node) (rows, cols []float64, err error) {
	include := func(total, norms []float64) []float64 {
		if total == nil {
			return slices.Clone(norms)
		}
		for i, norm := range norms {
			total[i] = math.Hypot(total[i], norm)
		}
		return total
	}
	for number := range node.Layout.Matrices {
		norms, err := tiles.Norms(ctx, node.Matrix(number))
		if err != nil {
			return nil, nil, err
		}
		rows, cols = include(rows, norms.Rows), include(cols, norms.Cols)
	}
	return rows, cols, nil
}

// Join gathers lines into channels. Those with the most lines come first, and among equals the one with the highest peak.
func Join(lines []Line) []Channel {
	var channels []Channel
	places := map[Name]int{}
	for _, line := range lines {
		place, isKnown := places[line.channel]
		if !isKnown {
			place, channels = len(channels), append(channels, Channel{Name: line.channel})
			places[line.channel] = place
		}
		channels[place].Lines = append(channels[place].Lines, line)
	}
	slices.SortStableFunc(channels, func(a, b Channel) int {
		return cmp.Or(cmp.Compare(len(b.Lines), len(a.Lines)), cmp.Compare(b.Peak().Ratio, a.Peak().Ratio))
	})
	return channels
}
