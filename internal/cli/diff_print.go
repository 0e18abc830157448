package cli

import (
	"strings"

	"github.com/mattn/go-runewidth"

	"tensormorph/internal/report"
	"tensormorph/internal/text"
)

// proseWidth is the same on every terminal, so that the output reads well wherever it is pasted.
const proseWidth = 100

func (d *differ) printDiffs(diffs []*report.Diff) error {
	var answer any = report.Several{Diffs: diffs}
	if len(diffs) == 1 {
		answer = diffs[0]
	}
	return d.print(answer, func(out *page) { out.document(report.Account(diffs, report.Detail{Top: d.top})) })
}

// document leaves out the title, which the first section repeats, and the pictures.
func (p *page) document(document report.Document) {
	for i, section := range document.Sections {
		if section.Picture != nil {
			continue
		}
		if i > 0 {
			p.line("")
		}
		p.section(section)
	}
}

func (p *page) section(section report.Section) {
	if section.Heading != "" {
		p.heading(section.Heading)
	}
	for _, sentence := range section.Sentences {
		p.wrapped("- ", sentence)
	}
	var widest int
	for _, fact := range section.Facts {
		widest = max(widest, runewidth.StringWidth(fact.Label))
	}
	for _, fact := range section.Facts {
		p.wrapped(runewidth.FillRight(fact.Label, widest+2), fact.Text)
	}
	if len(section.Rows) > 0 {
		columns := make([]column, len(section.Columns))
		for i, one := range section.Columns {
			columns[i] = column{one.Heading, one.Numeric}
		}
		p.table(columns, section.Rows)
	}
	for _, note := range section.Notes {
		p.wrapped("", note)
	}
}

// wrapped breaks a text between words, and indents it under its lead.
func (p *page) wrapped(lead, words string) {
	indent := strings.Repeat(" ", runewidth.StringWidth(lead))
	line, gap := lead, ""
	for word := range strings.FieldsSeq(text.Printable(words)) {
		if gap != "" && runewidth.StringWidth(line+gap+word) > proseWidth {
			p.line("%s", line)
			line, gap = indent, ""
		}
		line, gap = line+gap+word, " "
	}
	p.line("%s", line)
}
