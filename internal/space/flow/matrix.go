package flow

import (
	"fmt"
	"path"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
)

// matrix is a plane with its shape, as a product takes it.
type matrix struct {
	api.Plane
	rows, cols api.Extent
	// node holds it, and firstRow is where it begins in a matrix of that.
	node     *model.Node
	firstRow int64
	// stack is the coordinates of that matrix, each followed by a comma.
	stack string
}

// matrixOf is one matrix of a capture's layout.
func matrixOf(node *model.Node, number int64, label string) matrix {
	layout, shape := node.Layout, node.Tensor.Shape()
	m := matrix{node: node, rows: api.Extent{Length: layout.Rows}, cols: api.Extent{Length: layout.Cols, Meaning: "channel"}}
	m.Plane = api.Plane{Label: label, Reference: node.Address, Ready: hasValues(node)}
	if len(shape) > 2 && shape.Count() > 0 {
		m.Matrix = min(number, layout.Matrices-1)
		for _, coordinate := range shape.Coordinates(layout.Box(m.Matrix, 0, 0, 1, 1).Start)[:len(shape)-2] {
			m.stack += fmt.Sprintf("%d, ", coordinate)
		}
	}
	return m
}

// activation is the chosen sequence's part of a capture.
func (b *builder) activation(capture *Capture, label string) matrix {
	node := capture.Node
	shape := node.Tensor.Shape()
	sequence := min(b.request.Batch, max(0, b.Sequences-1))
	if b.Sequences == 0 {
		sequence = b.request.Batch
	}
	if len(shape) > 2 && shape[0] > 0 {
		m := matrixOf(node, min(sequence, shape[0]-1)*(node.Layout.Matrices/shape[0]), label)
		if len(shape) == 3 {
			m.rows = b.positions(node, "token", m.rows.Length)
		} else if shape[1] == b.Tokens {
			// As [batch, token, head, channel] has it, a matrix is one token's.
			m.rows.Meaning = "head"
		}
		return m
	}
	m := matrixOf(node, 0, label)
	// A router sees all the sequences as one.
	if len(shape) == 2 && b.Tokens > 0 && shape[0] == b.Sequences*b.Tokens {
		m = m.cut(sequence*b.Tokens, b.Tokens, 0, m.cols.Length)
		m.rows = b.positions(node, "token", b.Tokens)
	}
	return m
}

// positions is an axis along a sequence. It has names if it is as long as the step's tokens, or as all so far.
func (b *builder) positions(node *model.Node, meaning string, length int64) api.Extent {
	fits := b.Tokens > 0 && (length == b.Tokens || length == b.Past+b.Tokens)
	if fits && !b.IsOfOtherSequence(node, meaning) {
		return api.Extent{Length: length, Meaning: "token", Named: true, First: b.Past + b.Tokens - length}
	}
	return api.Extent{Length: length}
}

// cut is a rectangle of a matrix that is not turned and has all its columns.
func (m matrix) cut(row, rows, col, cols int64) matrix {
	if rows == m.rows.Length && cols == m.cols.Length {
		return m
	}
	m.firstRow += row
	m.rows.First += row
	m.rows.Length, m.cols.Length = rows, cols
	m.Source, m.Matrix = m.node.Address, 0
	m.Reference = fmt.Sprintf("=(model[%q][%s%d:%d, %d:%d])", m.Source, m.stack, m.firstRow, m.firstRow+rows, col, col+cols)
	return m
}

func (m matrix) columns(first, count int64) matrix { return m.cut(0, m.rows.Length, first, count) }

func (m matrix) transposed() matrix {
	m.rows, m.cols, m.Turned = m.cols, m.rows, !m.Turned
	return m
}

// operand spells the matrix in TQL.
func (m matrix) operand() string {
	text := m.Reference[1:]
	if m.Source == "" {
		text = fmt.Sprintf("model[%q]", m.Reference)
		if m.stack != "" {
			text += "[" + m.stack + ":, :]"
		}
	}
	if m.Turned {
		text += ".T"
	}
	return text
}

// times is a product that was not captured.
func (m matrix) times(right matrix, label string) matrix {
	plane := api.Plane{Label: label, Reference: "=" + m.operand() + " @ " + right.operand(), Ready: m.Ready && right.Ready}
	return matrix{Plane: plane, rows: m.rows, cols: right.cols}
}

// weightOf sees a weight as [in, out].
func weightOf(weight *model.Node, storedInOut bool) matrix {
	m := matrixOf(weight, 0, "W_"+path.Base(path.Dir(weight.Address)))
	if !storedInOut {
		m = m.transposed()
	}
	m.rows.Meaning, m.cols.Meaning = "in", "out"
	return m
}

// weightAt is nil unless a module has a matrix for its weight.
func (b *builder) weightAt(module string) *model.Node {
	if node, found := b.Graph.Find(path.Join(module, "weight")); found && node.Values != nil && len(node.Tensor.Shape()) == 2 {
		return node
	}
	return nil
}
