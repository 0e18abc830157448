package stack

import (
	"cmp"
	"slices"

	"tensormorph/internal/grid"
	"tensormorph/internal/model"
)

// Table is a model's weights by role and layer, in the order of the Layer Stack.
type Table struct {
	Rows    []Row
	Columns []Column
	Cells   []Cell
	// Outside has the weights that lie in no layer.
	Outside []*model.Node
	// LeftOut counts the weights of roles for which there is no room.
	LeftOut int
}

// Row is a role.
type Row struct {
	Name  string
	Block grid.Coordinate
}

// Column is a layer of a stack, or a run of them.
type Column struct {
	Stack       string
	First, Last int64
}

// Cell has the weights of one row and column, by layer and expert.
type Cell struct {
	Row, Column int
	Nodes       []*model.Node
}

// TableOf joins neighbouring layers where there would be more than about mostColumns.
func TableOf(root *model.Node, wanted func(*model.Node) bool, mostColumns int) Table {
	l := lineupOf(root, wanted)
	table := Table{Outside: l.outside, LeftOut: l.leftOut}
	for _, r := range l.rows {
		table.Rows = append(table.Rows, Row{Name: r.name, Block: r.block})
	}
	layers := 0
	for _, t := range l.towers {
		layers += len(t.layers)
	}
	for _, t := range l.towers {
		first := len(table.Columns)
		for run := range slices.Chunk(t.layers, divideUp(layers, mostColumns)) {
			column := Column{Stack: cmp.Or(t.place.StackName(), "layer"), First: run[0], Last: run[len(run)-1]}
			table.Columns = append(table.Columns, column)
		}
		for i, r := range l.rows {
			table.addCells(i, first, r.members[t.place.Stack.Word])
		}
	}
	return table
}

// addCells spreads the members of one role and stack over the columns from the given one on.
func (t *Table) addCells(row, column int, members []*member) {
	slices.SortStableFunc(members, byLayerAndExpert)
	for i, m := range members {
		before := column
		for t.Columns[column].Last < m.place.Layer.Number {
			column++
		}
		if i == 0 || column != before {
			t.Cells = append(t.Cells, Cell{Row: row, Column: column})
		}
		cell := &t.Cells[len(t.Cells)-1]
		cell.Nodes = append(cell.Nodes, m.node)
	}
}

// Pattern is the set that holds a run of one role, from its first place to its last.
func Pattern(first, last grid.Place) string {
	layers := grid.Span(first.Layer.Number, last.Layer.Number)
	if first.Layer != last.Layer {
		return first.Pattern(layers, grid.Any)
	}
	return first.Pattern(layers, grid.Span(first.Expert.Number, last.Expert.Number))
}
