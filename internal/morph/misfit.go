package morph

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/recipe"
)

// This file applies the recipe's policy where a node's sources do not fit each other.

// fit says what becomes of one of the frame's tensors. It is the Scope of its step.
type fit string

const (
	fitsWhole    fit = "whole"
	fitsPart     fit = "part"
	fitsOverlap  fit = "overlap"
	outOfScope   fit = "out of scope"
	notWeights   fit = "not weights"
	keptMissing  fit = "missing from an operand"
	keptOutsized fit = "shapes differ"
)

// misfit is a kind of trouble with one source.
type misfit struct {
	source *source
	kind   misfitKind
}

type misfitKind int

const (
	lacksHead misfitKind = iota
	lacksTensor
	hasOtherShape
	hasSpare
)

// misfits lists the tensors of each kind of trouble, in the order that it was met.
type misfits struct {
	order []misfit
	nodes map[misfit][]*model.Node
}

func (m *misfits) add(s *source, kind misfitKind, node *model.Node) {
	key := misfit{s, kind}
	if m.nodes[key] == nil {
		m.order = append(m.order, key)
	}
	m.nodes[key] = append(m.nodes[key], node)
}

// fitOf is fitsWhole if every source has a tensor in the frame's shape, and otherwise notes those that do not.
func (w *work) fitOf(node *model.Node) fit {
	outcome := fitsWhole
	for _, s := range w.lineup.sources {
		switch {
		case s.valuesOf(node) != nil:
		case node.Buffer:
			return notWeights
		case s.matches[node.Name] != nil:
			w.misfits.add(s, hasOtherShape, node)
			if outcome == fitsWhole {
				outcome = keptOutsized
			}
		case isHead(node, w.lineup.frame.Graph()):
			w.misfits.add(s, lacksHead, node)
			outcome = keptMissing
		default:
			w.misfits.add(s, lacksTensor, node)
			outcome = keptMissing
		}
	}
	if outcome == keptOutsized && w.recipe.Policy.Shapes == recipe.ShapesOverlap {
		return fitsOverlap
	}
	return outcome
}

// noteSpares finds what the sources have beyond the frame. A scope is of the frame, so under one they are not wanted.
func (w *work) noteSpares() {
	for _, s := range w.lineup.sources {
		for _, match := range s.spare {
			if w.node.Where == "" && !isDispensable(match.B[0]) {
				w.misfits.add(s, hasSpare, match.B[0])
			}
		}
	}
}

// judge refuses the first trouble that the policy does not allow, and gives notice of the rest.
func (w *work) judge() error {
	policy := w.recipe.Policy
	for _, trouble := range w.misfits.order {
		nodes, name := w.misfits.nodes[trouble], trouble.source.name
		switch kind := trouble.kind; {
		case kind == hasOtherShape:
			if err := w.judgeShapes(trouble.source, nodes); err != nil {
				return err
			}
		case kind == hasSpare && policy.Missing == recipe.Keep:
			w.notice(fault.New("", "the result leaves out %s of %q, which the leading operand lacks", listed(nodes), name).
				WithCure("to keep all that %q has, make it the leading operand", name))
		case kind == hasSpare:
			return fault.New("", "%q has %s that the leading operand lacks", name, listed(nodes)).
				WithCure("%s", w.missingCure(trouble.source, "leave them out"))
		case policy.Missing == recipe.Keep, kind == lacksHead && policy.Missing != recipe.Refuse:
			w.notice(w.keptNotice(trouble.source, nodes))
		default:
			return fault.New("", "%q lacks %s", name, listed(nodes)).WithCure("%s", w.missingCure(trouble.source, "keep them unchanged"))
		}
	}
	return nil
}

// keptNotice says what becomes of the tensors that a source lacks.
func (w *work) keptNotice(lacking *source, nodes []*model.Node) error {
	lacks := fmt.Sprintf("%q lacks %s", lacking.name, listed(nodes))
	if w.operation.Model != nil && lacking.name != w.node.Base {
		return fault.New("", "%s, which the adapter therefore leaves out", lacks).WithCure("check that the tuned model has no need of them")
	}
	var givers []string
	for _, node := range nodes {
		first := slices.IndexFunc(w.lineup.sources, func(s *source) bool { return s.valuesOf(node) != nil })
		if giver := strconv.Quote(w.lineup.sources[max(first, 0)].name); !slices.Contains(givers, giver) {
			givers = append(givers, giver)
		}
	}
	return fault.New("", "%s, which the result takes unchanged from %s", lacks, english.WordSeries(givers, "and")).
		WithCure("check that they suit the new weights")
}

func (w *work) missingCure(s *source, effect string) string {
	frame := w.lineup.frame
	if s.model.IsAdapter != frame.IsAdapter {
		return "an adapter is no whole model, so name it with its base, as BASE+ADAPTER"
	}
	cure := "check that the models are of one architecture"
	if own, led := s.model.Graph().Architecture.Layers, frame.Graph().Architecture.Layers; own != led && min(own, led) > 0 {
		cure = fmt.Sprintf("it has %d layers for %d, so take ranges of one length with stack nodes or slices", own, led)
	}
	cure += `, or add "policy": {"missing": "keep"} to ` + effect
	if len(s.proposals) > 0 {
		row := s.proposals[0].Override()
		cure += fmt.Sprintf(`, or give the operand a "mapping" such as {"a": %q, "b": %q}`, row.A, row.B)
	}
	return cure
}

func (w *work) judgeShapes(s *source, nodes []*model.Node) error {
	first := s.matches[nodes[0].Name]
	differs := fmt.Sprintf("%q has other shapes in %s, as %v for %v", s.name, listed(nodes), first.B[0].Tensor.Shape(), first.A.Tensor.Shape())
	switch w.recipe.Policy.Shapes {
	case recipe.Keep:
		w.notice(fault.New("", "%s, so the result keeps the leading operand's", differs).WithCure("check that they suit the new weights"))
		return nil
	case recipe.ShapesOverlap:
		w.notice(fault.New("", "%s, so only the block that all operands have is worked on", differs).
			WithCure("check that equal indices mean the same in both"))
		return nil
	}
	const shapesCure = `add "policy": {"shapes": "overlap"} to work on the block that both have, or "keep" to keep the leading operand's`
	if slices.ContainsFunc(nodes, func(node *model.Node) bool { return !s.matches[node.Name].SharesRows() }) {
		return fault.New("", "%s", differs).WithCure("check that the models are of one size, or %s", shapesCure)
	}
	return fault.New("", "the vocabularies differ in size: %s", differs).
		WithCure(`add "policy": {"vocabulary": {"source": "union"}} (in YAML, tokenizer_source: union), or %s`, shapesCure)
}

// listed counts tensors, and names the first few.
func listed(nodes []*model.Node) string {
	const mostNamed = 3
	var names []string
	for _, node := range nodes[:min(len(nodes), mostNamed)] {
		names = append(names, storedName(node))
	}
	if len(nodes) > mostNamed {
		names = append(names, "…")
	}
	return fmt.Sprintf("%s (%s)", english.Plural(len(nodes), "tensor", ""), strings.Join(names, ", "))
}
