package workspace

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/render"
	"tensormorph/internal/tensor"
)

// mostLoose is how many tensors outside layers an overview draws.
const mostLoose = 400

func (p *Picture) planOverview(ctx context.Context) error {
	if shading := p.shading(); shading.derive != nil || shading.name == "outliers" || p.needsSides() {
		return fault.New(shading.name, "this shading is of one tensor").WithCure("use auto, mean, rms, extreme or sparsity")
	}
	filter, err := p.model.Filter(ctx, p.request.Filter)
	if err != nil {
		return err
	}
	all := filter.narrow(p.node.ValuesUnder())
	if p.model.pair != nil && p.request.Shading == "" && !p.node.IsSide() {
		p.planChangeMap(all)
		return nil
	}
	p.reads = slices.DeleteFunc(slices.Clone(all), func(node *model.Node) bool {
		return tensor.WhyUntiled(node.Tensor) != nil || node.Tensor.Shape().Count() == 0
	})
	// Beside the matrices, the gains of norms would all be off the scale.
	drawn := slices.DeleteFunc(slices.Clone(p.reads), func(node *model.Node) bool {
		return len(node.Tensor.Shape()) < 2 || !node.IsWeight()
	})
	if len(drawn) == 0 {
		drawn = p.reads
	}
	p.compose = func(ctx context.Context, into *render.Picture) error {
		p.drawOverview(ctx, drawn, into)
		into.Subtitle = joinFacts(into.Subtitle, p.request.Filter)
		if rest := len(all) - len(drawn); rest > 0 {
			into.Notes = append(into.Notes, fmt.Sprintf("Left out: %s (vectors, buffers, tied copies and any that are empty or have no values).",
				render.Plural(int64(rest), "tensor")))
		}
		if hidden := p.model.nonFiniteAmong(p.reads) - p.model.nonFiniteAmong(drawn); hidden > 0 {
			into.Notes = append(into.Notes, fmt.Sprintf("Those hold %d NaN or Inf.", hidden))
		}
		return nil
	}
	if len(drawn) == 0 {
		p.compose = saying("There is no tensor with values to draw.")
	}
	return nil
}

func (m *Model) nonFiniteAmong(nodes []*model.Node) (count int64) {
	for _, node := range nodes {
		profile := m.recall(node)
		count += profile.NaN + profile.Inf
	}
	return count
}

// roleGrid is tensors by their role and by their layer or expert, in the order of the tree.
type roleGrid struct {
	// heading says what the columns are.
	heading string
	roles   []string
	columns []gridColumn
	tiles   map[gridTile][]*model.Node
}

type gridColumn struct {
	stack  string
	number int64
}

func layerColumn(at seat) gridColumn { return gridColumn{at.stack, at.layer} }

func (c gridColumn) layerAddress() string { return fmt.Sprintf("%s/layer/%d", c.stack, c.number) }

type gridTile struct {
	gridColumn
	role string
}

// roleGridOf runs over layers, or within one layer over experts. It also returns the tensors that lie in no column.
func roleGridOf(nodes []*model.Node) (grid roleGrid, loose []*model.Node) {
	grid, loose = gridOver("layer", nodes, layerColumn)
	if len(grid.columns) < 2 {
		grid, loose = gridOver("expert", nodes, func(at seat) gridColumn { return gridColumn{number: at.expert} })
	}
	if len(grid.columns) < 2 {
		return roleGrid{}, nodes
	}
	return grid, loose
}

func gridOver(heading string, nodes []*model.Node, columnOf func(seat) gridColumn) (grid roleGrid, loose []*model.Node) {
	grid = roleGrid{heading: heading, tiles: map[gridTile][]*model.Node{}}
	for _, node := range nodes {
		at := seatOf(node)
		tile := gridTile{columnOf(at), at.role}
		if tile.number == model.Unnumbered {
			loose = append(loose, node)
			continue
		}
		if !slices.Contains(grid.columns, tile.gridColumn) {
			grid.columns = append(grid.columns, tile.gridColumn)
		}
		if !slices.Contains(grid.roles, tile.role) {
			grid.roles = append(grid.roles, tile.role)
		}
		grid.tiles[tile] = append(grid.tiles[tile], node)
	}
	return grid, loose
}

func (p *Picture) drawOverview(ctx context.Context, nodes []*model.Node, into *render.Picture) {
	var isCut bool
	tileOf := func(caption string, nodes ...*model.Node) render.Tile {
		tile := render.Tile{Caption: caption}
		for _, node := range nodes {
			count := min(node.Layout.Matrices, int64(mostMultiples-len(tile.Matrices)))
			isCut = isCut || count < node.Layout.Matrices
			for number := range count {
				whole := tensor.Box{Rows: node.Layout.Rows, Cols: node.Layout.Cols}
				tile.Matrices = append(tile.Matrices, p.matrixOf(ctx, node, number, whole))
			}
		}
		return tile
	}
	sheet, notes := sheetOf(p.node, nodes, tileOf)
	sheet.Style = p.style()
	if count := p.model.nonFiniteAmong(nodes); count > 0 {
		sheet.Keys.NonFinite = fmt.Sprintf("%d NaN or Inf", count)
	}
	into.Drawing = sheet
	into.Notes = append([]string{"Each tensor is stretched to its tile, and all share one scale."}, notes...)
	if isCut {
		into.Notes = append(into.Notes, fmt.Sprintf("A tile shows only its first %d matrices.", mostMultiples))
	}
}

// sheetOf sets the tensors under a node in roles by layers, with the others beneath them.
func sheetOf(
	under *model.Node, nodes []*model.Node, tileOf func(caption string, nodes ...*model.Node) render.Tile,
) (sheet render.Sheet, notes []string) {
	grid, loose := roleGridOf(nodes)
	sheet.Rows, sheet.Columns, sheet.Groups = grid.rows(tileOf), len(grid.columns), grid.stacks()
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
		sheet.Rows, sheet.Columns = wrapped(tiles)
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

func (g roleGrid) rows(tileOf func(caption string, nodes ...*model.Node) render.Tile) []render.Row {
	rows := make([]render.Row, len(g.roles))
	for i, role := range g.roles {
		rows[i].Label = role
		for _, column := range g.columns {
			caption := ""
			if i == 0 {
				rows[i].Heading, caption = g.heading, strconv.FormatInt(column.number, 10)
			}
			rows[i].Tiles = append(rows[i].Tiles, tileOf(caption, g.tiles[gridTile{column, role}]...))
		}
	}
	return rows
}

// stacks is nil where all the layers lie in one.
func (g roleGrid) stacks() (groups []render.Group) {
	for i, column := range g.columns {
		if i == 0 || column.stack != g.columns[i-1].stack {
			groups = append(groups, render.Group{Label: dotted(column.stack)})
		}
		groups[len(groups)-1].Columns++
	}
	if len(groups) == 1 {
		return nil
	}
	return groups
}
