package workspace

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"

	"tensormorph/internal/api"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// The JSON of this file is offered to programs, by the command line and under /api/v1: a key, once out, stays.

// Origin says exactly which model a report is of.
type Origin struct {
	Model  string  `json:"model"`
	Commit *string `json:"commit"`
}

// Info is a model's inventory, from its headers.
type Info struct {
	Origin
	Architecture string `json:"architecture"`
	// Plugin is there only if one has placed the tensors.
	Plugin        string              `json:"plugin,omitempty"`
	Parameters    int64               `json:"parameters"`
	Bytes         int64               `json:"bytes"`
	BitsPerWeight metric.Value        `json:"bits_per_weight"`
	Format        string              `json:"format"`
	DTypes        []api.TypeShare     `json:"dtypes"`
	Config        map[string]any      `json:"config"`
	Metadata      map[string]string   `json:"metadata"`
	Card          map[string][]string `json:"card"`
	// Checkpoints are the references of all that the folder or repository holds.
	Checkpoints []string       `json:"checkpoints"`
	Tensors     []ListedTensor `json:"tensors"`
	// Run is there only for a runtime trace.
	Run *RunInfo `json:"run,omitempty"`
	// Pins are there only on request, since they may cost a read of the weights.
	Pins []SourcePin `json:"pins,omitempty"`
}

// RunInfo says which step of a trace a report is of.
type RunInfo struct {
	Step    int64   `json:"step"`
	Steps   []int64 `json:"steps"`
	Partial bool    `json:"partial"`
	Ended   bool    `json:"ended"`
	// Tokens are the ids that the step was given, as [batch][position].
	Tokens [][]int64 `json:"tokens"`
	// Levels counts the step's captures by their level.
	Levels map[string]int `json:"levels"`
}

// TensorInfo is one tensor of a report.
type TensorInfo struct {
	Name    string  `json:"name"`
	Path    string  `json:"path"`
	Address string  `json:"address"`
	DType   string  `json:"dtype"`
	Shape   []int64 `json:"shape"`
}

// ListedTensor is a tensor of an inventory.
type ListedTensor struct {
	TensorInfo
	Bytes int64 `json:"bytes"`
	// Inferred says that the path and the address follow from a name that the file does not hold.
	Inferred bool `json:"inferred,omitempty"`
	// Unreadable is the reason why the values cannot be decoded.
	Unreadable string         `json:"unreadable,omitempty"`
	Planes     []ListedTensor `json:"planes,omitempty"`
}

// Stats is the figures of some tensors.
type Stats struct {
	Origin
	Tensors []TensorStats `json:"tensors"`
}

// TensorStats is a TensorInfo with a key for every figure of the index.
type TensorStats struct {
	TensorInfo
	Subject *metric.Subject
	// Analysed adds those of explicit analysis, and whether they are estimates.
	Analysed bool
	// Sampled adds whether the figures are of only a part of the values.
	Sampled bool
}

// Origin says exactly which model this is.
func (m *Model) Origin() Origin {
	if m.Commit == "" {
		return Origin{Model: m.Ref}
	}
	return Origin{Model: m.Ref, Commit: &m.Commit}
}

// Info reads nothing.
func (m *Model) Info() Info {
	info := m.infoWithoutTensors()
	info.Tensors = make([]ListedTensor, len(m.Graph.Tensors()))
	for i, node := range m.Graph.Tensors() {
		info.Tensors[i] = listed(node)
	}
	return info
}

func (m *Model) infoWithoutTensors() Info {
	root := m.Graph.Root
	info := Info{
		Origin:        m.Origin(),
		Architecture:  m.Graph.Architecture.Type,
		Plugin:        m.Graph.Architecture.Plugin,
		Parameters:    root.Parameters,
		Bytes:         root.Bytes,
		BitsPerWeight: m.bitsPerWeight(),
		Tensors:       []ListedTensor{},
		Checkpoints:   []string{},
		Format:        m.Format,
		DTypes:        m.TypeShares(),
		Config:        m.Config,
		Metadata:      m.Metadata,
		Card:          m.Card,
		Run:           m.runInfo(),
	}
	for _, choice := range m.Choices {
		if m.workspace.mayOpen(choice.Ref) {
			info.Checkpoints = append(info.Checkpoints, choice.Ref)
		}
	}
	return info
}

func listed(node *model.Node) ListedTensor {
	entry := ListedTensor{TensorInfo: tensorInfo(node), Bytes: node.Bytes, Inferred: node.Inferred}
	if tensor.IsDamaged(node.Tensor) {
		entry.Unreadable = tensor.WhyUnreadable(node.Tensor).Error()
	}
	for _, child := range node.Children {
		if child.Kind == model.KindPlane {
			entry.Planes = append(entry.Planes, listed(child))
		}
	}
	return entry
}

func tensorInfo(node *model.Node) TensorInfo {
	name := node.Name
	if name == "" && node.Kind != model.KindTensor {
		name = node.Path // no file names a part
	}
	return TensorInfo{
		Name: name, Path: node.Path, Address: node.Address, DType: node.TypeName(), Shape: shapeOf(node),
	}
}

// Stats reports what is known of the nodes. Index them first.
func (m *Model) Stats(nodes []*model.Node) Stats {
	report := Stats{Origin: m.Origin(), Tensors: make([]TensorStats, len(nodes))}
	for i, node := range nodes {
		report.Tensors[i] = TensorStats{TensorInfo: tensorInfo(node), Subject: m.Subject(node)}
	}
	return report
}

// MarshalJSON writes the figures in the order of the table of metrics, which a map would lose.
func (t TensorStats) MarshalJSON() ([]byte, error) {
	out, err := json.Marshal(t.TensorInfo)
	if err != nil {
		return nil, err
	}
	out = bytes.TrimSuffix(out, []byte("}"))
	isEstimate := false
	for _, declared := range slices.Concat(metric.OfValues(), t.Subject.Added()) {
		if declared.Cost == metric.Header || (declared.Cost == metric.Analysis && !t.Analysed) {
			continue
		}
		figure := declared.Of(t.Subject)
		isEstimate = isEstimate || figure.Bound == metric.About
		value, err := figure.MarshalJSON()
		if err != nil {
			return nil, err
		}
		out = append(append(out, `,"`+declared.ID+`":`...), value...)
	}
	if t.Analysed {
		out = strconv.AppendBool(append(out, `,"estimate":`...), isEstimate)
	}
	if t.Sampled {
		out = strconv.AppendBool(append(out, `,"partial":`...), t.Subject.Partial)
	}
	return append(out, '}'), nil
}
