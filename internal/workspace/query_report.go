package workspace

import (
	"encoding/json"
	"slices"

	"tensormorph/internal/tql"
)

// QueryReport is a query's result, as it is offered to programs: a key, once out, stays.
type QueryReport struct {
	Origin
	Columns []string    `json:"columns"`
	Rows    []ReportRow `json:"rows"`
	Notes   []string    `json:"notes"`
	// Estimates lists the columns that hold any.
	Estimates []string `json:"estimates,omitempty"`
}

// ReportRow has a key for each column.
type ReportRow struct {
	columns []string
	cells   []tql.Value
}

// QueryReport gives a result the form that programs read.
func (m *Model) QueryReport(result *tql.Result) QueryReport {
	report := QueryReport{
		Origin: m.Origin(), Columns: []string{}, Rows: make([]ReportRow, len(result.Rows)), Notes: append([]string{}, result.Notes...),
	}
	for i, column := range result.Columns {
		report.Columns = append(report.Columns, column.ID)
		if slices.ContainsFunc(result.Rows, func(row tql.Row) bool { return row.Cells[i].IsEstimate() }) {
			report.Estimates = append(report.Estimates, column.ID)
		}
	}
	for i, row := range result.Rows {
		report.Rows[i] = ReportRow{columns: report.Columns, cells: row.Cells}
	}
	return report
}

// MarshalJSON writes the keys in the order of the columns, which a map would lose.
func (r ReportRow) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, cell := range r.cells {
		key, err := json.Marshal(r.columns[i])
		if err != nil {
			return nil, err
		}
		value, err := cell.MarshalJSON()
		if err != nil {
			return nil, err
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(append(out, key...), ':'), value...)
	}
	return append(out, '}'), nil
}
