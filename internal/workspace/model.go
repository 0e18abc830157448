package workspace

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/api"
	"tensormorph/internal/checkpoint"
	"tensormorph/internal/model"
)

// Model is an open checkpoint, with what is known of its values so far.
type Model struct {
	*checkpoint.Checkpoint
	workspace *Workspace
	known     *knowledge

	// lifetime ends when the model is closed, and its work with it.
	lifetime   context.Context
	end        context.CancelFunc
	background sync.Once
}

func newModel(w *Workspace, opened *checkpoint.Checkpoint) *Model {
	m := &Model{Checkpoint: opened, workspace: w, known: newKnowledge(opened.Graph)}
	m.lifetime, m.end = context.WithCancel(context.Background())
	return m
}

// ID is the same for as long as the model's files are.
func (m *Model) ID() string { return m.Fingerprint }

func (m *Model) release() error {
	m.end()
	return m.Checkpoint.Close()
}

// shareChoices lets a checkpoint that was picked from a folder's list still offer the rest of that list.
func (m *Model) shareChoices(other *Model) {
	place := slices.IndexFunc(other.Choices, func(choice checkpoint.Choice) bool { return choice.Ref == m.Ref })
	if place >= 0 && len(other.Choices) > len(m.Choices) {
		m.Choices, m.Chosen = other.Choices, other.Choices[place].Label
	}
}

// Describe is what headers and config say of the whole model.
func (m *Model) Describe() api.Model {
	described := api.Model{
		ID:          m.ID(),
		Ref:         m.Ref,
		Label:       m.Label,
		Commit:      m.Commit,
		Facts:       m.Facts(),
		Metadata:    []api.Fact{},
		Checkpoint:  m.Chosen,
		Checkpoints: choicesOf(m.Choices),
		Findings:    []api.Finding{},
		Root:        m.row(m.Graph.Root),
	}
	for _, key := range slices.Sorted(maps.Keys(m.Metadata)) {
		described.Metadata = append(described.Metadata, api.Fact{Label: key, Value: m.Metadata[key]})
	}
	for _, finding := range m.Findings {
		converted := api.Finding{Severity: string(finding.Severity), Problem: ProblemOf(finding.Fault)}
		if node, ok := m.Graph.Find(finding.Tensor); ok && finding.Tensor != "" {
			converted.Address = node.Address
		}
		described.Findings = append(described.Findings, converted)
	}
	return described
}

type facts []api.Fact

func (f *facts) add(label, format string, args ...any) {
	*f = append(*f, api.Fact{Label: label, Value: fmt.Sprintf(format, args...)})
}

func (f *facts) addCount(label string, count int64) {
	if count > 0 {
		f.add(label, "%s", humanize.Comma(count))
	}
}

// Facts describe the architecture and the files, for people.
func (m *Model) Facts() []api.Fact {
	var list facts
	architecture := m.Graph.Architecture
	list.add("Architecture", "%s (%s adapter)", architecture.Type, architecture.Family)
	list.addCount("Layers", architecture.Layers)
	list.addCount("Hidden size", architecture.Hidden)
	list.addCount("Heads", architecture.Heads)
	if architecture.KVHeads != architecture.Heads {
		list.addCount("KV heads", architecture.KVHeads)
	}
	list.addCount("Head size", architecture.HeadSize)
	list.addCount("Experts", architecture.Experts)
	list.addCount("Experts per token", architecture.ExpertsPerToken)
	list.addCount("Vocabulary", architecture.Vocabulary)
	if types := dtypesOf(m.Graph); len(types) > 0 {
		list.add("Types", "%s", strings.Join(types, ", "))
	}
	if len(m.Weights) > 1 {
		list.add("Checkpoint", "%s (%d files)", m.Chosen, len(m.Weights))
	} else {
		list.add("Checkpoint", "%s", m.Chosen)
	}
	if m.Commit != "" {
		list.add("Commit", "%s", m.Commit)
	}
	return list
}

// dtypesOf lists the types of the tensors, the one with the most bytes first.
func dtypesOf(graph *model.Graph) []string {
	bytes := map[string]int64{}
	for _, node := range graph.Tensors() {
		bytes[string(node.Tensor.DType())] += node.Bytes
	}
	types := slices.Sorted(maps.Keys(bytes))
	slices.SortStableFunc(types, func(a, b string) int { return int(bytes[b] - bytes[a]) })
	return types
}

// synopsis tells a model from its neighbours in a list.
func (m *Model) synopsis() string {
	root := m.Graph.Root
	return fmt.Sprintf("%s parameters, %s", humanize.Comma(root.Parameters), humanize.IBytes(uint64(root.Bytes)))
}

func (m *Model) status() api.ModelStatus {
	status := api.ModelStatus{
		ID: m.ID(), Ref: m.Ref, Label: m.Label, Tensors: m.Graph.Root.Tensors, Health: m.known.healthOf(m.Graph.Root),
	}
	if err := m.known.backgroundProblem(); err != nil {
		problem := ProblemOf(err)
		status.Problem = &problem
	}
	return status
}
