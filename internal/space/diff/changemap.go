package diff

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/space/gauge"
	"tensormorph/internal/space/stack"
)

// Map is the flat form of the layout.
func (l *Layout) Map() api.ChangeMap {
	changes := api.ChangeMap{
		Gauge: l.scale.Legend(), LeftOut: l.table.LeftOut,
		Rows: []api.ChangeRow{}, Columns: []api.ChangeColumn{}, Cells: []api.ChangeCell{}, Outside: []api.ChangeCell{},
	}
	for _, row := range l.table.Rows {
		changes.Rows = append(changes.Rows, api.ChangeRow{Name: row.Name, Block: row.Block.Word})
	}
	for _, column := range l.table.Columns {
		changes.Columns = append(changes.Columns, api.ChangeColumn{Stack: column.Stack, Label: labelOf(column)})
	}
	for _, cell := range l.table.Cells {
		described := l.cellOf(cell.Nodes)
		described.Row, described.Column = cell.Row, cell.Column
		changes.Cells = append(changes.Cells, described)
	}
	for _, node := range l.table.Outside {
		changes.Outside = append(changes.Outside, l.cellOf([]*model.Node{node}))
	}
	return changes
}

func labelOf(column stack.Column) string {
	if column.First == column.Last {
		return strconv.FormatInt(column.First, 10)
	}
	return fmt.Sprintf("%d–%d", column.First, column.Last)
}

// nameOf is the path, unless that had to escape the stored name or tell it from a rival.
func nameOf(node *model.Node) string {
	if strings.ContainsAny(node.Path, "%~") {
		return cmp.Or(node.Name, node.Path)
	}
	return node.Path
}

// briefText has two digits, to fit in a cell.
func (l *Layout) briefText(w *weight) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(w.distance, 'g', 2, 64), 64)
	if l.metric.Unit == metric.Share && rounded == 1 && w.distance < 1 {
		return ">99%"
	}
	return gauge.Brief(rounded, l.metric.Unit)
}

func (l *Layout) cellOf(nodes []*model.Node) api.ChangeCell {
	g := l.groupOf(nodes)
	w := g.shown
	cell := api.ChangeCell{
		Address: w.node.Address, Name: nameOf(w.node), Members: g.members(),
		State: w.state.String(), Mark: g.gravest.mark, Notes: l.notesOn(g),
	}
	if match := l.source.Match(w.node); match != nil && match.Verdict != nil {
		cell.Verdict = new(*match.Verdict)
		cell.Verdict.Evidence = ""
	}
	if w.state != changed {
		return cell
	}
	cell.Shade, cell.Text = l.scale.Shade(w.distance), l.briefText(w)
	relf, _ := metric.Find("relf")
	if _, participation := l.source.Companion(relf, w.node); participation.Defined {
		cell.Participation = &participation.Number
	}
	return cell
}
