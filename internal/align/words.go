package align

import (
	"cmp"
	"strings"

	"tensormorph/internal/model"
)

var statusWords = map[Status]struct{ label, explanation string }{
	Identical:    {"same header", "Both have it, with the same type and shape. That says nothing of its values."},
	DTypeChanged: {"dtype changed", "Both have it in the same shape, in different types or quantisation schemes."},
	Quantized:    {"quantised", "B stores it as quantised codes, and A as plain numbers."},
	Dequantized:  {"dequantised", "A stores it as quantised codes, and B as plain numbers."},
	ShapeChanged: {"shape changed", "Both have it, in different shapes. Nothing is cropped to fit."},
	OnlyInA:      {"only in A", "B has no counterpart of it."},
	OnlyInB:      {"only in B", "A has no counterpart of it."},
}

// Label is the status as it is shown.
func (s Status) Label() string { return statusWords[s].label }

// Explanation says in a sentence what the status means.
func (s Status) Explanation() string { return statusWords[s].explanation }

var methodWords = map[Method]string{
	ByName:       "by name",
	ByAddress:    "by address",
	ByPrefix:     "by name, under another prefix",
	ByParts:      "by parts",
	ByTie:        "through tied weights",
	ByMapping:    "by the mapping",
	ByBeingAlone: "as the only tensor of each",
}

// How says how the match was made and what was undone, as in "by address; undone: transpose".
func (m *Match) How() string {
	var clauses []string
	if m.Method != "" {
		clauses = append(clauses, methodWords[m.Method])
	}
	if len(m.Undone) > 0 {
		clauses = append(clauses, "undone: "+listTransforms(m.Undone))
	}
	if m.Remark != "" {
		clauses = append(clauses, m.Remark)
	}
	if len(clauses) == 0 {
		return "no counterpart"
	}
	return strings.Join(clauses, "; ")
}

func listTransforms(transforms []Transform) string {
	words := make([]string, len(transforms))
	for i, transform := range transforms {
		words[i] = string(transform)
	}
	return strings.Join(words, ", ")
}

// NameA is A's stored name, or empty.
func (m *Match) NameA() string {
	if m.A == nil {
		return ""
	}
	return m.A.StoredTensor().Name
}

// NameB is B's stored name, or empty. Where the counterpart lies in several tensors, it is the first one's.
func (m *Match) NameB() string {
	if len(m.B) == 0 {
		return ""
	}
	return m.B[0].StoredTensor().Name
}

// NamesB lists the stored names of all the tensors that the counterpart lies in.
func (m *Match) NamesB() []string {
	var names []string
	seen := map[*model.Node]bool{}
	for _, node := range m.B {
		if stored := node.StoredTensor(); !seen[stored] {
			seen[stored], names = true, append(names, stored.Name)
		}
	}
	return names
}

// referenceTo is a node's stored name, or the address of a part, which has none.
func referenceTo(node *model.Node) string { return cmp.Or(node.Name, node.Address) }
