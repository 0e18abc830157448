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
	return &page{Writer: bufio.NewWriter(out), styled: isTerminal(out) && os.Getenv("NO_COLOR") == ""}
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
	widths := make([]int, len(columns))
	for i, one := range columns {
		headings[i], widths[i] = one.heading, runewidth.StringWidth(one.heading)
	}
	for _, row := range rows {
		for i := range row {
			row[i] = text.Printable(row[i])
			widths[i] = max(widths[i], min(runewidth.StringWidth(row[i]), widestColumn))
		}
	}
	if headings[0] != "" {
		p.heading(alignRow(columns, widths, headings))
	}
	for _, row := range rows {
		fmt.Fprintln(p, alignRow(columns, widths, row))
	}
}

func alignRow(columns []column, widths []int, row []string) string {
	cells := make([]string, len(row))
	for i, cell := range row {
		if columns[i].numeric {
			cells[i] = runewidth.FillLeft(cell, widths[i])
		} else {
			cells[i] = runewidth.FillRight(cell, widths[i])
		}
	}
	return strings.TrimRight(strings.Join(cells, "  "), " ")
}
