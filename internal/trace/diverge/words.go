package diverge

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/format/tmrun"
)

// Story tells the divergence in a few sentences, the one that matters most first.
func (d *Divergence) Story() []string {
	story := d.findings()
	if t := d.Tokens; t != nil {
		story = append(story, fmt.Sprintf(
			"The runs were given other tokens, first in step %d at position %d of sequence %d: %s in A, %s in B.",
			t.StepA, t.Position, t.Batch, quoted(t.A), quoted(t.B)))
	}
	if d.Light > 0 {
		which := "The captures"
		if d.Light < d.Captures {
			which = fmt.Sprintf("%s of the %s", humanize.Comma(int64(d.Light)), english.Plural(d.Captures, "capture", ""))
		}
		story = append(story, which+" were compared by their statistics, which give lower bounds and can miss a difference. "+
			`The level "full" settles it.`)
	}
	return append(story, d.Notes...)
}

func (d *Divergence) findings() []string {
	switch {
	case d.Captures == 0:
		return []string{"The runs have no capture in common, so nothing was compared."}
	case d.First == nil && d.Light > 0:
		return []string{fmt.Sprintf("No difference shows in %s of %s.", english.Plural(d.Captures, "capture", ""), english.Plural(d.Steps, "step", ""))}
	case d.First == nil:
		return []string{fmt.Sprintf("The runs agree exactly in %s of %s.", english.Plural(d.Captures, "capture", ""), english.Plural(d.Steps, "step", ""))}
	}
	story := []string{fmt.Sprintf("The runs first diverge in %s at %s: %s.", d.First.StepText(), d.First.Name, d.First.Evidence())}
	switch {
	case d.Tolerance == Tolerance{}, d.First.RelF == nil && d.First.isAt(d.Beyond):
	case d.Beyond == nil:
		story = append(story, fmt.Sprintf("No capture is known to be beyond %s.", d.Tolerance))
	case d.Beyond.isAt(d.First):
		story = append(story, fmt.Sprintf("That is already beyond %s.", d.Tolerance))
	default:
		story = append(story, fmt.Sprintf("They are first beyond %s in %s at %s: %s.",
			d.Tolerance, d.Beyond.StepText(), d.Beyond.Name, d.Beyond.Evidence()))
	}
	if peak := d.peak(); peak != nil && !peak.isAt(d.First) && !peak.isAt(d.Beyond) {
		story = append(story, fmt.Sprintf("In that step the error is largest at %s: %s.", peak.Name, peak.Evidence()))
	}
	return story
}

func (d *Divergence) peak() (peak *Point) {
	for i := range d.Pass {
		if point := &d.Pass[i]; point.RelF != nil && *point.RelF > 0 && (peak == nil || *point.RelF > *peak.RelF) {
			peak = point
		}
	}
	return peak
}

// Milestones are the points that show how the error grows: the two firsts, and what each layer and the model hand on.
func (d *Divergence) Milestones() (chosen []Point) {
	for _, point := range d.Pass {
		if point.IsMilestone || point.isAt(d.First) || point.isAt(d.Beyond) {
			chosen = append(chosen, point)
		}
	}
	return chosen
}

func (p *Point) isAt(other *Point) bool {
	return other != nil && p.StepA == other.StepA && p.Order == other.Order
}

// StepText is such as "step 3", or names both where they differ.
func (p *Point) StepText() string {
	if p.StepA == p.StepB {
		return fmt.Sprintf("step %d", p.StepA)
	}
	return fmt.Sprintf("A's step %d and B's step %d", p.StepA, p.StepB)
}

// Evidence says how the sides differ.
func (p *Point) Evidence() string {
	atLeast := ""
	if !p.Exact {
		atLeast = "at least "
	}
	switch {
	case p.Mismatch != "":
		return p.Mismatch
	case p.NonFinite > 0:
		return "they disagree on " + atLeast + humanize.Comma(p.NonFinite) + " NaN or Inf"
	case p.RelF == nil:
		return "it has no relf, and a value changes by " + p.ChangeText()
	case *p.RelF == 0:
		return "the counts of zeros differ"
	case !p.Exact:
		return "relf " + p.RelFText()
	}
	return fmt.Sprintf("relf %s, and values change by up to %s", p.RelFText(), p.ChangeText())
}

// ByStatistics says what the records of two captures of one shape tell of their difference.
func ByStatistics(a, b *tmrun.Capture) string {
	var point Point
	if point.take(gapOfStatistics(new(a.Summary()), new(b.Summary())), a.DType); !point.Differs {
		return "no difference shows"
	}
	return point.Evidence()
}

// RelFText is a dash where there is no figure, and marks a lower bound.
func (p *Point) RelFText() string {
	if p.RelF == nil {
		return "–"
	}
	return p.bounded(percent(*p.RelF))
}

// ChangeText is RelFText for the largest change.
func (p *Point) ChangeText() string {
	if p.MaxChange == nil {
		return "–"
	}
	return p.bounded(fmt.Sprintf("%.3g", *p.MaxChange))
}

func (p *Point) bounded(figure string) string {
	switch {
	case p.Exact:
		return figure
	case !p.Differs:
		return "none seen"
	}
	return "≥" + figure
}

func percent(share float64) string {
	if share >= 1 && share < 1e4 {
		return fmt.Sprintf("%.0f%%", 100*share)
	}
	return fmt.Sprintf("%.3g%%", 100*share)
}

func (t Tolerance) String() string {
	var limits []string
	if t.RelF != nil {
		limits = append(limits, "a relf of "+percent(*t.RelF))
	}
	if t.Change != nil {
		limits = append(limits, fmt.Sprintf("a change of %g", *t.Change))
	}
	return strings.Join(limits, " or ")
}

func quoted(token *string) string {
	if token == nil {
		return "none"
	}
	return fmt.Sprintf("%.40q", *token)
}
