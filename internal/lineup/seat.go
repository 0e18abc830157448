// Package lineup arranges tensors by layer, expert and role: in the lines of a profile, and in the grid of an overview.
package lineup

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/model"
)

// Seat is where in a model's repeating structure a node lies.
type Seat struct {
	Stack         string
	Layer, Expert int64 // or model.Unnumbered
	Role          string
}

// SeatOf reads the address, not the tree, since the parts of a stack have no expert above them.
func SeatOf(node *model.Node) Seat { return seatAt(node.Address, map[[2]string]string{}) }

// seatAt keeps the roles that it has worded, by what comes before and after their expert.
func seatAt(address string, roles map[[2]string]string) Seat {
	found := Seat{Layer: model.Unnumbered, Expert: model.Unnumbered}
	within := address
	if before, number, after := cutAtStep(address, "/layer/"); number != model.Unnumbered && (after == "" || after[0] == '/') {
		found.Stack, found.Layer, within = before, number, after
	}
	var around [2]string
	around[0], found.Expert, around[1] = cutAtStep(within, "/expert/")
	if found.Expert == model.Unnumbered {
		found.Role = roleOf(within)
	} else if found.Role = roles[around]; found.Role == "" {
		found.Role = roleOf(around[0] + "/expert" + around[1])
		roles[around] = found.Role
	}
	return found
}

func roleOf(within string) string {
	return Dotted(cmp.Or(strings.TrimSuffix(within, "/weight"), "weight"))
}

// cutAtStep cuts an address around the first step of a kind that has a number.
func cutAtStep(address, step string) (before string, number int64, after string) {
	for start := 0; ; start++ {
		skipped, rest, found := strings.Cut(address[start:], step)
		if !found {
			return address, model.Unnumbered, ""
		}
		start += len(skipped)
		digits := 0
		for digits < len(rest) && '0' <= rest[digits] && rest[digits] <= '9' {
			digits++
		}
		if digits > 0 {
			number, _ = strconv.ParseInt(rest[:digits], 10, 64)
			return address[:start], number, rest[digits:]
		}
	}
}

// Dotted writes an address as a path is written.
func Dotted(address string) string {
	return strings.ReplaceAll(strings.TrimPrefix(address, "/"), "/", ".")
}

// Member is a tensor with its seat.
type Member struct {
	*model.Node
	Seat Seat
}

// membersUnder lists the learned tensors in layers or experts. One that has parts is replaced by them.
func membersUnder(node *model.Node) []Member {
	found, roles := make([]Member, 0, node.Tensors), map[[2]string]string{}
	isPart := func(child *model.Node) bool { return child.Kind == model.KindPart }
	node.Walk(func(under *model.Node) bool {
		if under.Values == nil {
			return true
		}
		if under.Kind == model.KindPlane || under.Buffer {
			return false
		}
		if slices.ContainsFunc(under.Children, isPart) {
			return true
		}
		if at := seatAt(under.Address, roles); at.Layer != model.Unnumbered || at.Expert != model.Unnumbered {
			found = append(found, Member{under, at})
		}
		return false
	})
	return found
}

func (m Member) isVector() bool { return len(m.Tensor.Shape()) < 2 }

func (m Member) isExpert() bool { return m.Seat.Expert != model.Unnumbered }
