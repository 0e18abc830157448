package workspace

import (
	"slices"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// viewLabel is also that of the note in which a PyTorch file's reader describes a tensor's storage.
const viewLabel = "View"

// addStorage says what kind of tensor holds a value, on which device, and whether it is a view of another.
func (m *Model) addStorage(list *facts, node *model.Node) {
	list.add("Shape", "%s", tensor.Subscript(node.Tensor.Shape()))
	list.add("Type", "%s", m.row(node).DType)
	whole := node.StoredTensor()
	if m.isOwnCapture(node) {
		list.addPlacement(node.Capture, whole.Tensor.Shape())
		return
	}
	if holders := m.workspace.backend.Holders(node.Tensor.Identity()); len(holders) > 0 {
		list.add("Device", "cpu, and a working copy on %s", strings.Join(holders, " and "))
	} else {
		list.add("Device", "cpu")
	}
	list.add(viewLabel, "%s", viewText(node, whole))
}

func viewText(node, whole *model.Node) string {
	for _, note := range whole.Notes {
		if note.Label == viewLabel && node == whole {
			return note.Text
		}
	}
	switch strides := stridesOf(node.Tensor); {
	case strides == nil:
		return "no: computed as it is read"
	case !strides.View:
		return "no: stored on its own"
	default:
		return numbered("of the stored tensor, from offset", strides.Offset) + withStrides(strides.Steps)
	}
}

func withStrides(steps []int64) string {
	if len(steps) == 0 {
		return ""
	}
	return " with strides " + tensor.Subscript(steps)
}

// Arrangements says how the values at each address lie. A group, and an address that the model lacks, has no DType.
func (m *Model) Arrangements(addresses []string) []api.Arrangement {
	arrangements := slices.Repeat([]api.Arrangement{{Shape: []int64{}}}, len(addresses))
	for i, address := range addresses {
		if node, found := m.Graph.Find(address); found && node.Values != nil {
			row := m.row(node)
			arrangements[i] = api.Arrangement{Shape: row.Shape, DType: row.DType, Strides: m.stridesAt(node)}
		}
	}
	return arrangements
}

// stridesAt gives a capture the strides that it had in the traced process.
func (m *Model) stridesAt(node *model.Node) *api.Strides {
	if !m.isOwnCapture(node) || node.Kind == model.KindPart {
		return stridesOf(node.Tensor)
	}
	capture, shape := node.Capture, node.StoredTensor().Tensor.Shape()
	if len(capture.Strides) != len(shape) || len(shape) == 0 {
		return stridesOf(node.Tensor)
	}
	strides := &api.Strides{Steps: capture.Strides, Offset: capture.Offset, Contiguous: isContiguous(shape, capture.Strides)}
	// Where the probe does not say, only the strides can betray a view.
	strides.View = !strides.Contiguous
	if capture.View != nil {
		strides.View = *capture.View
	}
	return strides
}
