package text

import (
	"slices"
	"strings"
)

// What a match costs, beyond 0 for whole tokens side by side. A token is a run of letters or of digits.
const (
	costSplit        = 1 // letters typed as one run lie in two tokens: qproj
	costWordGap      = 1 // tokens are skipped at a space
	costPrefix       = 2
	costDisorder     = 3 // the words are in another order, or in several texts
	costAbbreviation = 4
	costGap          = 4 // tokens are skipped within a word
	costInside       = 5
	costLongerNumber = 7
	// CostOfTypo is beyond all other costs together, so that a match's cost divided by it counts its typos.
	CostOfTypo = 1 << 14
	noMatch    = 1 << 22

	shortestInside, shortestTypo = 2, 4
	// longestQuery counts letters and digits.
	longestQuery = 512
	// mostRemembered keeps names that have little in common from filling the memory for nothing.
	mostRemembered = 1 << 14
)

// Fuzzy matches a query against names as an editor's palette does. Each word must be found, as whole tokens, their
// beginnings, abbreviations or with one typo, and in its own order. A word with a * is found letter for letter.
//
// It resumes each text where it parts from the one before, so it is quickest on names in the order of their tree,
// and is not for use by several goroutines.
type Fuzzy struct {
	// The letters and digits of each word, and then of all words as one, with a place for the end after each.
	places   []place
	wordEnds []int
	// literals are the pieces between the stars of each word that is not matched by tokens.
	literals [][]string

	moves  map[string][]move
	trails []trail
}

// place is a state of the match: all before it in its word has been found.
type place struct {
	letter  rune
	isFirst bool
	// runStart and runEnd bound the run of letters or of digits that the place is in.
	runStart, runEnd int
	gap              int32
}

// move is a stretch of the query that one token matches.
type move struct {
	from, to int
	cost     int32
}

// NewFuzzy prepares a query.
func NewFuzzy(query string) *Fuzzy {
	f := &Fuzzy{moves: map[string][]move{}}
	var words []string
	for word := range strings.FieldsSeq(strings.ToLower(query)) {
		if start, _ := nextToken(word, 0); start == len(word) || strings.Contains(word, "*") {
			f.literals = append(f.literals, strings.Split(word, "*"))
			continue
		}
		words = append(words, word)
		f.addPattern(word)
		f.wordEnds = append(f.wordEnds, len(f.places)-1)
	}
	if len(words) > 1 {
		f.addPattern(words...)
	}
	return f
}

func (f *Fuzzy) addPattern(words ...string) {
	first := len(f.places)
	for _, word := range words {
		wordStart := len(f.places)
		for start, end := nextToken(word, 0); start < end; start, end = nextToken(word, end) {
			run := []rune(word[start:end])
			shared := place{runStart: len(f.places), runEnd: len(f.places) + len(run), gap: costGap}
			for _, shared.letter = range run {
				f.places = append(f.places, shared)
			}
		}
		f.places[wordStart].gap = costWordGap
	}
	f.places[first].isFirst, f.places[first].gap = true, 0
	f.places = append(f.places, place{})
}

// Match says whether the texts of one thing hold the query between them. A better match has a lower cost.
func (f *Fuzzy) Match(texts ...string) (cost int, matches bool) {
	if len(f.places) > 2*longestQuery {
		return 0, false
	}
	for _, pieces := range f.literals {
		if !slices.ContainsFunc(texts, func(text string) bool { return holdsInOrder(strings.ToLower(text), pieces) }) {
			return 0, false
		}
	}
	if len(f.places) == 0 {
		return 0, true
	}
	for len(f.trails) < len(texts) {
		f.trails = append(f.trails, f.newTrail())
	}
	for i, text := range texts {
		f.follow(&f.trails[i], text)
	}
	bestAt := func(end int) int {
		best := int32(noMatch)
		for i := range texts {
			best = min(best, f.trails[i].last()[end].best)
		}
		return int(best)
	}
	for _, end := range f.wordEnds {
		cost += bestAt(end)
	}
	cost = min(cost+costDisorder, bestAt(len(f.places)-1))
	return cost, cost < noMatch
}

func holdsInOrder(text string, pieces []string) (found bool) {
	for _, piece := range pieces {
		if _, text, found = strings.Cut(text, piece); !found {
			return false
		}
	}
	return true
}

// reach is the least cost of getting to a place: at all, and so as to go on with the next token.
type reach struct {
	best, onward int32
}

// trail is the reach of every place before the first token of a text, and after each.
type trail struct {
	text    string
	ends    []int // of the tokens
	reaches []reach
	width   int
}

