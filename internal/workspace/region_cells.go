package workspace

import (
	"encoding/json"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tql"
)

// describeCells adds what a picture of a tensor can mark: its groups, its strides and its tokens.
func (m *Model) describeCells(node *model.Node, detail *api.Tensor) {
	detail.Grouping, detail.Strides = groupingOf(node), m.stridesAt(node)
	m.describeCapture(node, detail)
	if side, _ := m.tokenSide(node); side != "" {
		if detail.RemoteTokenBytes = m.tokenizer.RemoteBytes(); detail.RemoteTokenBytes == 0 {
			detail.Tokens = side
		}
	}
}

// groupingOf is in cells of the node's layout, and nil where the groups are no rectangles there.
func groupingOf(node *model.Node) *api.Grouping {
	rows, cols, found := tensor.GroupSides(node.Tensor, node.Layout)
	if !found {
		return nil
	}
	grouping := &api.Grouping{Rows: rows, Cols: cols}
	if tensor.GroupingOf(node.Tensor).Scales != nil {
		grouping.Scales = tql.ReferencePrefix + asOperand(node) + ".scales()"
	}
	return grouping
}

// asOperand writes a node in TQL.
func asOperand(node *model.Node) string {
	if expression, isComputed := strings.CutPrefix(node.Address, tql.ReferencePrefix); isComputed {
		return "(" + expression + ")"
	}
	quoted, _ := json.Marshal(node.Address) // a string always encodes
	return "model[" + string(quoted) + "]"
}

// strided is a tensor.View, or what wraps one.
type strided interface {
	Strides() (strides []int64, offset int64)
	Contiguous() bool
}

func stridesOf(t tensor.Tensor) *api.Strides {
	switch t := t.(type) {
	case *tensor.Stored:
		steps := make([]int64, len(t.Shape()))
		for axis := range steps {
			steps[axis] = t.Shape()[axis+1:].Count()
		}
		return &api.Strides{Steps: steps, Contiguous: true}
	case strided:
		steps, offset := t.Strides()
		return &api.Strides{Steps: append([]int64{}, steps...), Offset: offset, View: true, Contiguous: t.Contiguous()}
	}
	return nil
}
