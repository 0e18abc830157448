package workspace

import (
	"bytes"
	"encoding/json"

	"tensormorph/internal/metric"
	"tensormorph/internal/model"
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
	Architecture  string       `json:"architecture"`
	Parameters    int64        `json:"parameters"`
	Bytes         int64        `json:"bytes"`
	BitsPerWeight metric.Value `json:"bits_per_weight"`
	// Checkpoints are the references of all that the folder or repository holds.
	Checkpoints []string     `json:"checkpoints"`
	Tensors     []TensorInfo `json:"tensors"`
}

// TensorInfo is one tensor of a report.
type TensorInfo struct {
	Name    string  `json:"name"`
	Path    string  `json:"path"`
	Address string  `json:"address"`
	DType   string  `json:"dtype"`
	Shape   []int64 `json:"shape"`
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
	root := m.Graph.Root
	bitsPerWeight, _ := metric.Find("bits_per_weight")
	info := Info{
		Origin:        m.Origin(),
		Architecture:  m.Graph.Architecture.Type,
		Parameters:    root.Parameters,
		Bytes:         root.Bytes,
		BitsPerWeight: bitsPerWeight.Of(m.Subject(root)),
		Tensors:       make([]TensorInfo, len(m.Graph.Tensors())),
	}
	for _, choice := range m.Choices {
		info.Checkpoints = append(info.Checkpoints, choice.Ref)
	}
	for i, node := range m.Graph.Tensors() {
		info.Tensors[i] = tensorInfo(node)
	}
	return info
}

func tensorInfo(node *model.Node) TensorInfo {
	return TensorInfo{
		Name: node.Name, Path: node.Path, Address: node.Address, DType: string(node.Tensor.DType()), Shape: shapeOf(node),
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
	for _, declared := range metric.All() {
		if declared.Cost != metric.Index {
			continue
		}
		value, err := declared.Of(t.Subject).MarshalJSON()
		if err != nil {
			return nil, err
		}
		out = append(append(out, `,"`+declared.ID+`":`...), value...)
	}
	return append(out, '}'), nil
}
