package text

import (
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
)

// Corpus is the texts of many things, for one query after another. Things that differ only in numbers which a query
// does not tell apart match it alike, so a search of a million names matches a few hundred.
type Corpus struct {
	things []thing
	// numbers has those of one thing after another, as places in spellings.
	numbers   []int32
	spellings []string
	forms     int
	textsOf   func(thing int) [3]string
}

// thing is a form, which is its texts without their numbers, and how many numbers that has.
type thing struct{ form, numbers int32 }

// NewCorpus takes the texts of some things, which must not change.
func NewCorpus(things int, textsOf func(thing int) [3]string) *Corpus {
	c := &Corpus{things: make([]thing, things), numbers: make([]int32, 0, 4*things), textsOf: textsOf}
	var form []byte
	known, spellings := map[string]int32{}, numberSpellings{places: map[string]int32{}}
	for i := range c.things {
		form = form[:0]
		before := len(c.numbers)
		for _, text := range textsOf(i) {
			for words, number, rest := cutAtNumber(text); ; words, number, rest = cutAtNumber(rest) {
				if form = append(form, words...); number == "" {
					break
				}
				form, c.numbers = append(form, '0'), append(c.numbers, spellings.placeOf(number))
			}
			form = append(form, '1') // no text has a digit left
		}
		id, found := known[string(form)]
		if !found {
			id = int32(len(known))
			known[string(form)] = id
		}
		c.things[i] = thing{form: id, numbers: int32(len(c.numbers) - before)}
	}
	c.forms, c.spellings = len(known), spellings.list
	return c
}

// numberSpellings lists numbers, each once.
type numberSpellings struct {
	list   []string
	places map[string]int32
	// A path and a name mostly repeat one layer and one expert, and so does the next thing.
	recent [2]int32
}

func (s *numberSpellings) placeOf(number string) int32 {
	for i, place := range s.recent {
		if int(place) < len(s.list) && s.list[place] == number {
			s.recent = [2]int32{s.recent[1-i], place}
			return place
		}
	}
	place, known := s.places[number]
	if !known {
		place = int32(len(s.list))
		s.places[number], s.list = place, append(s.list, number)
	}
	s.recent = [2]int32{s.recent[1], place}
	return place
}

// cutAtNumber cuts around the first run of digits.
func cutAtNumber(text string) (before, number, after string) {
	start := 0
	for start < len(text) && text[start]-'0' > 9 {
		start++
	}
	number = leadingDigits(text[start:])
	return text[:start], number, text[start+len(number):]
}

type verdict struct {
	cost             int
	matches, isKnown bool
}

// likeness is all that a query can tell of a thing: its form, and the classes of its numbers as digits of one.
type likeness struct {
	form    int32
	classes uint64
}

// Matches yields the things that a Fuzzy matches, in order, each with its cost.
func (c *Corpus) Matches(query string) iter.Seq2[int, int] {
	return func(yield func(thing, cost int) bool) {
		fuzzy := NewFuzzy(query)
		classOf, classes := fuzzy.classify(c.spellings)
		judge := func(thing int) verdict {
			texts := c.textsOf(thing)
			cost, matches := fuzzy.Match(texts[:]...)
			return verdict{cost, matches, true}
		}
		// Of each form, the last verdict is at hand, and the others are looked up.
		type lastVerdict struct {
			verdict
			classes uint64
		}
		last, earlier := make([]lastVerdict, c.forms), map[likeness]verdict{}
		numbers, most := c.numbers, math.MaxUint64/classes-1
		for i, one := range c.things {
			like, fits := likeness{form: one.form}, true
			for _, number := range numbers[:one.numbers] {
				like.classes, fits = like.classes*classes+classOf[number], fits && like.classes <= most
			}
			numbers = numbers[one.numbers:]
			found := last[one.form].verdict
			switch {
			case !fits:
				found = judge(i)
			case !found.isKnown || last[one.form].classes != like.classes:
				if found = earlier[like]; !found.isKnown {
					if found = judge(i); len(earlier) < mostRemembered {
						earlier[like] = found
					}
				}
				last[one.form] = lastVerdict{found, like.classes}
			}
			if found.matches && !yield(i, found.cost) {
				return
			}
		}
	}
}

// classify gives one class to the numbers that could stand for each other in any text without changing its match.
func (f *Fuzzy) classify(numbers []string) (classOf []uint64, classes uint64) {
	var literal []string
	for _, piece := range slices.Concat(f.literals...) {
		for _, digits, rest := cutAtNumber(piece); digits != ""; _, digits, rest = cutAtNumber(rest) {
			literal = append(literal, digits)
		}
	}
	known := map[string]uint64{"": 0}
	classOf = make([]uint64, len(numbers))
	for i, number := range numbers {
		marks := ""
		if slices.ContainsFunc(literal, func(digits string) bool { return strings.Contains(number, digits) }) {
			marks = number
		} else if moves := f.movesOf(number); len(moves) > 0 {
			marks = fmt.Sprint(moves)
		}
		if _, found := known[marks]; !found {
			known[marks] = uint64(len(known))
		}
		classOf[i] = known[marks]
	}
	return classOf, uint64(len(known))
}
