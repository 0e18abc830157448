// Package origin finds where a step's first NaN or Inf was made. It goes by the recorded statistics, and reads no values.
package origin

import (
	"slices"

	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/tensor"
)

// Verdict is what one step's statistics say of its health.
type Verdict struct {
	Step int64
	// Captures counts all the step's, and Faulty those that hold a NaN, or an Inf that is no mask's.
	Captures, Faulty int
	// First is nil unless some are faulty.
	First *Origin
	// Peak is the capture in F16 that is finite and nearest to overflow, or nil if none is near. Near counts those that are.
	Peak *Peak
	Near int
	// Gradient is the largest finite magnitude in the gradients of the parameters, and 0 if there are none.
	Gradient float64
}

// Origin is the first faulty capture, and the module that made its values.
type Origin struct {
	// Order is the capture's place in its step.
	Order    int
	Backward bool
	// Module made them. It is the capture's own, unless that was Given them by the code of this one, which calls it.
	Module string
	Given  bool
	// FromOutside says that the root was given them, so that no module made them.
	FromOutside bool
	// Operand is the largest magnitude among what they were made from, all of it finite: the module's inputs, in
	// the backward pass the gradients of its outputs, and if they were Given, what came just before. It is nil if none
	// of that was captured.
	Operand *Peak
}

// Peak is the largest magnitude of the capture in some place of the step.
type Peak struct {
	Order     int
	Magnitude float64
}

// F16Limit is the largest finite value of F16. A magnitude is near it once doubling would overflow.
const F16Limit = 65504

type pass struct {
	head     *tmrun.Head
	captures []*capture
	meant    map[string]bool
}

// Judge looks at the captures of one step.
func Judge(head *tmrun.Head, step *tmrun.Step) Verdict {
	p := &pass{head: head, captures: make([]*capture, len(step.Captures))}
	for order := range step.Captures {
		p.captures[order] = &capture{Capture: &step.Captures[order], Summary: step.Captures[order].Summary(), order: order}
	}
	p.meant = p.meantInfinities()
	verdict := Verdict{Step: step.Number, Captures: len(p.captures)}
	for _, c := range p.captures {
		if c.Kind == tmrun.ParamGrad && c.AbsMax() > verdict.Gradient {
			verdict.Gradient = c.AbsMax()
		}
		if p.isFaulty(c) {
			if verdict.Faulty++; verdict.First == nil {
				verdict.First = p.originOf(c)
			}
		} else if magnitude := magnitudeOf(c); c.DType == tensor.F16 && magnitude > F16Limit/2 {
			if verdict.Near++; verdict.Peak == nil || magnitude > verdict.Peak.Magnitude {
				verdict.Peak = &Peak{Order: c.order, Magnitude: magnitude}
			}
		}
	}
	return verdict
}

func (p *pass) isFaulty(c *capture) bool { return !c.isFinite() && !p.meant[c.likeness()] }

// magnitudeOf leaves out a mask's fill: the type's most negative value, to which a score may have been added.
func magnitudeOf(c *capture) float64 {
	const f16Fill, wideFill = -65000, -3e38
	if isAdditiveMask(c) || c.Min <= wideFill || (c.DType == tensor.F16 && c.Min <= f16Fill) {
		return max(c.Max, 0)
	}
	return c.AbsMax()
}

func (p *pass) classOf(module string) string {
	if place := slices.IndexFunc(p.head.Modules, func(m tmrun.Module) bool { return m.Name == module }); place >= 0 {
		return p.head.Modules[place].Class
	}
	return ""
}

func (p *pass) originOf(first *capture) *Origin {
	if first.isBackward() {
		first = p.makerAmongTwins(first)
	}
	found := &Origin{Order: first.order, Backward: first.isBackward(), Module: first.Module}
	switch {
	case first.Kind == tmrun.Input || first.Kind == tmrun.OutputGrad:
		found.Given, found.FromOutside, found.Module = true, first.Module == "", p.callerOf(first.Module)
		found.Operand = p.justBefore(first)
	case found.Backward:
		found.Operand = p.largest(first, tmrun.OutputGrad)
	default:
		found.Operand = p.largest(first, tmrun.Input)
	}
	return found
}

// makerAmongTwins settles whose gradient it is. One tensor is a module's input, that of the modules around it and the
// output of the one before, and their gradients arrive together, in no telling order.
func (p *pass) makerAmongTwins(first *capture) *capture {
	var maker *capture
	likeness := first.likeness()
	for _, c := range p.captures[first.order:] {
		if c.Kind != tmrun.InputGrad || c.isFinite() || c.likeness() != likeness || p.inherits(c) {
			continue
		}
		if maker == nil || isWithin(c.Module, maker.Module) {
			maker = c
		}
	}
	if maker == nil || first.Kind == tmrun.ParamGrad {
		return first
	}
	return maker
}

// inherits reports whether a gradient's module was given a faulty one.
func (p *pass) inherits(gradient *capture) bool {
	return slices.ContainsFunc(p.captures, func(c *capture) bool {
		return c.Kind == tmrun.OutputGrad && sameCall(c, gradient) && !c.isFinite()
	})
}

// callerOf is the nearest module above that was called itself, as a list of layers is not. Without one it is the root.
func (p *pass) callerOf(module string) (caller string) {
	for _, c := range p.captures {
		if c.Module != module && isWithin(module, c.Module) && len(c.Module) > len(caller) {
			caller = c.Module
		}
	}
	return caller
}

// largest looks among the captures of one kind that belong to the same call. Token ids and positions are no operands.
func (p *pass) largest(of *capture, kind tmrun.Kind) (peak *Peak) {
	for _, c := range p.captures {
		if c.Kind != kind || !sameCall(c, of) || !isActivation(c) {
			continue
		}
		if magnitude := magnitudeOf(c); peak == nil || magnitude > peak.Magnitude {
			peak = &Peak{Order: c.order, Magnitude: magnitude}
		}
	}
	return peak
}

// justBefore is the last thing that a module handed on, in the same direction.
func (p *pass) justBefore(given *capture) *Peak {
	kind := tmrun.Output
	if given.isBackward() {
		kind = tmrun.InputGrad
	}
	for _, c := range slices.Backward(p.captures[:given.order]) {
		if c.Kind == kind && isActivation(c) {
			return &Peak{Order: c.order, Magnitude: magnitudeOf(c)}
		}
	}
	return nil
}

func isActivation(c *capture) bool {
	return c.isFinite() && !c.DType.IsInteger() && !isAdditiveMask(c)
}
