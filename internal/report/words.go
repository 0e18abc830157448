package report

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/mattn/go-runewidth"

	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/metric"
	"tensormorph/internal/tensor"
	"tensormorph/internal/text"
)

// absent stands for what a side lacks.
const absent = "–"

// text marks a figure of only some values as an estimate, unless it is a bound.
func (f Figures) text(id string) string {
	declared, _ := metric.Find(id)
	value := declared.Of(f.Subject)
	if f.PairPartial {
		value.Bound = cmp.Or(value.Bound, metric.About)
	}
	switch {
	case !value.Defined:
		return absent
	case declared.Unit == metric.Plain:
		return string(value.Bound) + strconv.FormatFloat(value.Number, 'g', 3, 64)
	}
	return value.Text(declared.Unit)
}

func (f Figures) texts(ids []string) []string {
	cells := make([]string, len(ids))
	for i, id := range ids {
		cells[i] = f.text(id)
	}
	return cells
}

// HasChanged is false where nothing is known.
func (f Figures) HasChanged() bool {
	return f.Subject != nil && f.Pair != nil && (f.Pair.Changed > 0 || f.Pair.NewNonFinite > 0)
}

func figureColumns(ids []string) []Column {
	columns := make([]Column, len(ids))
	for i, id := range ids {
		declared, _ := metric.Find(id)
		columns[i] = Column{Heading: declared.Label, Numeric: true, Explanation: declared.Explanation}
		if id == "relf" {
			columns[i].Heading = id // as the story calls it
		}
	}
	return columns
}

// verdictText ends in a question mark while the costly tests could still change it.
func (t *Tensor) verdictText() string {
	words := t.Verdict.Label()
	switch {
	case t.Verdict == verdict.Corrupted:
		words += " (" + t.Figures.text("new_nonfinite") + " NaN or Inf)"
	case t.Rank > 0:
		words += " (" + strconv.Itoa(t.Rank) + ")"
	case t.Permutation != nil:
		words += " " + t.Permutation.Unit + "s"
	}
	if t.Provisional {
		words += "?"
	}
	return words
}

// tallyOf lists verdicts with their counts, the gravest first.
func tallyOf(verdicts map[verdict.Kind]int) string {
	var parts []string
	for _, kind := range verdict.Kinds {
		if verdicts[kind] > 0 {
			parts = append(parts, humanize.Comma(int64(verdicts[kind]))+" "+kind.Label())
		}
	}
	return strings.Join(parts, ", ")
}

// mainVerdict is the commonest among what changed, unless something is corrupted.
func mainVerdict(verdicts map[verdict.Kind]int) string {
	changed := maps.Clone(verdicts)
	delete(changed, verdict.Unchanged)
	switch {
	case len(verdicts) == 0:
		return absent
	case len(changed) == 0:
		return verdict.Unchanged.Label()
	case changed[verdict.Corrupted] > 0:
		return verdict.Corrupted.Label()
	}
	commonest := slices.MaxFunc(verdict.Kinds, func(a, b verdict.Kind) int { return changed[a] - changed[b] })
	if len(changed) > 1 {
		return commonest.Label() + " and others"
	}
	return commonest.Label()
}

func headerText(dtype *string, shape []int64) string {
	if dtype == nil {
		return absent
	}
	return *dtype + " " + tensor.Shape(shape).String()
}

func settingText(value any, width int) string {
	words, isText := value.(string)
	if value == nil {
		return absent
	}
	if !isText {
		encoded, _ := json.Marshal(value) // it was read from JSON, or is a number
		words = string(encoded)
	}
	return runewidth.Truncate(words, width, "…")
}

func (s *Side) summary() string {
	if s.Run != "" {
		return s.Format + ", " + s.Run
	}
	facts := []string{strings.TrimSpace(s.Format + " " + s.DType), english.Plural(int(s.Parameters), "parameter", ""), humanize.IBytes(uint64(s.Bytes))}
	if s.Commit != nil {
		const shortCommit = 7
		if short := (*s.Commit)[:min(len(*s.Commit), shortCommit)]; !strings.Contains(s.Label, short) {
			facts = append(facts, "at "+short)
		}
	}
	return strings.Join(facts, ", ")
}

// namesOf are the sides' labels, or the ends of their references where labels would not tell them apart.
func namesOf(sides ...*Side) []string {
	names := make([]string, len(sides))
	for i, side := range sides {
		references := []string{side.Model}
		for _, other := range sides {
			if other.Label == side.Label && other.Model != side.Model {
				references = append(references, other.Model)
			}
		}
		if names[i] = side.Label; len(references) > 1 {
			names[i] = text.DistinctEnds(references...)[0]
		}
	}
	return names
}
