package tql

import (
	"slices"
	"strings"
)

func (c *compiler) membership(leftSyntax *syntax, left *expression, container *syntax, wanted bool) *expression {
	switch {
	case container.level() == rangeLevel:
		requireType(leftSyntax, left.typ, Number)
		low, high := c.bounds(container)
		if wanted {
			return connect(false, []*expression{ordered(left, ">=", low), ordered(left, "<=", high)})
		}
		return connect(true, []*expression{ordered(left, "<", low), ordered(left, ">", high)})
	case container.form == callForm && container.parts[0].isName("range"):
		requireType(leftSyntax, left.typ, Number)
		holds := c.wholeRange(container)
		return mapped(Boolean, left, func(v Value) Value { return TruthValue(!v.isNaN() && holds(v) == wanted) })
	case container.form == listForm && left.stored:
		return c.amongValues(left, container, wanted)
	case container.form == listForm:
		holds := c.list(left, container, wanted)
		return mapped(Boolean, left, func(v Value) Value { return TruthValue(!v.isNaN() && holds(v) == wanted) })
	}
	right := c.compile(container)
	switch {
	case right.typ == Text && left.typ == Text:
		return relate(left, right, func(a, b Value) bool { return strings.Contains(b.text, a.text) == wanted })
	case right.typ == Shape && left.typ == Number:
		return relate(left, right, func(a, b Value) bool {
			return (a.isWhole() && slices.Contains(b.shape, int64(a.number))) == wanted
		})
	}
	panic(mistake(container.span, "a %s cannot be in a %s", left.typ, right.typ).
		cure("write a list such as [1, 2], or a range such as 10..20"))
}

func (c *compiler) bounds(s *syntax) (low, high *expression) {
	if len(s.parts) != 2 {
		panic(mistake(s.span, "a range has two ends").cure("write it as in 10..20"))
	}
	low, high = c.typed(s.parts[0], Number), c.typed(s.parts[1], Number)
	if reversed := ordered(low, ">", high); !reversed.variable && reversed.evaluate(nil).isTrue() {
		panic(mistake(s.span, "this range is empty").cure("write its lower end first"))
	}
	return low, high
}

// wholeRange is Python's range, which holds whole numbers only and lacks its upper end.
func (c *compiler) wholeRange(s *syntax) func(Value) bool {
	var start, stop int64
	switch ends := s.parts[1:]; len(ends) {
	case 1:
		stop = c.whole(ends[0])
	case 2:
		start, stop = c.whole(ends[0]), c.whole(ends[1])
	default:
		panic(mistake(s.span, "range takes one end or two").cure("for a step, add a test such as layer.index %% 2 == 0"))
	}
	if start >= stop {
		panic(mistake(s.span, "this range is empty").cure("write its lower end first, and mind that it lacks the upper"))
	}
	return func(v Value) bool { return v.isWhole() && start <= int64(v.number) && int64(v.number) < stop }
}

// amongValues compares with one entry after another, since each is rounded as the row's tensor is.
func (c *compiler) amongValues(value *expression, list *syntax, wanted bool) *expression {
	sign := map[bool]string{true: "==", false: "!="}[wanted]
	links := make([]*expression, len(list.parts))
	for i, part := range list.parts {
		links[i] = ordered(value, sign, constant(c.known(part, Number)))
	}
	return connect(wanted, links)
}

func (c *compiler) list(of *expression, s *syntax, wanted bool) func(Value) bool {
	entries := make([]Value, len(s.parts))
	texts := map[string]bool{}
	for i, part := range s.parts {
		c.comparable(of, part)
		entries[i] = c.known(respelt(of.field, part), of.typ)
		texts[entries[i].text] = true
		if wanted {
			c.noteLookup(of, constant(entries[i]))
		}
	}
	if of.typ == Text {
		return func(v Value) bool { return texts[v.text] }
	}
	return func(v Value) bool {
		return slices.ContainsFunc(entries, func(entry Value) bool { return equal(entry, v) })
	}
}
