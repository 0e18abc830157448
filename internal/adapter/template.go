package adapter

import (
	"slices"
	"strings"

	"tensormorph/internal/model"
)

// mostAlike bounds the search among templates that differ only in digits which count no layer or expert.
const mostAlike = 16

// template is the names that are spelt alike but for the numbers of their layer and experts. Only the first of them
// is cut into words, and the others are placed as it was.
type template struct {
	pattern *pattern
	// pieces is the text around the numbers, which kinds describes.
	pieces []string
	kinds  []model.Kind
	// follower is the template of the name that came after one of these, and is likely to do so again.
	follower *template
}

// counter is a number in a name.
type counter struct {
	value int64
	end   int
}

func newTemplate(p *pattern, name string, words []word) *template {
	t, start := &template{pattern: p}, 0
	for _, w := range words {
		if w.kind != "" {
			stem, _, _ := cutNumber(name[:w.end])
			t.pieces, t.kinds, start = append(t.pieces, name[start:len(stem)]), append(t.kinds, w.kind), w.end
		}
	}
	t.pieces = append(t.pieces, name[start:])
	return t
}

// read appends the numbers of a name, if it fits.
func (t *template) read(counters []counter, name string) (_ []counter, fits bool) {
	at := 0
	for _, piece := range t.pieces[:len(t.kinds)] {
		if !strings.HasPrefix(name[at:], piece) {
			return counters, false
		}
		start := at + len(piece)
		for at = start; at < len(name) && isDigit(name[at]); {
			at++
		}
		value, ok := number(name[start:at])
		if !ok {
			return counters, false
		}
		counters = append(counters, counter{value, at})
	}
	return counters, name[at:] == t.pieces[len(t.kinds)]
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// templates finds the template of each name.
type templates struct {
	alike    map[string][]*template // by a name without its digits
	last     *template
	key      []byte
	counters []counter
}

// find returns nil if no template fits. The counters are good until the next call.
func (s *templates) find(name string) (*template, []counter) {
	fits := func(t *template) (ok bool) {
		s.counters, ok = t.read(s.counters[:0], name)
		return ok
	}
	if s.last != nil && s.last.follower != nil && fits(s.last.follower) {
		s.last = s.last.follower
		return s.last, s.counters
	}
	s.key = slices.DeleteFunc(append(s.key[:0], name...), isDigit)
	alike := s.alike[string(s.key)]
	at := slices.IndexFunc(alike, fits)
	if at < 0 {
		return nil, nil
	}
	s.follow(alike[at])
	return s.last, s.counters
}

// add takes the template of the name that find has just failed on.
func (s *templates) add(t *template) {
	if alike := s.alike[string(s.key)]; len(alike) < mostAlike {
		s.alike[string(s.key)] = append(alike, t)
	}
	s.follow(t)
}

func (s *templates) follow(t *template) {
	if s.last != nil {
		s.last.follower = t
	}
	s.last = t
}
