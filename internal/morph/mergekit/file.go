package mergekit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/fault"
	"tensormorph/internal/morph/ops"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/text"
)

// file gathers what there is to say about one YAML file. Reading goes on after a failure, with empty values, and the
// first failure is the one reported.
type file struct {
	name    string
	failure error
	ignored []*ignored
	// current is the method of the config that is being read, once that is known.
	current *ops.Operation
}

// ignored is a setting that has no effect, with all the lines that it stands in for one reason.
type ignored struct {
	key, why, cure string
	lines          []int
}

func (f *file) at(line int, format string, args ...any) *fault.Error {
	return fault.New(f.name, "line %d: %s", line, fmt.Sprintf(format, args...))
}

// refusal is a failure that is already recorded, and only awaits its cure.
type refusal struct{ failure *fault.Error }

func (r refusal) withCure(format string, args ...any) { r.failure.Cure = fmt.Sprintf(format, args...) }

func (f *file) refuse(line int, format string, args ...any) refusal {
	problem := f.at(line, format, args...)
	if f.failure == nil {
		f.failure = problem
	}
	return refusal{problem}
}

func (i *ignored) withCure(cure string) { i.cure = cure }

func (f *file) ignore(line int, key, format string, args ...any) *ignored {
	why := fmt.Sprintf(format, args...)
	at := slices.IndexFunc(f.ignored, func(i *ignored) bool { return i.key == key && i.why == why })
	if at < 0 {
		at, f.ignored = len(f.ignored), append(f.ignored, &ignored{key: key, why: why, cure: "it can be removed"})
	}
	f.ignored[at].lines = append(f.ignored[at].lines, line)
	return f.ignored[at]
}

func (f *file) notices() (notices []error) {
	slices.SortStableFunc(f.ignored, func(a, b *ignored) int { return cmp.Compare(slices.Min(a.lines), slices.Min(b.lines)) })
	for _, i := range f.ignored {
		lines := slices.Compact(slices.Sorted(slices.Values(i.lines)))
		others := ""
		if len(lines) > 1 {
			others = " and " + english.Plural(len(lines)-1, "other", "")
		}
		notice := fault.New(f.name, "line %d%s: %s has no effect, since %s", lines[0], others, shown(i.key), i.why)
		notices = append(notices, notice.WithCure("%s", i.cure))
	}
	return notices
}

// shown makes the user's text fit into a message.
func shown(written string) string { return text.Printable(fmt.Sprintf("%.120s", written)) }

// is reports whether a value is there and of a kind, and refuses one of another.
func (f *file) is(v *value, what string, wanted kind) bool {
	if v != nil && v.kind != wanted {
		f.refuse(v.line, "%s should be %s, and is %s", what, wanted, v.describe()).
			withCure("check the indentation, and that a space follows each colon and dash")
	}
	return v != nil && v.kind == wanted
}

func (v *value) describe() string {
	if v.kind == aScalar {
		return fmt.Sprintf("%.60q", v.text)
	}
	return string(v.kind)
}

func (f *file) text(v *value, what string) string {
	if !f.is(v, what, aScalar) {
		return ""
	}
	return v.text
}

// items refuses a list with an empty item.
func (f *file) items(v *value, what string) []*value {
	if !f.is(v, what, aList) {
		return nil
	}
	if slices.Contains(v.items, nil) {
		f.refuse(v.line, "the list of %s has an empty item", what).withCure("fill it in, or remove it")
		return nil
	}
	return v.items
}

// number also reads those in quotes, and 1e-5, which YAML 1.1 takes for a text.
func (f *file) number(v *value, what string) float64 {
	number, err := strconv.ParseFloat(strings.ReplaceAll(strings.TrimSpace(f.text(v, what)), "_", ""), 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		f.refuse(v.line, "%s should be a number, and is %s", what, v.describe()).withCure("write one such as 0.5")
		return 0
	}
	return number
}

func (f *file) whole(v *value, what string) int64 {
	if v == nil {
		return 0
	}
	number := f.number(v, what)
	if number != math.Trunc(number) || number < 0 || number > 1<<53 {
		f.refuse(v.line, "%s cannot be %s", what, shown(v.text)).withCure("write a whole number from 0")
		return 0
	}
	return int64(number)
}

func (f *file) truth(v *value, what string) bool {
	if v == nil {
		return false
	}
	switch strings.ToLower(v.text) {
	case "true", "yes", "on", "1", "1.0":
		return true
	case "false", "no", "off", "0", "0.0":
	default:
		f.refuse(v.line, "%s is a switch, and is given %s", what, v.describe()).withCure("write true or false")
	}
	return false
}

// hasFields refuses a value that is no mapping, or has a field that is none of the known ones. A setting that only
// stands in the wrong place is ignored by mergekit, and published configs are full of those, so it gets a notice.
func (f *file) hasFields(v *value, what string, known ...string) bool {
	if !f.is(v, what, aMapping) {
		return false
	}
	for _, e := range v.entries {
		if !slices.Contains(known, e.key) && !f.excuse(e, what) {
			f.refuse(e.line, "%s has no field %.60q", what, e.key).withCure("%s", recipe.Suggest(e.key, known))
		}
	}
	return true
}

// withoutEffect says why, for the settings that change no value wherever they stand.
var withoutEffect = map[string]string{
	"int8_mask":       "it only saves memory in mergekit",
	"embed_slerp":     "mergekit no longer reads it",
	"residual_weight": "mergekit never uses it",
}

// misplaceable are the fields, beside the parameters, that people put where mergekit does not look for them.
var misplaceable = []string{"base_model", "chat_template", "dtype", "layer_range", "merge_method", "out_dtype", "tokenizer", "tokenizer_source"}

func (f *file) excuse(e entry, within string) bool {
	switch {
	case withoutEffect[e.key] != "":
		f.ignore(e.line, e.key, "%s", withoutEffect[e.key])
	case slices.Contains(misplaceable, e.key):
		f.ignore(e.line, e.key, "mergekit does not look for it in %s", within).withCure("check its indentation")
	case isParameter(e.key) && e.key != seedKey && f.current != nil && declaration(f.current, e.key) == nil:
		f.ignore(e.line, e.key, "%s does not use it", f.current.ID)
	case isParameter(e.key):
		f.ignore(e.line, e.key, "mergekit looks for it only under parameters").withCure("move it there if it is meant")
	default:
		return false
	}
	return true
}
