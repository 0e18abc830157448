// Package units divides tensors into the heads, experts or layers that can be compared with each other.
package units

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// Kind is what a unit is.
type Kind string

// The kinds.
const (
	Head   Kind = "head"
	Expert Kind = "expert"
	Layer  Kind = "layer"
)

// Kinds lists them, the smallest first.
var Kinds = []Kind{Head, Expert, Layer}

// most is the largest number of units that are compared at once.
const most = 1024

// Unit is one head, expert or layer.
type Unit struct {
	// Label tells it from the others: "head 3", or "layer 2 head 3" where they span layers.
	Label string
	// Node is the unit itself, or else its first tensor.
	Node *model.Node
	// Pieces have the same roles, in the same order and with the same shapes, in every unit.
	Pieces []Piece

	layer *model.Node
}

// Piece is a unit's share of one weight.
type Piece struct {
	Node *model.Node
	// Role is the part of the address that is alike in all units: "attn/q/weight".
	Role string
	// A head has Length indices of its node's Axis, from Start on. Any other unit has all of the node, and Length is 0.
	Axis          int
	Start, Length int64
}

// find lists the units of a kind that the tensors belong to.
func find(tensors []*model.Node, kind Kind) ([]Unit, error) {
	units := withoutSharedHeads(gather(tensors, kind, 2*most+1))
	switch {
	case len(units) < 2:
		return nil, fault.New("", "similarity needs two %ss or more, and the weights here have %d", kind, len(units)).
			WithCure("%s", whereToLook[kind])
	case len(units) > most:
		return nil, fault.New("", "there are more than %d %ss here", most, kind).WithCure("compare those of one layer")
	}
	if keepCommonPieces(units); len(units[0].Pieces) == 0 {
		return nil, fault.New("", "the %ss here have no weight of one role and shape in common", kind).
			WithCure("compare those of one encoder or decoder, or choose tensors by a glob")
	}
	if slices.ContainsFunc(units, func(other Unit) bool { return other.layer != units[0].layer }) && kind != Layer {
		for i := range units {
			units[i].Label = strings.TrimSpace(layerLabel(units[i].layer) + " " + units[i].Label)
		}
	}
	return units, nil
}

var whereToLook = map[Kind]string{
	Head:   "name an attention block, or its q, k, v or o projection",
	Expert: "name a layer that has experts",
	Layer:  "name the model, or give a glob that matches a tensor in each layer",
}

// KindsIn lists the kinds of which the tensors hold two units or more.
func KindsIn(tensors []*model.Node) []Kind {
	return slices.DeleteFunc(slices.Clone(Kinds), func(kind Kind) bool { return len(gather(tensors, kind, 2)) < 2 })
}

// gather stops at the first weight that brings the units to enough.
func gather(tensors []*model.Node, kind Kind, enough int) []Unit {
	type key struct {
		layer *model.Node
		label string
	}
	var units []Unit
	places := map[key]int{}
	for node := range weightsOf(tensors, kind) {
		for _, share := range sharesOf(node, kind) {
			place, known := places[key{share.layer, share.Label}]
			if known {
				units[place].Pieces = append(units[place].Pieces, share.Pieces...)
				continue
			}
			places[key{share.layer, share.Label}] = len(units)
			units = append(units, share)
		}
		if len(units) >= enough {
			break
		}
	}
	return units
}

// weightsOf takes a fused tensor's parts in its place, unless whole layers are compared. It leaves out vectors if there
// are matrices, since the gains of norms, all near 1, would make any two units alike.
func weightsOf(tensors []*model.Node, kind Kind) iter.Seq[*model.Node] {
	return func(yield func(*model.Node) bool) {
		var vectors []*model.Node
		hasMatrices := false
		for _, node := range tensors {
			if node.Buffer || tensor.WhyUnreadable(node.Tensor) != nil || node.Tensor.Shape().Count() == 0 {
				continue
			}
			parts := slices.DeleteFunc(slices.Clone(node.Children), func(child *model.Node) bool {
				return child.Kind != model.KindPart
			})
			if len(parts) == 0 || kind == Layer {
				parts = []*model.Node{node}
			}
			if len(parts[0].Tensor.Shape()) < 2 {
				vectors = append(vectors, parts...)
				continue
			}
			hasMatrices = true
			for _, part := range parts {
				if !yield(part) {
					return
				}
			}
		}
		if !hasMatrices {
			slices.Values(vectors)(yield)
		}
	}
}

// sharesOf gives a unit with one piece for each unit that has a share in the weight.
func sharesOf(node *model.Node, kind Kind) []Unit {
	layer := node.Enclosing(model.KindLayer)
	role := node.Address
	if layer != nil {
		role = strings.TrimPrefix(role, layer.Address+"/")
	}
	switch {
	case kind == Head:
		return headsOf(node, layer, role)
	case kind == Layer && layer != nil:
		return []Unit{{Label: layerLabel(layer), Node: layer, Pieces: []Piece{{Node: node, Role: role}}, layer: layer}}
	case kind == Layer:
		return nil
	}
	owner := node // a stacked expert has no node of its own
	if node.Kind != model.KindPart || node.Number == model.Unnumbered {
		if owner = node.Enclosing(model.KindExpert); owner == nil {
			return nil
		}
	}
	role = strings.Replace(role, fmt.Sprintf("/%d/", owner.Number), "/", 1)
	label := fmt.Sprint("expert ", owner.Number)
	return []Unit{{Label: label, Node: owner, Pieces: []Piece{{Node: node, Role: role}}, layer: layer}}
}

func headsOf(node, layer *model.Node, role string) []Unit {
	block := ""
	if strings.HasPrefix(role, "cross_attn/") {
		block, role = "cross ", strings.TrimPrefix(role, "cross_")
	}
	var heads []Unit
	for axis, meaning := range node.Axes {
		for _, band := range meaning.Bands {
			if !strings.HasSuffix(band.Unit, string(Head)) || band.UnitLength == 0 {
				continue
			}
			for number := range band.Length / band.UnitLength {
				piece := Piece{Node: node, Role: role, Axis: axis, Start: band.Start + number*band.UnitLength, Length: band.UnitLength}
				label := fmt.Sprint(block, band.Unit, " ", number)
				heads = append(heads, Unit{Label: label, Node: node, Pieces: []Piece{piece}, layer: layer})
			}
		}
	}
	return heads
}

// withoutSharedHeads leaves out keys and values that several heads share, unless there is nothing else.
func withoutSharedHeads(units []Unit) []Unit {
	own := slices.DeleteFunc(slices.Clone(units), func(unit Unit) bool { return strings.Contains(unit.Label, "kv head") })
	if len(own) == 0 {
		return units
	}
	return own
}

func layerLabel(layer *model.Node) string {
	if layer == nil {
		return ""
	}
	return strings.ReplaceAll(layer.Path, ".", " ")
}

func keepCommonPieces(units []Unit) {
	holders := map[string]int{}
	for _, unit := range units {
		for _, piece := range unit.Pieces {
			holders[piece.signature()]++
		}
	}
	for i := range units {
		units[i].Pieces = slices.DeleteFunc(units[i].Pieces, func(piece Piece) bool {
			return holders[piece.signature()] != len(units)
		})
		slices.SortStableFunc(units[i].Pieces, func(a, b Piece) int { return cmp.Compare(a.Role, b.Role) })
	}
}

func (p Piece) signature() string { return fmt.Sprint(p.Role, p.Node.Tensor.Shape(), p.Axis, p.Length) }
