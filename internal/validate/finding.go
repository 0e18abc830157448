package validate

import (
	"cmp"
	"slices"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// Severity says how much a finding matters.
type Severity string

// The severities.
const (
	Error   Severity = "error"   // the model will not load, or will compute nonsense
	Warning Severity = "warning" // seldom seen in a healthy model
	Info    Severity = "info"    // often intended
)

var severities = []Severity{Error, Warning, Info}

// Finding is one thing that is wrong, or odd, and where.
type Finding struct {
	Severity Severity
	Code     string
	// Problem has a Subject only if the finding is about a file.
	Problem fault.Error
	// Node is nil if the finding has no place in the graph.
	Node *model.Node
	// Coordinates index Node. Fewer than it has axes name a row, and none the whole.
	Coordinates []int64
	// Step is the one of a run whose graph holds Node, and Module the one at fault there. Other findings have neither.
	Step   *int64
	Module *string
	// Omitted is set in a summary: the number of findings that it stands for.
	Omitted int
}

// Name is that of the stored tensor in which the finding lies, or empty.
func (f *Finding) Name() string {
	for node := f.Node; node != nil; node = node.Parent {
		if node.Kind == model.KindTensor {
			return node.Name
		}
	}
	return ""
}

// Subject is the file at fault, or else the place, by its stored name if it has one.
func (f *Finding) Subject() string {
	if f.Problem.Subject != "" || f.Node == nil {
		return f.Problem.Subject
	}
	return cmp.Or(f.Node.Name, f.Node.Path) + bracketed(f.Coordinates)
}

// Reference selects the finding's node and cell, or is empty.
func (f *Finding) Reference() string {
	if f.Node == nil {
		return ""
	}
	return f.Node.Address + bracketed(f.Coordinates)
}

func bracketed(coordinates []int64) string {
	if len(coordinates) == 0 {
		return ""
	}
	return tensor.Subscript(coordinates)
}

// Report is the findings of one run: errors, then warnings, then infos, and within those by code and in the tree's order.
type Report struct {
	Findings []Finding
	// The counts include the findings that summaries stand for.
	Errors, Warnings, Infos int
	// Checked counts the tensors whose values were checked, and Tensors all that there are.
	Checked, Tensors int
	// Steps counts those of a run that were checked, and Captures all that they hold.
	Steps, Captures int
}

// MostOfOneKind is how many findings of one severity and code a report lists, unless it is asked for all.
const MostOfOneKind = 20

func newReport(findings []Finding, options Options) Report {
	findings = slices.DeleteFunc(findings, func(f Finding) bool { return slices.Contains(options.Ignore, f.Code) })
	slices.SortStableFunc(findings, compareKinds)
	var report Report
	counts := map[Severity]*int{Error: &report.Errors, Warning: &report.Warnings, Info: &report.Infos}
	for len(findings) > 0 {
		first := findings[0]
		count := slices.IndexFunc(findings, func(f Finding) bool { return compareKinds(f, first) != 0 })
		if count < 0 {
			count = len(findings)
		}
		*counts[first.Severity] += count
		if options.All || count <= MostOfOneKind {
			report.Findings = append(report.Findings, findings[:count]...)
		} else {
			report.Findings = append(report.Findings, findings[:MostOfOneKind]...)
			report.Findings = append(report.Findings, summaryOf(first, count-MostOfOneKind))
		}
		findings = findings[count:]
	}
	return report
}

func compareKinds(a, b Finding) int {
	return cmp.Or(
		cmp.Compare(slices.Index(severities, a.Severity), slices.Index(severities, b.Severity)),
		cmp.Compare(a.Code, b.Code),
	)
}

func summaryOf(like Finding, omitted int) Finding {
	problem := fault.New("", "and %s more of this kind", humanize.Comma(int64(omitted))).
		WithCure("`tmorph validate --all` lists them")
	return Finding{Severity: like.Severity, Code: like.Code, Problem: *problem, Omitted: omitted}
}