func (f *Fuzzy) newTrail() trail {
	t := trail{width: len(f.places), reaches: make([]reach, len(f.places))}
	for i, at := range f.places {
		if !at.isFirst {
			t.reaches[i] = reach{best: noMatch, onward: noMatch}
		}
	}
	return t
}

func (t *trail) last() []reach { return t.reaches[len(t.reaches)-t.width:] }

func (f *Fuzzy) follow(t *trail, text string) {
	shared := 0
	for shared < min(len(text), len(t.text)) && text[shared] == t.text[shared] {
		shared++
	}
	for len(t.ends) > 0 && t.ends[len(t.ends)-1] >= shared {
		t.ends = t.ends[:len(t.ends)-1]
	}
	t.text, t.reaches = text, t.reaches[:(len(t.ends)+1)*t.width]
	resume := 0
	if len(t.ends) > 0 {
		resume = t.ends[len(t.ends)-1]
	}
	for start, end := nextToken(text, resume); start < end; start, end = nextToken(text, end) {
		before := t.last()
		t.ends, t.reaches = append(t.ends, end), append(t.reaches, before...)
		after := t.last()
		for i := range after {
			after[i].onward = after[i].best + f.places[i].gap
		}
		for _, m := range f.movesOf(text[start:end]) {
			cost := before[m.from].onward + m.cost
			after[m.to] = reach{best: min(after[m.to].best, cost), onward: min(after[m.to].onward, cost)}
		}
	}
}

func (f *Fuzzy) movesOf(token string) []move {
	moves, known := f.moves[token]
	if known {
		return moves
	}
	letters := []rune(strings.ToLower(token))
	var typed []rune
	for from, at := range f.places {
		typed = typed[:0]
		for to := from + 1; to <= at.runEnd && len(typed) <= len(letters); to++ {
			typed = append(typed, f.places[to-1].letter)
			cost := tokenCost(typed, letters, from == at.runStart && to == at.runEnd)
			if to < at.runEnd {
				cost += costSplit
			}
			if cost < noMatch {
				moves = append(moves, move{from, to, cost})
			}
		}
	}
	if len(f.moves) < mostRemembered {
		f.moves[token] = moves
	}
	return moves
}

// tokenCost is that of matching what was typed to one token. isRun says that it is a whole run of the query.
func tokenCost(typed, token []rune, isRun bool) int32 {
	isNumber := typed[0] >= '0' && typed[0] <= '9'
	isPrefix := len(typed) <= len(token) && slices.Equal(typed, token[:len(typed)])
	switch {
	case isNumber && (!isRun || !isPrefix):
		return noMatch
	case isPrefix && len(typed) == len(token):
		return 0
	case isNumber:
		return costLongerNumber
	case isPrefix:
		return costPrefix
	case typed[0] == token[0] && isSubsequence(typed, token):
		return costAbbreviation
	case isRun && len(typed) >= shortestInside && strings.Contains(string(token), string(typed)):
		return costInside
	case len(typed) >= shortestTypo && isOneEditApart(typed, token):
		return CostOfTypo
	}
	return noMatch
}

func isSubsequence(part, whole []rune) bool {
	for _, letter := range whole {
		if len(part) > 0 && part[0] == letter {
			part = part[1:]
		}
	}
	return len(part) == 0
}

// isOneEditApart allows a letter that is wrong, missing or extra, or two that are swapped.
func isOneEditApart(a, b []rune) bool {
	for len(a) > 0 && len(b) > 0 && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for len(a) > 0 && len(b) > 0 && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return swapped || max(len(a), len(b)) == 1
}

// IsTypoOf says whether one slip of the fingers makes typed of word.
func IsTypoOf(typed, word string) bool { return isOneEditApart([]rune(typed), []rune(word)) }

type byteClass uint8

const (
	separator byteClass = iota
	digit
	upper
	lower // and all that is not ASCII
)

var byteClasses = func() (classes [256]byteClass) {
	for b := range classes {
		switch {
		case b >= '0' && b <= '9':
			classes[b] = digit
		case b >= 'A' && b <= 'Z':
			classes[b] = upper
		case (b >= 'a' && b <= 'z') || b >= 0x80:
			classes[b] = lower
		}
	}
	return classes
}()

// nextToken finds the first token from a position on, or else the text's end. LayerNorm is two tokens.
func nextToken(text string, from int) (start, end int) {
	for start = from; start < len(text) && byteClasses[text[start]] == separator; {
		start++
	}
	for end = min(start+1, len(text)); end < len(text); end++ {
		previous, next := byteClasses[text[end-1]], byteClasses[text[end]]
		if next != previous && (previous != upper || next != lower) {
			break
		}
	}
	return start, end
}
