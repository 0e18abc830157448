package products

import (
	"fmt"
	"strconv"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// matrix is a piece of TQL with its shape.
type matrix struct {
	label      string
	rows, cols api.Extent
	// text spells it as it lies in memory, which is its transpose if it is turned.
	text   string
	turned bool
	// isProduct says that the text needs brackets before a subscript.
	isProduct bool
	// stored is set if it is all of a weight, and last is the latest projection that it has passed through.
	stored, last *model.Node
}

func named(node *model.Node) string { return "model[" + strconv.Quote(node.Address) + "]" }

// weightMatrix sees a weight as [in, out].
func weightMatrix(weight *model.Node) matrix {
	shape := weight.Tensor.Shape()
	m := matrix{label: "W_" + roleOf(weight), text: named(weight), stored: weight}
	m.rows, m.cols = api.Extent{Length: shape[0], Meaning: "out"}, api.Extent{Length: shape[1], Meaning: "in"}
	if len(weight.Axes) == 2 {
		m.rows.Meaning, m.cols.Meaning = weight.Axes[0].Meaning, weight.Axes[1].Meaning
	}
	if weight.StoredInOut() {
		return m
	}
	return m.transposed()
}

func (m matrix) transposed() matrix {
	m.rows, m.cols, m.turned = m.cols, m.rows, !m.turned
	return m
}

func (m matrix) labelled(label string) matrix {
	m.label = label
	return m
}

// operand is the text for where an operator's precedence is not enough.
func (m matrix) operand() string {
	text := m.text
	if m.isProduct {
		text = "(" + text + ")"
	}
	if m.turned {
		text += ".T"
	}
	return text
}

func (m matrix) times(right matrix, label string) matrix {
	left := m.text
	if m.turned {
		left = m.operand()
	}
	return matrix{label: label, rows: m.rows, cols: right.cols, text: left + " @ " + right.operand(), isProduct: true}
}

// columns is length of them, from start on.
func (m matrix) columns(start, length int64, meaning string) matrix {
	whole := m.cols.Length
	m.cols = api.Extent{Length: length, Meaning: meaning}
	if length == whole {
		return m
	}
	if m.isProduct {
		m.text = "(" + m.text + ")"
	}
	subscript := fmt.Sprintf("%d:%d", start, start+length)
	if !m.turned {
		subscript = ":, " + subscript
	}
	m.text, m.isProduct, m.stored = m.text+"["+subscript+"]", false, nil
	return m
}

func (m matrix) reference() string {
	if m.stored != nil {
		return m.stored.Address
	}
	return "=" + m.text
}

func (m matrix) plane() api.Plane {
	return api.Plane{Label: m.label, Reference: m.reference(), Turned: m.turned}
}

// moduleOf is the address of a weight's module, such as /layer/0/attn/q.
func moduleOf(weight *model.Node) string { return strings.TrimSuffix(weight.Address, "/weight") }

// roleOf is the last word of that.
func roleOf(weight *model.Node) string {
	module := moduleOf(weight)
	return module[strings.LastIndexByte(module, '/')+1:]
}

// blockOf is the rest.
func blockOf(weight *model.Node) string {
	return strings.TrimSuffix(moduleOf(weight), "/"+roleOf(weight))
}

// weightAt is nil unless the block has a matrix in that role.
func weightAt(graph *model.Graph, block, role string) *model.Node {
	if node, found := graph.Find(block + "/" + role + "/weight"); found && isMatrix(node) {
		return node
	}
	return nil
}

func isMatrix(node *model.Node) bool { return isReadable(node) && len(node.Tensor.Shape()) == 2 }

func isReadable(node *model.Node) bool {
	return node.Values != nil && node.Tensor.Shape().Count() > 0 && tensor.WhyUnreadable(node.Tensor) == nil
}
