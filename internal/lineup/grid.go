package lineup

import (
	"fmt"
	"slices"

	"tensormorph/internal/model"
)

// Grid is tensors by their role and by their layer or expert, in the order of the tree.
type Grid struct {
	// Heading says what the columns are.
	Heading string
	Roles   []string
	Columns []Column
	Tiles   map[Tile][]*model.Node
}

// Column is a layer of a stack, or an expert.
type Column struct {
	Stack  string
	Number int64
}

// LayerAddress is for a column that is a layer.
func (c Column) LayerAddress() string { return fmt.Sprintf("%s/layer/%d", c.Stack, c.Number) }

// Tile is one role in one column.
type Tile struct {
	Column
	Role string
}

// GridOf runs over layers, or within one layer over experts. It also returns the tensors that lie in no column.
func GridOf(nodes []*model.Node) (grid Grid, loose []*model.Node) {
	grid, loose = GridOverLayers(nodes)
	if len(grid.Columns) < 2 {
		grid, loose = gridOver("expert", nodes, func(at Seat) Column { return Column{Number: at.Expert} })
	}
	if len(grid.Columns) < 2 {
		return Grid{}, nodes
	}
	return grid, loose
}

// GridOverLayers has a column for each layer, however few there are.
func GridOverLayers(nodes []*model.Node) (grid Grid, loose []*model.Node) {
	return gridOver("layer", nodes, func(at Seat) Column { return Column{at.Stack, at.Layer} })
}

func gridOver(heading string, nodes []*model.Node, columnOf func(Seat) Column) (grid Grid, loose []*model.Node) {
	grid = Grid{Heading: heading, Tiles: map[Tile][]*model.Node{}}
	for _, node := range nodes {
		at := SeatOf(node)
		tile := Tile{columnOf(at), at.Role}
		if tile.Number == model.Unnumbered {
			loose = append(loose, node)
			continue
		}
		if !slices.Contains(grid.Columns, tile.Column) {
			grid.Columns = append(grid.Columns, tile.Column)
		}
		if !slices.Contains(grid.Roles, tile.Role) {
			grid.Roles = append(grid.Roles, tile.Role)
		}
		grid.Tiles[tile] = append(grid.Tiles[tile], node)
	}
	return grid, loose
}
