package workspace

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
	"tensormorph/internal/tql"
)

// stretch is the lines that a region takes of one side of a matrix.
type stretch struct {
	word                 string // "row" or "column"
	first, count, length int64
	// from and to bound the axes that the side is made of.
	from, to int
}

func stretchesOf(node *model.Node, region api.Region) (rows, cols stretch) {
	layout := node.Layout
	rows = stretch{"row", region.Row, region.Rows, layout.Rows, layout.RowAxis, layout.ColAxis}
	cols = stretch{"column", region.Col, region.Cols, layout.Cols, layout.ColAxis, len(node.Tensor.Shape())}
	return rows, cols
}

func (s stretch) isWhole() bool { return s.count == s.length }

func (s stretch) isTile() bool {
	return s.first%stats.TileSide == 0 && s.count == min(stats.TileSide, s.length-s.first)
}

func (s stretch) String() string {
	if s.count == 1 {
		return numbered(s.word, s.first)
	}
	return fmt.Sprintf("%ss %d–%d", s.word, s.first, s.first+s.count-1)
}

// band names the head or the fused part that the stretch is exactly, or is empty.
func (s stretch) band(node *model.Node) string {
	if len(node.Axes) == 0 || s.to != s.from+1 {
		return ""
	}
	for _, band := range node.Axes[s.from].Bands {
		offset := s.first - band.Start
		if s.count == band.UnitLength && offset >= 0 && offset < band.Length && offset%band.UnitLength == 0 {
			return strings.TrimPrefix(band.Label+", "+numbered(band.Unit, offset/band.UnitLength), ", ")
		}
		if offset == 0 && s.count == band.Length && band.Label != "" {
			return band.Label
		}
	}
	return ""
}

// nameRegion says what a region is, in the most telling words that fit it exactly.
func nameRegion(node *model.Node, region api.Region) string {
	rows, cols := stretchesOf(node, region)
	var name string
	switch {
	case rows.isWhole() && cols.isWhole():
		name = "all values"
	case cols.isWhole():
		name = rows.band(node)
	case rows.isWhole():
		name = cols.band(node)
	}
	switch {
	case name != "":
	case rows.isTile() && cols.isTile():
		name = fmt.Sprintf("tile (%d, %d)", rows.first/stats.TileSide, cols.first/stats.TileSide)
	case cols.isWhole():
		name = rows.String()
	case rows.isWhole():
		name = cols.String()
	default:
		name = rows.String() + ", " + cols.String()
	}
	if node.Layout.Matrices == 1 {
		return name
	}
	stack := "matrix"
	if len(node.Axes) > 0 && node.Layout.RowAxis == 1 {
		stack = cmp.Or(node.Axes[0].Meaning, stack)
	}
	return name + " of " + numbered(stack, region.Matrix)
}

// sliceOf is a reference to a region as a tensor, or empty if it takes a part of a side that has several axes.
func sliceOf(node *model.Node, region api.Region) string {
	var terms []string
	for _, coordinate := range node.Tensor.Shape()[:node.Layout.RowAxis].Coordinates(region.Matrix) {
		terms = append(terms, strconv.FormatInt(coordinate, 10))
	}
	rows, cols := stretchesOf(node, region)
	for _, side := range []stretch{rows, cols} {
		switch axes := side.to - side.from; {
		case side.isWhole():
			terms = append(terms, slices.Repeat([]string{":"}, axes)...)
		case axes > 1:
			return ""
		// With a coordinate for every axis, the reference would be to a cell of the whole.
		case side.count == 1 && region.Rows*region.Cols > 1:
			terms = append(terms, strconv.FormatInt(side.first, 10))
		default:
			terms = append(terms, fmt.Sprintf("%d:%d", side.first, side.first+side.count))
		}
	}
	if len(terms) == 0 {
		return ""
	}
	return tql.ReferencePrefix + asOperand(node) + "[" + strings.Join(terms, ", ") + "]"
}
