package workspace

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/storage"
	"tensormorph/internal/tql"
)

// Operand is the node that a command's TENSOR names: a name, path or address, one with NumPy's brackets after it,
// or a tensor expression with or without its "=". Unlike in Node, brackets at the end cut the tensor down.
func (m *Model) Operand(reference string) (*model.Node, error) {
	if node, found := m.Graph.Find(reference); found {
		return node, nil
	}
	reference = strings.TrimSpace(reference)
	expression, isExpression := strings.CutPrefix(reference, tql.ReferencePrefix)
	if name, brackets, sliced := strings.Cut(reference, "["); sliced && !isExpression {
		if node, found := m.Graph.Find(name); found && node.Values != nil {
			expression = "model[" + strconv.Quote(node.Address) + "][" + brackets
		} else if !strings.Contains(reference, "model[") {
			return m.Node(name)
		}
	} else if !isExpression {
		return m.Node(reference)
	}
	// Parentheses keep the last brackets from being read as the coordinates of one value.
	if strings.HasSuffix(expression, "]") {
		if found, err := m.resolve(tql.ReferencePrefix + expression); err != nil || found.index == nil {
			return found.node, err
		}
		expression = "(" + expression + ")"
	}
	return m.Node(tql.ReferencePrefix + expression)
}

// CheckOutput refuses a path that a result must not be written to.
func (m *Model) CheckOutput(path string) error {
	target, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return storage.Explain(path, err)
	}
	if !target.Mode().IsRegular() {
		return fault.New(path, "this is not a file that can be replaced").WithCure("name a file to write")
	}
	for _, file := range slices.Concat(m.Weights, m.Companions) {
		if source, err := os.Stat(file.Name()); err == nil && os.SameFile(source, target) {
			return fault.New(path, "this is one of the model's own files").WithCure("write to another")
		}
	}
	return nil
}
