package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/align"
)

// mostListed is the rows in a file's table of all tensors. A browser is slow to show more.
const mostListed = 5000

// Account tells of one comparison, or sets several against one base side by side.
func Account(diffs []*Diff, detail Detail) Document {
	if len(diffs) > 1 {
		return accountOfSeveral(diffs, detail)
	}
	d := diffs[0]
	if d.A.Run != "" {
		return d.accountOfRuns(detail)
	}
	names := namesOf(&d.A, &d.B)
	account := Document{Title: names[0] + " → " + names[1]}
	account.add(d.sides(names), Section{Sentences: d.Story}, Section{Facts: d.totals()})
	// A file is read from its top, by someone who may never have used the program, and a terminal from its end.
	if detail.Full {
		account.add(d.terms(), d.gate(detail))
	}
	// Between strangers, a ranking would only order noise.
	if !d.Unrelated {
		account.add(pictured(first(d.Pictures, 1))...)
		account.add(d.quantisation(), d.byRole(detail))
		account.add(d.rankings(detail)...)
		account.add(d.evidence())
		account.add(pictured(d.Pictures[min(1, len(d.Pictures)):])...)
		account.add(d.uncompared(detail), d.proposals(detail))
	}
	account.add(differences("Config", d.Config, detail))
	if detail.Full || detail.Top == 0 {
		metadata := differences("Metadata", d.Metadata, detail)
		metadata.Folded = true
		account.add(metadata)
	}
	if detail.Full {
		account.add(d.everyTensor(), Section{Facts: d.references()})
	} else {
		account.add(d.gate(detail))
	}
	return account
}

func pictured(pictures []Picture) []Section {
	sections := make([]Section, len(pictures))
	for i := range pictures {
		sections[i].Picture = &pictures[i]
	}
	return sections
}

func (d *Diff) sides(names []string) Section {
	section := Section{Facts: []Fact{{"A", names[0] + " (" + d.A.summary() + ")"}, {"B", names[1] + " (" + d.B.summary() + ")"}}}
	if d.Scope != "" {
		section.Notes = []string{d.Scope}
	}
	return section
}

func (d *Diff) references() []Fact {
	return []Fact{{"Reference of A", d.A.Model}, {"Reference of B", d.B.Model}}
}

func (d *Diff) totals() []Fact {
	var statuses []string
	for _, status := range align.Statuses {
		if count := d.Counts[status]; count > 0 {
			statuses = append(statuses, humanize.Comma(int64(count))+" "+status.Label())
		}
	}
	comparable := humanize.Comma(int64(d.Counts[Comparable]))
	facts := []Fact{
		{"Tensors", fmt.Sprintf("%s; %s comparable", cmp.Or(strings.Join(statuses, ", "), "none"), comparable)},
		{"Matched", d.methods()},
		{"Verdicts", tallyOf(d.Verdicts)},
		{"Change", d.Total.Sentence()},
	}
	if count := len(d.Metadata); count > 0 {
		facts = append(facts, Fact{"Metadata", "differs in " + english.Plural(count, "key", "")})
	}
	return slices.DeleteFunc(facts, func(fact Fact) bool { return fact.Text == "" })
}

// methods counts the ways in which the comparable tensors were matched, the commonest first.
func (d *Diff) methods() string {
	const mostWays = 4
	counts := map[string]int{}
	for i := range d.Tensors {
		if one := &d.Tensors[i]; one.Comparable {
			counts[one.How]++
		}
	}
	ways := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], strings.Compare(a, b)) })
	var parts []string
	rest := d.Counts[Comparable]
	for _, way := range first(ways, mostWays) {
		rest -= counts[way]
		words := humanize.Comma(int64(counts[way])) + " " + way
		if method, remark, found := strings.Cut(words, "; "); found {
			words = method + " (" + remark + ")"
		}
		parts = append(parts, words)
	}
	if rest > 0 {
		parts = append(parts, humanize.Comma(int64(rest))+" in other ways")
	}
	return strings.Join(parts, ", ")
}

// Sentence gives the main figures in a line. It is empty if nothing was read.
func (f Figures) Sentence() string {
	switch {
	case f.Pair == nil:
		return ""
	case !f.HasChanged():
		return "none in " + english.Plural(int(f.Pair.Count()), "weight", "")
	case f.Pair.Changed == 0:
		return f.text("new_nonfinite") + " new NaN or Inf, and no other change"
	}
	sentence := fmt.Sprintf("relf %s, participation %s; cosine %s, RMS ratio %s; %s changed, by up to %s",
		f.text("relf"), f.text("participation"), f.text("cosine"), f.text("rms_ratio"), f.text("changed"), f.text("max_change"))
	if f.Pair.NewNonFinite > 0 {
		sentence += "; " + f.text("new_nonfinite") + " new NaN or Inf"
	}
	return sentence
}

