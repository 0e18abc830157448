package tql

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// Result is a table. It does not change.
type Result struct {
	Columns []Column
	Rows    []Row
	// Tensor is set if the query is no more than one tensor.
	Tensor *model.Node
	// Notes say what the result leaves out, or why it may be empty.
	Notes []string
}

// Column is a column of a Result. Its ID is unique there.
type Column struct {
	ID   string
	Type Type
	// Metric is the id of the figure that the column shows, or empty.
	Metric string

	unit metric.Unit
}

// Row is a row of a Result.
type Row struct {
	// Node is the tensor, or all that a group has in common. It is nil for a group that spans the model.
	Node *model.Node
	// Index is set if the row is one value of the tensor.
	Index []int64
	Cells []Value
}

// Reference selects what the row is of, or is empty.
func (r Row) Reference() string {
	switch {
	case r.Node == nil:
		return ""
	case r.Index == nil:
		return r.Node.Address
	}
	return r.Node.Address + shapeValue(r.Index).String()
}

func (r *run) result(rows []row) (*Result, error) {
	p := r.plan
	result := &Result{Rows: make([]Row, len(rows))}
	terms := make([]*expression, len(p.columns))
	for i, one := range p.columns {
		shown := Column{ID: one.id, Type: one.typ, unit: one.unit}
		if one.field != nil {
			shown.Metric = one.field.Metric
		}
		terms[i], result.Columns = one.expression, append(result.Columns, shown)
	}
	rows, table, err := r.tabulate(rows, terms)
	if err != nil {
		return nil, err
	}
	for i, one := range rows {
		result.Rows[i] = Row{Node: one.node, Cells: table[i]}
		if p.grouped {
			result.Rows[i].Node = commonNode(one.members)
		} else if one.hit != nil {
			result.Rows[i].Index = append([]int64{}, one.hit.index...)
		}
	}
	if nodes := p.found.nodes; len(nodes) == 1 && !p.slicesMany && len(p.stages)+len(p.written.stages) == 0 && p.search == nil {
		if !p.source.computed || len(nodes[0].Tensor.Shape()) > 0 {
			result.Tensor = nodes[0]
		}
	}
	result.Notes = r.allNotes()
	// A total has a row even if it is over nothing.
	if len(rows) == 0 || (p.grouped && len(rows[0].members) == 0) {
		result.Notes = append(result.Notes, p.Absences()...)
	}
	return result, nil
}

const noMatchNote = "No tensor matches the pattern. It may need a * at either end."

func (r *run) allNotes() []string {
	notes := append([]string{}, r.notes...)
	if len(r.plan.found.nodes) == 0 && r.plan.written.head != nil {
		notes = append(notes, noMatchNote)
	}
	if r.estimates > 0 {
		notes = append(notes, "This rests on estimates from a randomised factorisation.")
	}
	var damaged, light, incomparable []string
	for node := range r.unreadable {
		switch {
		case tensor.IsDamaged(node.Tensor):
			damaged = append(damaged, nameOf(node))
		case errors.Is(tensor.WhyUnreadable(node.Tensor), tensor.ErrNotCaptured):
			light = append(light, nameOf(node))
		default:
			incomparable = append(incomparable, nameOf(node))
		}
	}
	if len(light) > 0 {
		notes = append(notes, fmt.Sprintf(
			`Tensors whose values were not captured were passed over: %d, such as %s. The level "full" captures them.`,
			len(light), slices.Min(light)))
	}
	if len(damaged) > 0 {
		notes = append(notes, fmt.Sprintf("Tensors that cannot be read have no figures or values: %d, such as %s.",
			len(damaged), slices.Min(damaged)))
	}
	if len(incomparable) > 0 {
		notes = append(notes, fmt.Sprintf("Tensors that are not comparable have no change to measure: %d, such as %s.",
			len(incomparable), slices.Min(incomparable)))
	}
	return notes
}

// commonNode is the lowest node that holds all the members, or nil if only the root does.
func commonNode(members []row) *model.Node {
	if len(members) == 0 {
		return nil
	}
	common := members[0].node
	for _, member := range members {
		for !isWithin(member.node, common) {
			common = common.Parent
		}
	}
	if common.Parent == nil {
		return nil
	}
	return common
}

func isWithin(node, ancestor *model.Node) bool {
	for node != nil && node != ancestor {
		node = node.Parent
	}
	return node != nil
}

// Order lists the rows' places when they are sorted by a column. It is nil if there is no such column.
func (r *Result) Order(columnID string, descending bool) []int {
	by := slices.IndexFunc(r.Columns, func(one Column) bool { return one.ID == columnID })
	if by < 0 {
		return nil
	}
	return orderOf(len(r.Rows), func(a, b int) int { return sortOrder(r.Rows[a].Cells[by], r.Rows[b].Cells[by], descending) })
}

// Texts writes a row's cells for people.
func (r *Result) Texts(of Row) []string {
	texts := make([]string, len(of.Cells))
	for i, cell := range of.Cells {
		if texts[i] = r.Columns[i].text(cell, of); cell.estimate {
			texts[i] = string(metric.About) + texts[i]
		}
	}
	return texts
}

func (c Column) text(cell Value, of Row) string {
	switch {
	case !cell.isKnown():
		return metric.Value{}.Text(c.unit)
	case cell.kind == shapeKind && c.ID != indexName:
		return tensor.Shape(cell.shape).String()
	case cell.kind != numberKind || cell.isNaN() || math.IsInf(cell.number, 0):
		return cell.String()
	case c.ID == valueName && of.Index != nil:
		// One value is shown with the digits that tell it from its neighbours in its type.
		if float64(float32(cell.number)) == cell.number && of.Node.Tensor.DType().FitsFloat32() {
			return tensor.Scalar{Value: cell.number}.Text(tensor.F32)
		}
		return cell.String()
	}
	figure, unit := metric.Value{Defined: true, Number: cell.number}, c.unit
	if unit == metric.Bytes && (cell.number < 0 || cell.number >= exactLimit) {
		unit = metric.Plain
	}
	if isFraction := unit == metric.Share || unit == metric.Relative || unit == metric.Bits; !isFraction && (cell.wide || cell.isWhole()) {
		figure.Integer = cell.integer()
	}
	return figure.Text(unit)
}
