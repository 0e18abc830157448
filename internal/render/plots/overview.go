package plots

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/lineup"
	"tensormorph/internal/model"
	"tensormorph/internal/render"
)

// mostLoose is how many tensors outside layers an overview draws.
const mostLoose = 400

// Overview sets the tensors under a node in roles by layers, with the others beneath them.
func Overview(
	under *model.Node, nodes []*model.Node, tileOf func(caption string, nodes ...*model.Node) render.Tile,
) (sheet render.Sheet, notes []string) {
	grid, loose := lineup.GridOf(nodes)
	sheet.Rows, sheet.Columns, sheet.Groups = rowsOf(grid, tileOf), len(grid.Columns), stacksOf(grid)
	var tiles []render.Tile
	for _, node := range loose[:min(len(loose), mostLoose)] {
		caption := strings.TrimSuffix(strings.TrimPrefix(node.Path, under.Path+"."), ".weight")
		// A path that had to be told from another by a mark says less than the stored name.
		if strings.Contains(caption, "~") && node.Name != "" {
			caption = node.Name
		}
		tiles = append(tiles, tileOf(caption, node))
	}
	if sheet.Columns == 0 {
		sheet.Rows, sheet.Columns = Wrapped(tiles)
	} else {
		// These captions are names, which need the room of several numbers.
		const fewestColumns, mostColumns = 4, 6
		columns := min(max(sheet.Columns, fewestColumns), mostColumns)
		for line := range slices.Chunk(tiles, columns) {
			sheet.Rows = append(sheet.Rows, render.Row{Tiles: line, Columns: columns, Aside: true})
		}
	}
	if len(loose) > mostLoose {
		notes = []string{fmt.Sprintf("Of %d tensors outside layers, these are the first %d.", len(loose), mostLoose)}
	}
	return sheet, notes
}

// Wrapped sets tiles in rows, somewhat wider than high.
func Wrapped(tiles []render.Tile) (rows []render.Row, columns int) {
	const aspect = 1.6
	columns = render.ColumnsFor(len(tiles), aspect)
	for line := range slices.Chunk(tiles, columns) {
		rows = append(rows, render.Row{Tiles: line, Columns: columns})
	}
	return rows, columns
}

func rowsOf(g lineup.Grid, tileOf func(caption string, nodes ...*model.Node) render.Tile) []render.Row {
	rows := make([]render.Row, len(g.Roles))
	for i, role := range g.Roles {
		rows[i].Label = role
		for _, column := range g.Columns {
			caption := ""
			if i == 0 {
				rows[i].Heading, caption = g.Heading, strconv.FormatInt(column.Number, 10)
			}
			rows[i].Tiles = append(rows[i].Tiles, tileOf(caption, g.Tiles[lineup.Tile{Column: column, Role: role}]...))
		}
	}
	return rows
}

// stacksOf is nil where all the layers lie in one.
func stacksOf(g lineup.Grid) (groups []render.Group) {
	for i, column := range g.Columns {
		if i == 0 || column.Stack != g.Columns[i-1].Stack {
			groups = append(groups, render.Group{Label: lineup.Dotted(column.Stack)})
		}
		groups[len(groups)-1].Columns++
	}
	if len(groups) == 1 {
		return nil
	}
	return groups
}
