package cli

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"github.com/mattn/go-runewidth"

	"tensormorph/internal/text"
)

// widestColumn keeps one enormous name from padding every other row.
const widestColumn = 90

const pageBuffer = 64 << 10

// page is stdout. An error in writing it shows when it is flushed.
type page struct {
	*bufio.Writer
	styled bool
}

type column struct {
	heading string
	numeric bool
}

func newPage(out *os.File) *page {
	return &page{Writer: bufio.NewWriterSize(out, pageBuffer), styled: isTerminal(out) && os.Getenv("NO_COLOR") == ""}
}

func (p *page) line(format string, args ...any) {
	fmt.Fprintln(p, text.Printable(fmt.Sprintf(format, args...)))
}

func (p *page) heading(title string) {
	if title = text.Printable(title); p.styled {
		title = "\x1b[1m" + title + "\x1b[0m"
	}
	fmt.Fprintln(p, title)
}

// table aligns rows under their headings, if the columns have any.
func (p *page) table(columns []column, rows [][]string) {
	headings := make([]string, len(columns))
	widths, headingLengths := make([]int, len(columns)), make([]int32, len(columns))
	for i, one := range columns {
		headings[i], widths[i] = one.heading, runewidth.StringWidth(one.heading)
		headingLengths[i] = int32(widths[i])
	}
	measures := cellMeasures{}
	lengths := make([]int32, 0, len(rows)*len(columns))
	for _, row := range rows {
		for i := range row {
			shown := measures.of(row[i])
			row[i], lengths = shown.text, append(lengths, shown.width)
			widths[i] = max(widths[i], min(int(shown.width), widestColumn))
		}
	}
	if headings[0] != "" {
		p.heading(string(appendRow(nil, columns, widths, headings, headingLengths)))
	}
	var line []byte
	for _, row := range rows {
		line = append(appendRow(line[:0], columns, widths, row, lengths), '\n')
		lengths = lengths[len(row):]
		_, _ = p.Write(line)
	}
}

// shownCell is a cell as it is safe to print, and the columns of a terminal that it then takes.
type shownCell struct {
	text  string
	width int32
}

// cellMeasures remembers the cells that are slow to measure, since a long table repeats its shapes.
type cellMeasures map[string]shownCell

func (m cellMeasures) of(cell string) shownCell {
	if text.IsPlain(cell) {
		return shownCell{cell, int32(len(cell))}
	}
	shown, known := m[cell]
	if !known {
		shown.text = text.Printable(cell)
		shown.width = int32(runewidth.StringWidth(shown.text))
		m[cell] = shown
	}
	return shown
}

var padding = strings.Repeat(" ", widestColumn)

// appendRow fills cells of the given lengths to the widths of their columns.
func appendRow(line []byte, columns []column, widths []int, row []string, lengths []int32) []byte {
	for i, cell := range row {
		fill := padding[:min(max(0, widths[i]-int(lengths[i])), len(padding))]
		if columns[i].numeric {
			line = append(append(line, fill...), cell...)
		} else {
			line = append(append(line, cell...), fill...)
		}
		line = append(line, "  "...)
	}
	end := len(line)
	for end > 0 && line[end-1] == ' ' {
		end--
	}
	return line[:end]
}
