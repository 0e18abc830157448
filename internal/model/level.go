package model

import (
	"fmt"
	"strings"
)

// Level is one step on the way from the root to a tensor.
type Level struct {
	Kind    Kind
	Label   string
	Name    string // the start of the stored name that leads this far, if any does
	Path    string // this step alone, escaped: "layer.12", "q_proj"
	Address string // likewise: "layer/12", "q"

	Block, Role string

	Rank   int // siblings are ordered by rank, then by turn, then by number, then by label
	Turn   int
	Number int64
}

// Placement is what an adapter says of one stored tensor.
type Placement struct {
	Levels []Level // the groups that hold the tensor, outermost first, and last the tensor itself
	Values *Values
	// Derived makes the tensor a part with no whole: it can be viewed, and is neither listed nor counted.
	Derived bool
	Parts   []*Node // with the paths and addresses that they ask for; the Builder fills in parents and totals
}

// Tie says that two stored names mean the same weights.
type Tie struct {
	Original string  // the name of a stored tensor
	Copy     string  // the name of another, or one that is absent from the files
	Levels   []Level // where an absent copy would be, so that its path and address find the original
}

// usualLength is room for nearly any path or address, on the stack.
const usualLength = 128

// AddressOf joins levels into an address.
func AddressOf(levels []Level) string {
	return string(appendAddress(make([]byte, 0, usualLength), levels))
}

func appendAddress(address []byte, levels []Level) []byte {
	for i := range levels {
		address = append(append(address, '/'), levels[i].Address...)
	}
	return address
}

// PathOf joins levels into a path.
func PathOf(levels []Level) string {
	return string(appendPath(make([]byte, 0, usualLength), levels))
}

func appendPath(path []byte, levels []Level) []byte {
	for i := range levels {
		if i > 0 {
			path = append(path, '.')
		}
		path = append(path, levels[i].Path...)
	}
	return path
}

// Escape turns any text into one word of a path or an address. Different texts give different words.
func Escape(text string) string {
	if text == "" {
		return "%"
	}
	if !strings.ContainsFunc(text, needsEscape) {
		return text
	}
	var word strings.Builder
	for _, b := range []byte(text) {
		if needsEscape(rune(b)) {
			fmt.Fprintf(&word, "%%%02X", b)
		} else {
			word.WriteByte(b)
		}
	}
	return word.String()
}

func needsEscape(r rune) bool {
	plain := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || isDigit(r) || r == '_' || r == '-' || r == ':'
	return !plain
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }
