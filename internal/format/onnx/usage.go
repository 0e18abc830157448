package onnx

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tensormorph/internal/format"
)

// carriers hand their first input on as the same weight.
var carriers = []string{"Identity", "Cast", "QuantizeLinear", "DequantizeLinear", "Transpose"}

// arrival is a use of a tensor, at the end of any carriers.
type arrival struct {
	use
	transposed bool
}

// arrivals come in the order of the nodes.
func (e *entry) arrivals() []arrival {
	found := e.value.appendArrivals(nil, false, longestChain)
	slices.SortStableFunc(found, func(a, b arrival) int { return a.order - b.order })
	return found
}

func (v *value) appendArrivals(found []arrival, transposed bool, stepsLeft int) []arrival {
	for _, u := range v.uses {
		if u.input == 0 && u.is(carriers...) && len(u.consumers()) > 0 && stepsLeft > 0 {
			found = u.out[0].appendArrivals(found, transposed != u.is("Transpose"), stepsLeft-1)
		} else {
			found = append(found, arrival{u, transposed})
		}
	}
	return found
}

// role is the first use that an operator makes of a tensor as its parameter.
type role struct {
	arrival
	operand
}

func roleAmong(arrivals []arrival) (role, bool) {
	for _, a := range arrivals {
		if o, ok := a.operand(); ok {
			return role{a, o}, true
		}
	}
	return role{}, false
}

// isInOut reports whether the last two of a weight's axes are [in, out] as it is stored.
func (r role) isInOut(rank int) bool {
	axes := r.axesOf(r.operand)
	if r.transposed {
		return rank == 2 && axes == outIn
	}
	return rank >= 2 && (axes == inOut || axes == lstmAxes)
}

// biasOf is the vector that is added to a node's result, by the node itself or by the next one.
func biasOf(n *node) *entry {
	for _, o := range n.operands() {
		if o.leaf == biasLeaf && n.input(o.input) != nil {
			return n.input(o.input).origin(carriers...)
		}
	}
	// The result of an operator on integers is first cast and scaled.
	between := []string{"Cast", "QuantizeLinear", "DequantizeLinear"}
	if n.is("MatMulInteger", "ConvInteger") {
		between = append(between, "Mul")
	}
	for range longestChain {
		uses := n.consumers()
		if len(uses) != 1 {
			break
		}
		if n = uses[0].node; !n.is(between...) {
			return addend(uses[0])
		}
	}
	return nil
}

// addend is the stored vector that a node adds to the input in question.
func addend(u use) *entry {
	other := absent
	switch {
	case u.is("Add", "BiasGelu", "FastGelu"):
		other = 1 - u.input
	case u.is("QLinearAdd"):
		other = 3 - u.input
	case u.is("SkipLayerNormalization") && u.input == 0:
		other = 4
	}
	found := u.node.input(other).origin(append([]string{"Reshape"}, carriers...)...)
	if found == nil || len(found.Tensor.Shape()) != 1 {
		return nil
	}
	return found
}

// shorten keeps a name from a file within what a note can show.
func shorten(name string) string {
	const longest = 200
	if len(name) <= longest {
		return name
	}
	return strings.ToValidUTF8(name[:longest], "") + "…"
}

func (n *node) label() string {
	return strings.TrimSpace(shorten(n.op) + " " + shorten(n.name))
}

func usedBy(arrivals []arrival) format.Note {
	const mostNamed = 3
	var labels []string
	for _, a := range arrivals[:min(len(arrivals), mostNamed)] {
		labels = append(labels, a.label())
	}
	text := cmp.Or(strings.Join(labels, ", "), "no operator")
	if len(arrivals) > mostNamed {
		text += fmt.Sprintf(" and %d more", len(arrivals)-mostNamed)
	}
	return format.Note{Label: "Used by", Text: text}
}
