package workspace

import (
	"cmp"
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
// or a tensor expression with or without its "=". Unlike in Node, brackets at the end cut the tensor down, and a
// module stands for its weight.
func (m *Model) Operand(reference string) (*model.Node, error) {
	if node, found := m.Graph.Find(reference); found {
		return weightOr(node), nil
	}
	reference = strings.TrimSpace(reference)
	if whole, brackets := m.cutSlice(reference); whole != nil {
		node, err := m.expression("model[" + strconv.Quote(whole.Address) + "]" + brackets)
		// Its place would be one in a text that the user did not write.
		if mistake, is := errors.AsType[*tql.Error](err); is {
			err = &fault.Error{Subject: reference, Cause: mistake.Cause, Cure: mistake.Cure}
		}
		return node, err
	}
	if spellsExpression(reference) {
		return m.expression(strings.TrimPrefix(reference, tql.ReferencePrefix))
	}
	name, _, _ := strings.Cut(reference, "[")
	node, err := m.Node(name)
	if err != nil {
		return nil, err
	}
	return weightOr(node), nil
}

// Operands is the slice or the expression that a reference is, and otherwise the tensors that it selects as a glob.
func (m *Model) Operands(reference string) ([]*model.Node, error) {
	if whole, _ := m.cutSlice(reference); whole == nil && !spellsExpression(reference) {
		return m.Select(reference)
	}
	node, err := m.Operand(reference)
	if err != nil {
		return nil, err
	}
	return node.ValuesUnder(), nil
}

func weightOr(node *model.Node) *model.Node {
	if node.Kind != model.KindModule {
		return node
	}
	return cmp.Or(tql.SoleTensor(node), node)
}

func spellsExpression(reference string) bool {
	return strings.HasPrefix(reference, tql.ReferencePrefix) || strings.Contains(reference, "model[")
}

// cutSlice finds the tensor that is named before a reference's brackets. It is nil if there is none.
func (m *Model) cutSlice(reference string) (whole *model.Node, brackets string) {
	name, rest, sliced := strings.Cut(reference, "[")
	if node, found := m.Graph.Find(name); sliced && found && weightOr(node).Values != nil {
		return weightOr(node), "[" + rest
	}
	return nil, ""
}

func (m *Model) expression(text string) (*model.Node, error) {
	// Parentheses keep the last brackets from being read as the coordinates of one value.
	if strings.HasSuffix(text, "]") {
		if found, err := m.resolve(tql.ReferencePrefix + text); err != nil || found.index == nil {
			return found.node, err
		}
		text = "(" + text + ")"
	}
	return m.Node(tql.ReferencePrefix + text)
}

// CheckOutput refuses a path that a result must not be written to.
func (m *Model) CheckOutput(path string) error {
	if path != "" && os.IsPathSeparator(path[len(path)-1]) {
		return fault.New(path, "the slash makes this a folder").WithCure("name a file to write")
	}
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