// uncompared lists changes of shape first, and with headers alone the changes of type too.
func (d *Diff) uncompared(detail Detail) Section {
	var listed []*Tensor
	loneBuffers := map[align.Status]int{}
	for i := range d.Tensors {
		switch one := &d.Tensors[i]; {
		case one.Buffer && (one.Status == align.OnlyInA || one.Status == align.OnlyInB) && detail.Top > 0:
			loneBuffers[one.Status]++
		case !one.Comparable, d.HeadersOnly && one.Status != align.Identical:
			listed = append(listed, one)
		}
	}
	order := []align.Status{align.ShapeChanged, align.OnlyInB, align.OnlyInA}
	rankOf := func(one *Tensor) int { return (slices.Index(order, one.Status) + len(order) + 1) % (len(order) + 1) }
	slices.SortStableFunc(listed, func(a, b *Tensor) int { return rankOf(a) - rankOf(b) })
	section := Section{Heading: "Not compared", Columns: []Column{{Heading: "Tensor", Code: true}, {Heading: "Status"}, {Heading: "A"}, {Heading: "B"}}}
	if d.HeadersOnly {
		section.Heading = "Headers that differ"
	}
	for _, one := range first(listed, detail.Top) {
		status := one.Status.Label()
		if !one.Comparable && !slices.Contains(order, one.Status) {
			status = "unreadable"
		}
		name := *cmp.Or(one.NameA, one.NameB, &one.Path)
		section.Rows = append(section.Rows, []string{name, status, headerText(one.DTypeA, one.ShapeA), headerText(one.DTypeB, one.ShapeB)})
	}
	section.noteRest(len(listed))
	for _, status := range order {
		if count := loneBuffers[status]; count > 0 {
			section.Notes = append(section.Notes, fmt.Sprintf("Not learned, and %s: %s.", status.Label(), english.Plural(count, "buffer", "")))
		}
	}
	return section
}

func (d *Diff) proposals(detail Detail) Section {
	section := Section{
		Heading: "Doubtful matches, not used",
		Columns: []Column{{Heading: "A", Code: true}, {Heading: "B", Code: true}, {Heading: "Why"}},
	}
	for _, proposal := range first(d.Proposals, detail.Top) {
		section.Rows = append(section.Rows, []string{proposal.A, proposal.B, proposal.Reason})
	}
	section.noteRest(len(d.Proposals))
	if len(d.Proposals) > 0 {
		override, _ := json.Marshal(d.Proposals[0].Override) // of two strings and a flag
		section.Notes = append(section.Notes, "To accept the first, give --mapping a file that holds:",
			fmt.Sprintf(`{"version":1,"overrides":[%s]}`, override))
	}
	return section
}

func differences(heading string, all []Difference, detail Detail) Section {
	width := 32
	if detail.Full || detail.Top == 0 {
		width = 200
	}
	// A setting that has another value matters more than one which only a newer library writes.
	isLopsided := func(one Difference) bool { return one.A == nil || one.B == nil }
	all = slices.Concat(
		slices.DeleteFunc(slices.Clone(all), isLopsided),
		slices.DeleteFunc(slices.Clone(all), func(one Difference) bool { return !isLopsided(one) }),
	)
	section := Section{Heading: heading, Columns: []Column{{Heading: "Key", Code: true}, {Heading: "A"}, {Heading: "B"}}}
	for _, one := range first(all, detail.Top) {
		section.Rows = append(section.Rows, []string{one.Key, settingText(one.A, width), settingText(one.B, width)})
	}
	section.noteRest(len(all))
	return section
}

// gate is empty unless the Diff was held to a Tolerance.
func (d *Diff) gate(detail Detail) Section {
	switch {
	case d.Failures == nil:
		return Section{}
	case len(d.Failures) == 0:
		return Section{Sentences: []string{"Passed: no tensor is beyond the tolerance."}}
	}
	section := Section{
		Heading: "Failed: " + english.Plural(len(d.Failures), "tensor", "") + " beyond the tolerance",
		Columns: []Column{{Heading: "Tensor", Code: true}, {Heading: "Why"}},
	}
	for _, failure := range first(d.Failures, detail.Top) {
		section.Rows = append(section.Rows, []string{failure.Path, failure.Reason})
	}
	section.noteRest(len(d.Failures))
	return section
}

func (d *Diff) everyTensor() Section {
	figures := []string{"relf", "participation", "changed"}
	section := Section{
		Heading: "Every tensor", Folded: true,
		Columns: slices.Concat(
			[]Column{{Heading: "In A", Code: true}, {Heading: "In B", Code: true}, {Heading: "Status"}, {Heading: "Matched"}},
			figureColumns(figures), []Column{{Heading: "Verdict"}},
		),
	}
	for _, one := range first(d.Tensors, mostListed) {
		judged := absent
		if one.Figures.Pair != nil {
			judged = one.verdictText()
		}
		names := []string{*cmp.Or(one.NameA, new(absent)), *cmp.Or(one.NameB, new(absent)), one.Status.Label(), one.How}
		section.Rows = append(section.Rows, slices.Concat(names, one.Figures.texts(figures), []string{judged}))
	}
	section.noteRest(len(d.Tensors))
	return section
}
