package ask

import (
	"regexp"
	"strconv"
	"strings"

	"tensormorph/internal/metric"
)

// quantity is a number with what follows it: 10, 1.5M, 2 GiB, 50%.
type quantity struct {
	value  float64
	suffix string // as TQL writes it
	unit   metric.Unit
}

func (q quantity) String() string {
	const longestPlain = 12
	digits := strconv.FormatFloat(q.value, 'f', -1, 64)
	if len(digits) > longestPlain {
		digits = strconv.FormatFloat(q.value, 'g', -1, 64)
	}
	return digits + q.suffix
}

// whole is the quantity as a count of rows or the number of a layer.
func (q quantity) whole() (int64, bool) {
	const most = 1e9
	return int64(q.value), q.suffix == "" && q.value >= 0 && q.value <= most && q.value == float64(int64(q.value))
}

var suffixes = func() map[string]quantity {
	all := map[string]quantity{}
	for words, meaning := range map[string]quantity{
		"thousand": {suffix: "K", unit: metric.Count}, "million m": {suffix: "M", unit: metric.Count},
		"billion bn b": {suffix: "B", unit: metric.Count}, "% percent": {suffix: "%", unit: metric.Share},
		"kb kilobyte kilobytes": {suffix: "KB", unit: metric.Bytes}, "kib": {suffix: "KiB", unit: metric.Bytes},
		"mb megabyte megabytes": {suffix: "MB", unit: metric.Bytes}, "mib": {suffix: "MiB", unit: metric.Bytes},
		"gb gigabyte gigabytes": {suffix: "GB", unit: metric.Bytes}, "gib": {suffix: "GiB", unit: metric.Bytes},
	} {
		for word := range strings.FieldsSeq(words) {
			all[word] = meaning
		}
	}
	return all
}()

func numberWords() map[string]term {
	words := map[string]term{
		"a dozen|dozen": {kind: number, quantity: quantity{value: 12}},
		"a hundred":     {kind: number, quantity: quantity{value: 100}},
		"half":          {kind: number, quantity: quantity{value: 50, suffix: "%", unit: metric.Share}},
	}
	add := func(phrase string, of kind, value int) {
		words[phrase] = term{kind: of, quantity: quantity{value: float64(value)}}
	}
	small := strings.Fields("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen " +
		"fifteen sixteen seventeen eighteen nineteen")
	for value, word := range small {
		add(word, number, value)
	}
	for i, tens := range strings.Fields("twenty thirty forty fifty sixty seventy eighty ninety") {
		add(tens, number, 20+10*i)
		for units := 1; units < 10; units++ {
			add(tens+" "+small[units], number, 20+10*i+units)
		}
	}
	for hundreds := 1; hundreds < 10; hundreds++ {
		add(small[hundreds]+" hundred", number, 100*hundreds)
	}
	for i, word := range strings.Fields("first second third fourth fifth sixth seventh eighth ninth tenth") {
		add(word, ordinal, i+1)
	}
	for _, word := range []string{"thousand", "million", "billion", "kilobyte", "megabyte", "gigabyte"} {
		one := suffixes[word]
		one.value = 1
		words["a "+word] = term{kind: number, quantity: one}
	}
	return words
}

var numberPattern = regexp.MustCompile(`^(-?(?:\d[\d,]*(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?)([a-z]*)$`)

// numberTerm reads a word of digits, with the suffix that is joined to it.
func numberTerm(word string) (term, bool) {
	parts := numberPattern.FindStringSubmatch(word)
	if parts == nil {
		return term{}, false
	}
	value, err := strconv.ParseFloat(strings.ReplaceAll(parts[1], ",", ""), 64)
	made := term{kind: number}
	isKnown := true
	switch suffix := parts[2]; suffix {
	case "":
	case "st", "nd", "rd", "th":
		made.kind = ordinal
	case "k": // only when joined, since it is also the key projection
		made.quantity = suffixes["thousand"]
	default:
		made.quantity, isKnown = suffixes[suffix]
	}
	made.quantity.value = value
	return made, isKnown && err == nil
}
