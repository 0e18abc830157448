package cli

import (
	"encoding/csv"
	"strings"

	"github.com/mattn/go-runewidth"

	"tensormorph/internal/text"
	"tensormorph/internal/tql"
)

// widestRow is the most columns in which a lone row is printed across.
const widestRow = 8

func (q *querier) printResult(result *tql.Result) error {
	return q.print(q.model.QueryReport(result), func(out *page) {
		if q.asCSV {
			printCSV(out, result)
			return
		}
		if len(result.Rows) == 0 {
			q.console.note("tmorph: no rows")
			return
		}
		printTable(out, result)
	})
}

func printTable(out *page, result *tql.Result) {
	rows := make([][]string, len(result.Rows))
	for i, row := range result.Rows {
		rows[i] = result.Texts(row)
	}
	if len(rows) == 1 && len(result.Columns) > widestRow {
		turned := make([][]string, len(result.Columns))
		for i, one := range result.Columns {
			turned[i] = []string{one.ID, rows[0][i]}
		}
		out.table(make([]column, 2), turned)
		return
	}
	columns := make([]column, len(result.Columns))
	for i, one := range result.Columns {
		columns[i] = column{one.ID, one.Type == tql.Number}
	}
	out.table(columns, rows)
}

// printCSV leaves an error in writing to the page, which reports it when it is flushed.
func printCSV(out *page, result *tql.Result) {
	writer := csv.NewWriter(out)
	record := make([]string, len(result.Columns))
	for i, one := range result.Columns {
		record[i] = inert(one.ID)
	}
	_ = writer.Write(record)
	for _, row := range result.Rows {
		for i, cell := range row.Cells {
			if record[i] = cell.String(); result.Columns[i].Type == tql.Text || record[i] == "-Inf" {
				record[i] = inert(record[i])
			}
		}
		_ = writer.Write(record)
	}
	writer.Flush()
}

// inert keeps a text from steering a terminal, and puts an apostrophe before one that a spreadsheet would evaluate.
func inert(cell string) string {
	cell = text.Printable(cell)
	if strings.IndexAny(strings.TrimSpace(cell), "=+-@＝＋－＠") == 0 {
		return "'" + cell
	}
	return cell
}

// caretLines quotes the line of a mistake, or a stretch of a long one, and underlines it.
func caretLines(mistake *tql.Error) [2]string {
	const reach = 36
	before, wrong, after := mistake.Line()
	visible := func(part string) string { return text.Printable(strings.ReplaceAll(part, "\t", " ")) }
	before, wrong, after = visible(before), runewidth.Truncate(visible(wrong), reach, "…"), visible(after)
	if excess := runewidth.StringWidth(before) - 2*reach; excess > 0 {
		before = runewidth.TruncateLeft(before, excess+reach, "…")
	}
	return [2]string{
		before + wrong + runewidth.Truncate(after, reach, "…"),
		strings.Repeat(" ", runewidth.StringWidth(before)) + strings.Repeat("^", max(1, runewidth.StringWidth(wrong))),
	}
}
