package ask

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"tensormorph/internal/text"
)

const (
	shapeSyntax   = `\d+(?: ?[x×] ?\d+)+`
	longestPhrase = 5
	// mostUnknown words are named in a remark.
	mostUnknown = 8
)

var (
	wordPattern = regexp.MustCompile(strings.Join([]string{
		`"[^"]+"`, "`[^`]+`", `\B'[^']+'\B`,
		shapeSyntax, `\d{1,3}(?:,\d{3})+\b`,
		`(?:\B-)?(?:\d+(?:\.\d+)?|\B\.\d+)(?:[eE][-+]?\d+)?\pL*\b`,
		`'s\b`, `[\pL*/_][\pL\d*/_]*(?:'t\b)?(?:\.[\pL\d*/_]+)*`,
		`[<>=!]=`, `\.\.`, `\S`,
	}, "|"))
	quotes       = strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'", "−", "-")
	shapePattern = regexp.MustCompile("^" + shapeSyntax + "$")
	numbersIn    = regexp.MustCompile(`\d+`)
	// numbered is "layer12" or "experts.3".
	numbered = regexp.MustCompile(`(?i)^((?:layer|expert|block)s?)[._]?(\d+)$`)
)

// split cuts a question into words as they were typed.
func split(question string) (words []string) {
	question = quotes.Replace(question)
	endsInDigit := false
	for _, place := range wordPattern.FindAllStringIndex(question, -1) {
		word, rest := question[place[0]:place[1]], strings.TrimSpace(question[place[1]:])
		switch {
		case word == "-" && endsInDigit && strings.IndexAny(rest, "0123456789") == 0:
			words = append(words, "to")
		case word == "-" && isBetweenLetters(question, place[0]):
		case slices.Contains([]string{"?", ".", ":", "'s"}, word):
		case word == "!" && strings.Trim(rest, "?!") == "":
		default:
			words = append(words, pieces(word)...)
		}
		endsInDigit = strings.ContainsAny(word[len(word)-1:], "0123456789")
	}
	return words
}

func isBetweenLetters(question string, at int) bool {
	return at > 0 && at+1 < len(question) && question[at-1] != ' ' && question[at+1] != ' '
}

// pieces takes apart what only looks like a tensor's name: layer.12, nan_count, q/k/v.
func pieces(word string) []string {
	if parts := numbered.FindStringSubmatch(word); parts != nil {
		return parts[1:]
	}
	field := strings.TrimPrefix(strings.ToLower(word), "tensor.")
	if isPhrase(strings.ReplaceAll(field, "_", " "), figureWord) {
		return strings.Split(field, "_")
	}
	choices := strings.Split(word, "/")
	isOther := func(choice string) bool { return !isPhrase(choice, class, property) }
	if len(choices) > 1 && !slices.ContainsFunc(choices, isOther) {
		return strings.Fields(strings.Join(choices, " / "))
	}
	return []string{word}
}

func isPhrase(phrase string, kinds ...kind) bool {
	found, _ := lookUp(phrase)
	return slices.Contains(kinds, found.kind)
}

func lookUp(phrase string) (term, bool) {
	lower := strings.ToLower(phrase)
	found, ok := lexicon[lower]
	// Two letters are too few to be a plural: "vs" is not several v.
	if singular, isPlural := strings.CutSuffix(lower, "s"); !ok && isPlural && len(singular) > 2 {
		found, ok = lexicon[singular]
		ok = ok && found.kind != number && found.kind != ordinal
	}
	found.plural = strings.HasSuffix(lower, "s")
	return found, ok
}

// terms gives each word its meaning, the longest phrase first, and lists the words that have none.
func (o Outline) terms(words []string) (terms []term, unknown []string) {
	after := ""
	for at := 0; at < len(words) && len(unknown) <= mostUnknown; {
		var previous *term
		if len(terms) > 0 {
			previous = &terms[len(terms)-1]
		}
		next, length := o.nextTerm(words[at:], previous)
		next.typed, next.from, next.to = strings.Join(words[at:at+length], " "), at, at+length
		at = next.to
		suffix, isSuffix := suffixes[strings.ToLower(next.typed)]
		switch {
		case isSuffix && previous != nil && previous.kind == number && previous.quantity.suffix == "":
			suffix.value = previous.quantity.value
			previous.quantity, previous.typed, previous.to = suffix, previous.typed+" "+next.typed, at
		case next.kind == noKind:
			unknown = append(unknown, next.typed)
		case next.spelt("on") && at == len(words):
			terms = append(terms, term{kind: onward, occurrence: next.occurrence}) // "from layer 10 on"
		case next.kind == preposition:
			after = strings.ToLower(next.typed)
		case next.kind == filler, next.kind == quantifier && after != "":
		default:
			next.after, after = after, ""
			terms = append(terms, next)
		}
	}
	return terms, unknown
}

func (o Outline) nextTerm(words []string, previous *term) (next term, length int) {
	word := words[0]
	if len(word) > 2 && strings.ContainsAny(word[:1], "\"'`") {
		return term{kind: name, sign: word[1 : len(word)-1]}, 1
	}
	if previous != nil && previous.kind == naming {
		return term{kind: name, sign: word}, 1
	}
	for length := min(longestPhrase, len(words)); length > 0; length-- {
		if found, ok := lookUp(strings.Join(words[:length], " ")); ok {
			return found, length
		}
	}
	if place := slices.IndexFunc(o.dtypes, func(known string) bool { return strings.EqualFold(known, word) }); place >= 0 {
		return dtype(o.dtypes[place]), 1
	}
	if found, ok := numberTerm(strings.ToLower(word)); ok {
		return found, 1
	}
	if len(word) > 1 && strings.ContainsAny(word, "_.*/") && strings.Trim(word[:1], "-.0123456789") != "" {
		return term{kind: name, sign: word}, 1
	}
	if shapePattern.MatchString(word) {
		return being(formFacet, "tensor.shape == ["+strings.Join(numbersIn.FindAllString(word, -1), ", ")+"]"), 1
	}
	if o.hasNameWith(word) {
		return term{kind: name, sign: word}, 1
	}
	return term{}, 1
}

// unknownWords names the words, each with the known one that it may be a slip for.
func unknownWords(words []string) error {
	const shortestSlip = 5
	known := slices.Sorted(maps.Keys(lexicon))
	var named []string
	for _, word := range words[:min(len(words), mostUnknown)] {
		entry := quoted(word)
		place := slices.IndexFunc(known, func(phrase string) bool {
			lower := strings.ToLower(word)
			isCandidate := lower[0] == phrase[0] && lexicon[phrase].kind != filler
			return isCandidate && (text.IsTypoOf(lower, phrase) || text.IsTypoOf(strings.TrimSuffix(lower, "s"), phrase))
		})
		if place >= 0 && len(word) >= shortestSlip {
			entry += " (perhaps " + quoted(known[place]) + ")"
		}
		if !slices.Contains(named, entry) {
			named = append(named, entry)
		}
	}
	if len(words) > mostUnknown {
		named = append(named, "and more")
	}
	return errors.New(strings.Join(named, ", "))
}

func quoted(typed string) string { return "“" + text.Printable(typed) + "”" }
