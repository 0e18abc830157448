package tql

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// This file gives the outcome of a query as places in the model, for those who would change the values there.

// Choice is what a query chooses of one stored tensor, or of one part.
type Choice struct {
	Node *model.Node
	// Slice is a view of the node's tensor, or nil for all of it. Its axes run forwards, however they were written.
	Slice *tensor.View
	// Layout is that of the slice, or else of the node.
	Layout tensor.Layout
	// Test or Positions may narrow the choice to some of those values. The positions ascend, and are the node's.
	Test      *ValueTest
	Positions []int64
}

// ValueTest is a condition on a tensor's values.
type ValueTest struct {
	Passes func(value float64) bool
	// Key is the same for tests that pass the same values.
	Key string
}

// CompileChoice is Compile for a query that must choose among the model's own tensors or values.
func CompileChoice(text string) (*Query, error) {
	query, err := Compile(text)
	if err != nil {
		return nil, err
	}
	head := query.written.head
	if head != nil && isSearch(head) {
		head, _, _ = methodOf(head)
	}
	refusal := &Error{Text: text, Span: Span{0, len(text)}}
	switch {
	case query.source.computed && !isRearrangement(head):
		refusal.Span, refusal.Cause = head.span, "these values are computed, and are not the model's own"
		return nil, refusal.cure(`choose tensors or slices of them, as in model["layer.3.mlp.down_proj"][:, 17]`)
	case query.grouped, !query.IsFilter() && !query.listsValues():
		refusal.Cause = "this query does not choose among the model's tensors or values"
		return nil, refusal.cure("write a condition, such as layer.index < 4")
	}
	return query, nil
}

// isRearrangement reports whether a selection only chooses, slices and transposes.
func isRearrangement(s *syntax) bool {
	receiver, name, _ := methodOf(s)
	switch {
	case s.form == subscriptForm || s.form == memberForm:
		return isRearrangement(s.parts[0])
	case name == "tensor" || name == "where":
		return isRearrangement(receiver)
	}
	return s.form == nameForm
}

// Choose runs a query from CompileChoice. A search with no stage after it is not run, but gives a Test, so that it may
// hit any number of values. Where the query names expert.index, a stack of experts is judged by its parts.
func (p *Plan) Choose(ctx context.Context, reader *Reader) ([]Choice, error) {
	r := p.withExpertsApart().newRun(ctx, reader)
	if !p.listsValues() {
		rows, err := r.through(rowsOf(r.plan.found.nodes), p.stages)
		if err != nil {
			return nil, err
		}
		return r.choicesOf(rows)
	}
	tensors, err := r.tensorsToRead()
	if err != nil {
		return nil, err
	}
	choices, err := r.choicesOf(tensors)
	switch {
	case err != nil:
		return nil, err
	case len(p.stages) > 0 || (p.search != nil && p.search.count > 0):
		return r.withPositions(choices, tensors)
	case p.search != nil:
		for i, one := range tensors {
			choices[i].Test = r.exportedTest(one.node)
		}
	}
	return choices, nil
}

// ChoiceAbsences is Absences for the outcome of Choose.
func (p *Plan) ChoiceAbsences() []string {
	if len(p.found.nodes) == 0 {
		return []string{noMatchNote}
	}
	return p.withExpertsApart().Absences()
}

func (p *Plan) withExpertsApart() *Plan {
	if !p.namesExpert || (p.source.computed && !p.slicesMany) {
		return p
	}
	apart := *p
	apart.found.nodes = nil
	for _, node := range p.found.nodes {
		experts := slices.DeleteFunc(slices.Clone(node.Children), func(child *model.Node) bool {
			return child.Kind != model.KindPart || child.Number == model.Unnumbered
		})
		if len(experts) == 0 {
			experts = []*model.Node{node}
		}
		apart.found.nodes = append(apart.found.nodes, experts...)
	}
	return &apart
}

func (r *run) choicesOf(tensors []row) (choices []Choice, err error) {
	for _, one := range tensors {
		place := r.placeOf(one.node)
		choice := Choice{Node: cmp.Or(place.origin, one.node), Layout: one.node.Layout}
		if place.origin != nil {
			if choice.Slice, err = place.forwardView(); err != nil {
				return nil, err
			}
		}
		choices = append(choices, choice)
	}
	return choices, nil
}

// forwardView finds the steps that a slice or a transpose takes through its origin.
func (place resolved) forwardView() (*tensor.View, error) {
	whole, shape := place.origin.Tensor, place.nodes[0].Tensor.Shape()
	if shape.Count() == 0 {
		return tensor.NewView(whole, shape, 0, tensor.Step{})
	}
	positionOf := func(index []int64) int64 {
		position, _ := whole.Shape().Position(place.locate(index))
		return position
	}
	first := positionOf(make([]int64, len(shape)))
	offset, steps := first, make([]tensor.Step, len(shape))
	for axis, length := range shape {
		next := make([]int64, len(shape))
		next[axis] = min(1, length-1)
		stride := positionOf(next) - first
		offset += min(0, stride) * (length - 1)
		steps[axis] = tensor.Step{Count: length, Stride: max(stride, -stride)}
	}
	return tensor.NewView(whole, shape, offset, steps...)
}

// withPositions runs the query in full, and keeps the choices in which it finds values.
func (r *run) withPositions(choices []Choice, tensors []row) ([]Choice, error) {
	rows, err := r.valuesOf(tensors)
	if err != nil {
		return nil, err
	}
	listed := len(rows)
	if rows, err = r.through(rows, r.plan.stages); err != nil {
		return nil, err
	}
	if r.wasCut && len(rows) == listed {
		return nil, fault.New("", "top would keep %s values or more, which is too many to list", humanize.Comma(MostValues)).
			WithCure("leave it out, and choose the values by a condition or a slice alone")
	}
	positions := map[*model.Node][]int64{}
	for _, one := range rows {
		position, _ := one.node.Tensor.Shape().Position(one.hit.index)
		positions[one.node] = append(positions[one.node], position)
	}
	for i, choice := range choices {
		choices[i].Positions = slices.Sorted(slices.Values(positions[choice.Node]))
	}
	return slices.DeleteFunc(choices, func(choice Choice) bool { return len(choice.Positions) == 0 }), nil
}

func (r *run) exportedTest(node *model.Node) *ValueTest {
	test := valueTest{passes: func(value float64) bool { return math.IsNaN(value) || math.IsInf(value, 0) }}
	if r.plan.search.test != nil {
		test = r.testOf(node)
	}
	return &ValueTest{Passes: test.passes, Key: test.outcomes()}
}

// outcomes describes a test in full, by what it says of the values that are not finite and around each cut.
func (t valueTest) outcomes() string {
	var key strings.Builder
	fmt.Fprint(&key, t.passes(math.NaN()), t.passes(math.Inf(-1)), t.passes(-math.MaxFloat64), t.passes(math.Inf(1)))
	for _, cut := range slices.Compact(slices.Sorted(slices.Values(t.cuts))) {
		below, at, above := t.passes(math.Nextafter(cut, math.Inf(-1))), t.passes(cut), t.passes(math.Nextafter(cut, math.Inf(1)))
		if below != at || at != above {
			fmt.Fprintf(&key, " %v %t %t", cut, at, above)
		}
	}
	return key.String()
}
