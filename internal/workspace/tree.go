package workspace

import (
	"context"
	"strings"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/grid"
	"tensormorph/internal/index"
	"tensormorph/internal/model"
	"tensormorph/internal/search"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tql"
)

// Node returns the node with the given name, path or address, or that of a tensor expression after "=".
func (m *Model) Node(reference string) (*model.Node, error) {
	found, err := m.resolve(reference)
	return found.node, err
}

func (m *Model) resolve(reference string) (found placedNode, err error) {
	if _, isStored := m.Graph.Find(reference); isStored || !strings.HasPrefix(reference, tql.ReferencePrefix) {
		found.node, found.index, err = m.Graph.Resolve(reference)
		return found, err
	}
	// An expression gives the same node each time, since that holds the results of its passes.
	return m.memos.expressions.Do(m.lifetime, reference, func(context.Context) (placedNode, error) {
		node, index, err := tql.Resolve(m.Source(), reference)
		return placedNode{node, index}, err
	})
}

func (m *Model) row(node *model.Node) api.Node {
	row := api.Node{
		Kind:       string(node.Kind),
		Label:      node.Label,
		Name:       node.Name,
		Path:       node.Path,
		Address:    node.Address,
		Block:      node.Block,
		Role:       node.Role,
		Children:   len(node.Children),
		Tensors:    node.Tensors,
		Parameters: node.Parameters,
		Bytes:      node.Bytes,
		Shape:      []int64{},
		Health:     m.known.healthOf(node),
	}
	if node.Values != nil {
		row.DType, row.Shape, row.Buffer = node.TypeName(), shapeOf(node), node.IsState()
		if node.Capture != nil {
			row.Captured = node.Capture.Kind
		}
		row.Inferred, row.Match = node.Inferred, m.matchOf(node)
	} else if m.pair != nil {
		row.Change = m.changeUnder(node, row.Health)
	}
	return row
}

// shapeOf is never nil, which JSON would write as null.
func shapeOf(node *model.Node) []int64 { return append([]int64{}, node.Tensor.Shape()...) }

func (m *Model) rows(nodes []*model.Node) []api.Node {
	rows := make([]api.Node, len(nodes))
	for i, node := range nodes {
		rows[i] = m.row(node)
	}
	return rows
}

// Children lists the nodes directly under one that the filter holds.
func (m *Model) Children(node *model.Node, filter *Filter) []api.Node {
	return m.filteredRows(filter.narrow(node.Children), filter)
}

// Detail is all that headers say of a node. The reference may end in coordinates.
func (m *Model) Detail(reference string) (api.Detail, error) {
	found, err := m.resolve(reference)
	if err != nil {
		return api.Detail{}, err
	}
	node, coordinates := found.node, found.index
	detail := api.Detail{
		Node:        m.row(node),
		Ancestors:   m.rows(node.Ancestors()),
		Grid:        gridOf(node),
		RemoteBytes: RemoteBytes(m.Graph.TensorsUnder(node)),
		Units:       unitsIn(m.Graph.TensorsUnder(node)),
	}
	if node.Values == nil {
		return detail, nil
	}
	detail.Tensor, detail.Pending = tensorDetail(node), m.pendingPasses(node)
	detail.Capture, detail.Tensor.IndexOnly = captureOf(node), m.isIndexedFromAfar(node)
	m.describeCells(node, detail.Tensor)
	if coordinates != nil {
		shape := node.Tensor.Shape()
		// Fewer coordinates than axes name a row, which begins at this cell.
		coordinates = append(coordinates, make([]int64, len(shape)-len(coordinates))...)
		if position, inside := shape.Position(coordinates); inside {
			matrix, row, col := node.Layout.Cell(position)
			detail.Cell = &api.Cell{Matrix: matrix, Row: row, Col: col}
		}
	}
	return detail, nil
}

func gridOf(node *model.Node) []api.Coordinate {
	coordinates := []api.Coordinate{}
	for _, level := range grid.Of(node).Levels() {
		ordered := level.Word == "" || level.Number < grid.FirstHashed
		coordinates = append(coordinates, api.Coordinate{Level: level.Name, Number: level.Number, Word: level.Word, Ordered: ordered})
	}
	return coordinates
}

func tensorDetail(node *model.Node) *api.Tensor {
	detail := &api.Tensor{
		Layout:     api.Layout(node.Layout),
		IndexLevel: index.FinestLevel(node.Layout),
		Axes:       []api.Axis{},
		Facts:      tensorFacts(node),
		Change:     sidesOfChange(node),
		Recorded:   describeRecord(node),
	}
	for _, axis := range node.Axes {
		bands := make([]api.Band, len(axis.Bands))
		for i, band := range axis.Bands {
			bands[i] = api.Band(band)
		}
		detail.Axes = append(detail.Axes, api.Axis{Meaning: axis.Meaning, Bands: bands, HeadsPerGroup: axis.HeadsPerGroup})
	}
	if err := tensor.WhyUnreadable(node.Tensor); err != nil {
		problem := ProblemOf(err)
		detail.Problem = &problem
	}
	return detail
}

func tensorFacts(node *model.Node) []api.Fact {
	list := facts{}
	if stored, ok := node.Tensor.(*tensor.Stored); ok {
		file, span := stored.Location()
		list.add("File", "%s", file.Name())
		list.add("Byte offset", "%s", humanize.Comma(span.Offset))
	}
	if whole := node.StoredTensor(); whole != node {
		list.add("Part of", "%s", whole.Name)
	} else if node.Kind == model.KindPlane {
		list.add("Plane of", "%s", node.Parent.Path)
	}
	for _, note := range node.Notes {
		list.add(note.Label, "%s", note.Text)
	}
	if node.IsState() {
		list.add("Buffer", "not learned, so not counted as parameters")
	}
	if node.TiedTo != nil {
		list.add("Tied to", "%s", node.TiedTo.Name)
	}
	if len(node.Aliases) > 0 {
		list.add("Also serves as", "%s", strings.Join(node.Aliases, ", "))
	}
	return list
}

// Select lists the tensors at or under every node whose name, path or address matches a glob, or all of them for "".
// A part or a plane is listed if it matches and its tensor does not.
func (m *Model) Select(glob string) ([]*model.Node, error) {
	if glob == "" {
		return m.Graph.Root.ValuesUnder(), nil
	}
	if found, err := search.Glob(m.Graph, glob); err != nil || len(found) > 0 {
		return found, err
	}
	if _, isEmptyGroup := m.Graph.Find(glob); isEmptyGroup {
		return nil, nil
	}
	if !strings.ContainsAny(glob, "*?[") {
		if _, err := m.Node(glob); err != nil {
			return nil, err
		}
	}
	return nil, fault.New(glob, "no tensor matches").
		WithCure("a pattern must match a whole name, so it may need a * at either end, and `tmorph info` lists the names")
}
