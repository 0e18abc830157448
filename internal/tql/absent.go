package tql

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/metric"
	"tensormorph/internal/model"
)

const (
	mostAbsences = 3
	mostOffers   = 5
)

// lookup is a constant that a query expects some tensor to have in a field of its header.
type lookup struct {
	field  *Field
	wanted Value
}

// noteLookup remembers a test for equality, if it is of such a field with a constant.
func (c *compiler) noteLookup(of, wanted *expression) {
	if of.field == nil || !of.perRow || of.field.Cost != metric.Header || of.typ == Boolean || wanted.variable {
		return
	}
	if value := wanted.evaluate(nil); value.isKnown() {
		c.lookups = append(c.lookups, lookup{of.field, value})
	}
}

// Absences explains an empty result: it has a note for each of the first few constants that the query looks for in the
// headers, and that no tensor has. It reads nothing.
func (p *Plan) Absences() []string {
	var notes []string
	f := &frame{source: p.from}
	tensors := slices.Concat(p.from.Graph.Tensors(), p.found.nodes)
	present := map[*Field]map[string]Value{}
	for _, one := range p.lookups {
		if present[one.field] == nil {
			present[one.field] = f.distinct(one.field, tensors)
		}
		if _, found := present[one.field][one.wanted.String()]; found {
			continue
		}
		advice := f.partWith(one, tensors)
		if advice == "" {
			advice = one.offer(slices.SortedFunc(maps.Values(present[one.field]), compare))
		}
		notes = append(notes, fmt.Sprintf("No tensor has %s == %s. %s", one.field.Name, quoted(one.wanted), advice))
		if len(notes) == mostAbsences {
			break
		}
	}
	return slices.Compact(notes)
}

// distinct gives the values that a field has among the nodes, by their texts.
func (f *frame) distinct(field *Field, nodes []*model.Node) map[string]Value {
	values := map[string]Value{}
	for _, node := range nodes {
		if value := f.field(field, node); value.isKnown() {
			values[value.String()] = value
		}
	}
	return values
}

// partWith points to a part of a fused tensor that has what is wanted, or is empty.
func (f *frame) partWith(one lookup, tensors []*model.Node) string {
	for _, whole := range tensors {
		for _, part := range whole.Children {
			if part.Kind != model.KindPart {
				continue
			}
			if value := f.field(one.field, part); value.isKnown() && equal(value, one.wanted) {
				return fmt.Sprintf("A part of %s has, and parts are chosen by name or glob, as in model[%q].", nameOf(whole), part.Path)
			}
		}
	}
	return ""
}

// offer says what to look for instead, given the field's values in order.
func (l lookup) offer(present []Value) string {
	written := l.wanted.text
	holdsWritten := func(v Value) bool { return strings.Contains(v.text, written) }
	switch {
	case len(present) == 0:
		return "It is null throughout this model."
	case l.field.Type == Number:
		return fmt.Sprintf("The lowest is %s, and the highest %s.", present[0], present[len(present)-1])
	case strings.ContainsAny(written, "*?"):
		return fmt.Sprintf("For a glob, write %s like %s.", l.field.Name, quoted(l.wanted))
	case written != "" && len(present) > mostOffers && slices.ContainsFunc(present, holdsWritten):
		return fmt.Sprintf("For a part of the text, write %s like %q.", l.field.Name, "*"+brief(written)+"*")
	}
	var offers []string
	for _, place := range byLikeness(l.wanted, present)[:min(len(present), mostOffers)] {
		offers = append(offers, quoted(present[place]))
	}
	if len(present) <= mostOffers {
		return "The model has only " + strings.Join(offers, ", ") + "."
	}
	return fmt.Sprintf("The nearest of its %d values are %s.", len(present), strings.Join(offers, ", "))
}

// byLikeness orders the candidates' places. One that the wanted text begins with leads, as q does for q_proj.
func byLikeness(wanted Value, candidates []Value) []int {
	written := strings.ToLower(brief(wanted.String()))
	distances := make([]int, len(candidates))
	for i, candidate := range candidates {
		if text := strings.ToLower(candidate.String()); !strings.HasPrefix(written, text) {
			distances[i] = distance(written, text)
		}
	}
	return orderOf(len(candidates), func(a, b int) int { return cmp.Compare(distances[a], distances[b]) })
}

func quoted(value Value) string {
	if value.kind == textKind {
		return strconv.Quote(brief(value.text))
	}
	return brief(value.String())
}
