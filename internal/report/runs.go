package report

import (
	"math"
	"slices"
	"strings"

	"tensormorph/internal/trace/diverge"
)

// accountOfRuns has no verdicts and no rankings: all that follows a difference differs too, so only the order tells.
func (d *Diff) accountOfRuns(detail Detail) Document {
	names := namesOf(&d.A, &d.B)
	account := Document{Title: names[0] + " → " + names[1]}
	account.add(d.sides(names), Section{Sentences: d.Story}, d.alongThePass(detail))
	account.add(differences("Config", d.Config, detail), d.gate(detail))
	if detail.Full {
		if d.Divergence != nil {
			every := passTable("Every capture", d.Divergence.Pass, mostListed)
			every.Folded = true
			account.add(every)
		}
		account.add(Section{Facts: d.references()})
	}
	return account
}

func (d *Diff) alongThePass(detail Detail) Section {
	switch {
	case d.Divergence == nil:
		return d.uncompared(detail)
	case detail.Top == 0:
		return passTable("Along the pass", d.Divergence.Pass, 0)
	}
	return passTable("Along the pass", d.Divergence.Milestones(), 0)
}

func passTable(heading string, points []diverge.Point, top int) Section {
	if len(points) == 0 {
		return Section{}
	}
	section := Section{
		Heading: heading + ", in " + points[0].StepText(),
		Columns: []Column{
			{Heading: "Capture", Code: true},
			{Heading: "relf", Numeric: true, Explanation: "‖B − A‖ ÷ ‖A‖. ≥ marks a bound from statistics."},
			{Heading: "Largest change", Numeric: true},
			{Heading: "", Code: true},
		},
	}
	var largest float64
	for _, point := range points {
		if point.RelF != nil {
			largest = max(largest, *point.RelF)
		}
	}
	for _, point := range first(points, top) {
		section.Rows = append(section.Rows, []string{point.Name, point.RelFText(), point.ChangeText(), growthBar(&point, largest)})
	}
	section.noteRest(len(points))
	return section
}

// growthBar gives words in its place where a relf does not tell the difference.
func growthBar(point *diverge.Point, largest float64) string {
	const longest = 20
	switch {
	case !point.Differs:
		return ""
	case point.RelF == nil || *point.RelF == 0 || point.NonFinite > 0:
		return point.Evidence()
	}
	return strings.Repeat("█", int(math.Ceil(*point.RelF/largest*longest)))
}

// withDivergence puts the first capture that is beyond the tolerance, in whichever step, before the other failures.
func withDivergence(failures []Failure, found *diverge.Divergence) []Failure {
	switch {
	case found == nil:
		return failures
	case found.Captures == 0:
		return slices.Insert(failures, 0, Failure{Reason: "the runs have no capture in common"})
	case found.Beyond == nil:
		return failures
	}
	reason := "in " + found.Beyond.StepText() + ", " + found.Beyond.Evidence()
	return slices.Insert(failures, 0, Failure{Path: found.Beyond.Path, Reason: reason})
}
