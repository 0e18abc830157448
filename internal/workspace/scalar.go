package workspace

import (
	"context"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/api"
	"tensormorph/internal/compare"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// mostTexts is more values than a screen can print.
const mostTexts = 16_384

// regionOf checks a box of cells against a node, whose values must be on this machine.
func regionOf(node *model.Node, first api.Cell, rows, cols int64) (tensor.Region, error) {
	if err := requireValues(node); err != nil {
		return tensor.Region{}, err
	}
	layout := node.Layout
	if min(first.Matrix, first.Row, first.Col) < 0 || min(rows, cols) < 1 ||
		first.Matrix >= layout.Matrices || rows > layout.Rows-first.Row || cols > layout.Cols-first.Col {
		return tensor.Region{}, outside(node)
	}
	return layout.Box(first.Matrix, first.Row, first.Col, rows, cols), nil
}

// Scalar returns one value exactly, with the ways back to it.
func (m *Model) Scalar(ctx context.Context, node *model.Node, cell api.Cell) (api.Scalar, error) {
	if err := m.ready(ctx, node); err != nil {
		return api.Scalar{}, err
	}
	region, err := regionOf(node, cell, 1, 1)
	if err != nil {
		return api.Scalar{}, err
	}
	var value tensor.Scalar
	err = m.workspace.scheduler.Step(schedule.WithPriority(ctx, schedule.Cursor), 0, func() (err error) {
		value, err = node.Tensor.Scalar(ctx, region.Start)
		return err
	})
	if err != nil {
		return api.Scalar{}, err
	}
	dtype, index := node.Tensor.DType(), node.Tensor.Shape().Coordinates(region.Start)
	scalar := api.Scalar{
		Cell:      cell,
		Index:     index,
		Text:      value.Text(dtype),
		Exact:     value.Exact(dtype),
		BitFields: []api.Fact{},
		Formula:   value.Formula,
		Terms:     termsOf(value),
		Name:      m.storedNameOf(node, region.Start),
		Path:      node.Path + tensor.Subscript(index),
		Address:   node.Address + tensor.Subscript(index),
		Token:     m.tokenAt(ctx, node, cell),
		Positions: m.positionsAt(node, index),
		Facts:     m.scalarFacts(node, cell, index, value),
	}
	if scalar.Masked, err = m.isMasked(ctx, node, cell); err != nil {
		return api.Scalar{}, err
	}
	if !value.Computed {
		scalar.Hex = value.Hex(dtype)
		for _, field := range value.BitFields(dtype) {
			scalar.BitFields = append(scalar.BitFields, api.Fact{Label: field.Name, Value: field.Bits})
		}
	}
	return scalar, nil
}

func termsOf(value tensor.Scalar) []api.Term {
	terms := make([]api.Term, len(value.Terms))
	for i, term := range value.Terms {
		terms[i] = api.Term{Label: term.Label, Text: tensor.Scalar{Value: term.Value}.Text(tensor.F32), Bits: term.Bits}
	}
	return terms
}

// storedNameOf is what indexes the value in a state dict. For a part, that is a place in the stored tensor.
func (m *Model) storedNameOf(node *model.Node, position int64) string {
	whole := node.StoredTensor()
	values := node.Tensor
	if m.isComparable(node) {
		values = compare.PlaneOf(node, compare.PlaneA).Tensor
	}
	if view, isView := values.(*tensor.View); isView && whole != node {
		position = view.BasePosition(position)
	}
	name := whole.Name
	// A plane may share its stored name with the tensor that it makes, which is then the one that the name finds.
	if named, _ := m.Graph.Find(name); named != whole {
		name = whole.Path
	}
	return name + tensor.Subscript(whole.Tensor.Shape().Coordinates(position))
}

func (m *Model) scalarFacts(node *model.Node, cell api.Cell, index []int64, value tensor.Scalar) []api.Fact {
	var list facts
	for number, axis := range node.Axes {
		if place := placeOnAxis(axis, index[number]); place != "" {
			list.add("Axis "+strconv.Itoa(number), "%s", place)
		}
	}
	m.addStorage(&list, node)
	list.add("Tile", "%d, %d", cell.Row/stats.TileSide, cell.Col/stats.TileSide)
	if value.File != "" {
		list.add("File", "%s", value.File)
		list.add("Byte offset", "%s", humanize.Comma(value.Offset))
	}
	for _, note := range node.StoredTensor().Notes {
		if note.Label != viewLabel {
			list.add(note.Label, "%s", note.Text)
		}
	}
	return list
}

// placeOnAxis reads as "out 1030 (k, head 4, place 6)".
func placeOnAxis(axis model.Axis, coordinate int64) string {
	if axis.Meaning == "" {
		return ""
	}
	var within []string
	for _, band := range axis.Bands {
		offset := coordinate - band.Start
		if offset < 0 || offset >= band.Length {
			continue
		}
		if band.Label != "" {
			within = append(within, band.Label)
		}
		if band.UnitLength > 0 {
			within = append(within, numbered(band.Unit, offset/band.UnitLength), numbered("place", offset%band.UnitLength))
		}
	}
	if len(within) == 0 {
		return numbered(axis.Meaning, coordinate)
	}
	return numbered(axis.Meaning, coordinate) + " (" + strings.Join(within, ", ") + ")"
}

func numbered(word string, number int64) string { return word + " " + strconv.FormatInt(number, 10) }

// Texts writes out a box of values.
func (m *Model) Texts(ctx context.Context, node *model.Node, first api.Cell, rows, cols int64) (api.Texts, error) {
	if err := m.ready(ctx, node); err != nil {
		return api.Texts{}, err
	}
	region, err := regionOf(node, first, rows, cols)
	if err != nil {
		return api.Texts{}, err
	}
	if region.Count() > mostTexts {
		return api.Texts{}, fault.New(node.Path, "%d values are too many to write out", region.Count()).
			WithCure("ask for at most %d", mostTexts)
	}
	texts := api.Texts{Rows: rows, Cols: cols}
	err = m.workspace.scheduler.Step(schedule.WithPriority(ctx, schedule.Visible), 0, func() (err error) {
		texts.Texts, err = readTexts(ctx, node.Tensor, region)
		return err
	})
	return texts, err
}

func readTexts(ctx context.Context, t tensor.Tensor, region tensor.Region) ([]string, error) {
	values := make([]float64, region.Count())
	if err := t.Read64(ctx, region, values); err != nil {
		return nil, err
	}
	texts := make([]string, len(values))
	for i := range region.Count() {
		scalar := tensor.Scalar{Value: values[i]}
		if t.DType().TextNeedsBits() {
			var err error
			if scalar, err = t.Scalar(ctx, region.Start+i/region.Cols*region.Stride+i%region.Cols); err != nil {
				return nil, err
			}
		}
		texts[i] = scalar.Text(t.DType())
	}
	return texts, nil
}
