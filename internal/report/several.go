package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/metric"
)

// accountOfSeveral numbers the models, since their names would be too wide as headings.
func accountOfSeveral(diffs []*Diff, detail Detail) Document {
	base := diffs[0]
	sides := []*Side{&base.A}
	for _, d := range diffs {
		sides = append(sides, &d.B)
	}
	names := namesOf(sides...)
	account := Document{Title: fmt.Sprintf("%s against %s", english.Plural(len(diffs), "model", ""), names[0])}
	heading := Section{Facts: []Fact{{"Base", names[0] + " (" + base.A.summary() + ")"}}}
	if base.Scope != "" {
		heading.Notes = []string{base.Scope}
	}
	account.add(heading)
	if base.A.Run == "" {
		account.add(modelTable(diffs, names[1:]), roleTable(diffs, detail))
	}
	for i, d := range diffs {
		account.add(Section{Heading: fmt.Sprintf("%d. %s", i+1, names[i+1]), Sentences: d.Story})
		if !d.Unrelated {
			account.add(pictured(first(d.Pictures, 1))...)
		}
		account.add(d.gate(detail))
	}
	return account
}

func modelTable(diffs []*Diff, names []string) Section {
	figures := []string{"relf", "participation"}
	section := Section{Columns: slices.Concat(
		[]Column{{Heading: "#", Numeric: true}, {Heading: "Model", Code: true}, {Heading: "Size", Numeric: true}},
		[]Column{{Heading: "Bits", Numeric: true, Explanation: "Bits per weight."}, {Heading: "Compared", Numeric: true}},
		figureColumns(figures), []Column{{Heading: "Verdict"}},
	)}
	for i, d := range diffs {
		judged := mainVerdict(d.Verdicts)
		if d.Unrelated {
			judged = "not a version of the base"
		}
		compared := humanize.Comma(int64(d.Counts[Comparable])) + " of " + humanize.Comma(int64(len(d.Tensors)))
		facts := []string{strconv.Itoa(i + 1), names[i], humanize.IBytes(uint64(d.B.Bytes)), d.B.BitsPerWeight.Text(metric.Bits), compared}
		section.Rows = append(section.Rows, slices.Concat(facts, d.Total.texts(figures), []string{judged}))
	}
	return section
}

func roleTable(diffs []*Diff, detail Detail) Section {
	section := Section{Heading: "relf by role, with participation", Columns: []Column{{Heading: "Role", Code: true}}}
	var rows [][]string
	for i, d := range diffs {
		section.Columns = append(section.Columns, Column{Heading: strconv.Itoa(i + 1), Numeric: true})
		for _, role := range d.Roles {
			if role.Figures.Pair == nil {
				continue
			}
			place := slices.IndexFunc(rows, func(row []string) bool { return row[0] == role.Name })
			if place < 0 {
				place, rows = len(rows), append(rows, append([]string{role.Name}, slices.Repeat([]string{absent}, len(diffs))...))
			}
			rows[place][i+1] = "unchanged"
			if role.Figures.HasChanged() {
				rows[place][i+1] = fmt.Sprintf("%s (%s)", role.Figures.text("relf"), role.Figures.text("participation"))
			}
		}
	}
	section.Rows = first(rows, 2*detail.Top)
	section.noteRest(len(rows))
	return section
}
