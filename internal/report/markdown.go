package report

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"tensormorph/internal/text"
)

// markdownFile keeps its pictures at the end, so that the text above them can be read and copied.
type markdownFile struct {
	bytes.Buffer
	pictures []*Picture
}

func (d Document) markdown() []byte {
	var file markdownFile
	file.paragraph("# " + prose(d.Title))
	for _, section := range d.Sections {
		file.section(section)
	}
	for i, picture := range file.pictures {
		fmt.Fprintf(&file, "[picture-%d]: %s\n", i+1, picture.dataURL())
	}
	return file.Bytes()
}

func (f *markdownFile) paragraph(lines ...string) {
	if len(lines) > 0 {
		f.WriteString(strings.Join(lines, "\n") + "\n\n")
	}
}

func (f *markdownFile) section(s Section) {
	if s.Folded {
		f.paragraph("<details><summary>" + prose(s.Heading) + "</summary>")
		defer f.paragraph("</details>")
	} else if s.Heading != "" {
		f.paragraph("## " + prose(s.Heading))
	}
	for _, sentence := range s.Sentences {
		f.paragraph(prose(sentence))
	}
	var facts []string
	for _, fact := range s.Facts {
		facts = append(facts, "- **"+prose(fact.Label)+":** "+prose(fact.Text))
	}
	f.paragraph(facts...)
	if len(s.Rows) > 0 {
		f.table(s.Columns, s.Rows)
	}
	if s.Picture != nil {
		f.pictures = append(f.pictures, s.Picture)
		f.paragraph(fmt.Sprintf("![%s][picture-%d]", prose(s.Picture.Description), len(f.pictures)))
	}
	for _, note := range s.Notes {
		f.paragraph(prose(note))
	}
}

func (f *markdownFile) table(columns []Column, rows [][]string) {
	line := func(cellOf func(int, Column) string) string {
		cells := make([]string, len(columns))
		for i, column := range columns {
			cells[i] = cellOf(i, column)
		}
		return "| " + strings.Join(cells, " | ") + " |"
	}
	lines := []string{
		line(func(_ int, column Column) string { return prose(column.Heading) }),
		line(func(_ int, column Column) string {
			if column.Numeric {
				return "--:"
			}
			return "---"
		}),
	}
	for _, row := range rows {
		lines = append(lines, line(func(i int, column Column) string {
			if column.Code {
				return code(row[i])
			}
			return prose(row[i])
		}))
	}
	f.paragraph(lines...)
}

var (
	// markup includes what begins a list or a rule, and what GitHub would turn into a link or a mention.
	markup     = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#$@]|^[-+=]|://")
	listNumber = regexp.MustCompile(`^(\d+)([.)] )`)
)

func prose(words string) string {
	escaped := markup.ReplaceAllString(strings.TrimSpace(text.Printable(words)), `\$0`)
	return listNumber.ReplaceAllString(escaped, `$1\$2`)
}

// code falls back to prose for what a code span in a table cannot hold.
func code(words string) string {
	words = text.Printable(words)
	if strings.TrimSpace(words) == "" || strings.ContainsAny(words, "`|<") {
		return prose(words)
	}
	return "`" + words + "`"
}
