package workspace

import (
	"context"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/morph"
	"tensormorph/internal/morph/materialise"
	"tensormorph/internal/morph/recipe"
)

// MorphPlan is what writing a morph would do. It is offered JSON.
type MorphPlan struct {
	Inputs []PinnedInput `json:"inputs"`
	// Nodes are in the order that they work, the result last.
	Nodes   []PlannedNode   `json:"nodes"`
	Tensors []PlannedTensor `json:"tensors"`
	Shards  []PlannedShard  `json:"shards"`
	Bytes   int64           `json:"bytes"`
	// FreeBytes is null without a folder, or where the system does not tell.
	FreeBytes     *int64   `json:"free_bytes"`
	DownloadBytes int64    `json:"download_bytes"`
	UnhashedBytes int64    `json:"unhashed_bytes"`
	Warnings      []string `json:"warnings"`
}

// PinnedInput is an input as it is now. Content is null until its weights have been hashed.
type PinnedInput struct {
	Name    string  `json:"name"`
	Model   string  `json:"model"`
	Commit  *string `json:"commit"`
	Content *string `json:"content"`
	// Pin is what became of the recipe's: "none", "unchecked", "holds" or "changed".
	Pin    string `json:"pin"`
	Detail string `json:"-"`
}

// PlannedNode is a node that the result needs.
type PlannedNode struct {
	Name  string   `json:"name"`
	Op    string   `json:"op"`
	Base  *string  `json:"base"`
	Of    []string `json:"of"`
	Where *string  `json:"where"`
	Seed  *int64   `json:"seed"`
	// Operands has the layers that a stack takes of each.
	Operands []recipe.Operand `json:"-"`
}

// PlannedTensor is a tensor of the result.
type PlannedTensor struct {
	Name  string  `json:"name"`
	DType string  `json:"dtype"`
	Shape []int64 `json:"shape"`
	// From lists the inputs' tensors that its values come from.
	From  []PlannedOrigin `json:"from"`
	Steps []api.MorphStep `json:"steps"`
	Node  *model.Node     `json:"-"`
}

// PlannedOrigin is a tensor of an input.
type PlannedOrigin struct {
	Input string `json:"input"`
	Name  string `json:"name"`
}

// PlannedShard is a file of weights.
type PlannedShard struct {
	Name  string `json:"name"`
	Bytes int64  `json:"bytes"`
}

// PlanMorph reads no values and writes nothing. It refuses what Materialise would at its start, as far as that can be
// told without hashing anything large. The request's folder may be empty.
func (m *Model) PlanMorph(ctx context.Context, request api.MorphWrite) (plan MorphPlan, err error) {
	made := m.morphing
	if !request.Repin {
		if err := made.checkPins(ctx, cheapHash); err != nil {
			return plan, err
		}
	}
	if request.Folder != "" {
		job, err := m.checkedJob(request)
		if err != nil {
			return plan, err
		}
		if free, known := materialise.FreeSpace(job.Folder); known {
			plan.FreeBytes = &free
		}
	}
	if plan.Inputs, err = m.pinnedInputs(ctx, 0); err != nil {
		return plan, err
	}
	layout := m.shards()
	for _, shard := range layout.Shards {
		plan.Shards = append(plan.Shards, PlannedShard{Name: shard.Name, Bytes: shard.Bytes})
	}
	plan.Nodes, plan.Tensors = plannedNodes(made.Recipe), m.plannedTensors()
	plan.Bytes, plan.DownloadBytes, plan.Warnings = layout.Bytes, m.remoteBytes(), m.MorphWarnings()
	_, plan.UnhashedBytes, err = unhashed(ctx, made.inputs)
	return plan, err
}

func (m *Model) pinnedInputs(ctx context.Context, budget int64) (inputs []PinnedInput, err error) {
	for _, input := range m.morphing.inputs {
		commit, content, err := input.inputPin(ctx, budget)
		if err != nil {
			return nil, inInput(input.name, err)
		}
		state, _ := input.pinState(ctx, budget)
		inputs = append(inputs, PinnedInput{
			Name: input.name, Model: input.Ref, Commit: nullIfEmpty(commit), Content: nullIfEmpty(content),
			Pin: state, Detail: input.detail(),
		})
	}
	return inputs, nil
}

func plannedNodes(r *recipe.Recipe) []PlannedNode {
	nodes := []PlannedNode{}
	for _, name := range morph.Order(r) {
		node, isNode := r.Nodes[name]
		if !isNode {
			continue
		}
		planned := PlannedNode{
			Name: name, Op: node.Op, Base: nullIfEmpty(node.Base), Where: nullIfEmpty(node.Where), Seed: node.Seed, Operands: node.Of,
		}
		for _, operand := range node.Of {
			planned.Of = append(planned.Of, operand.From)
		}
		nodes = append(nodes, planned)
	}
	return nodes
}

func (m *Model) plannedTensors() (tensors []PlannedTensor) {
	shown := m.morphing.Shown.ByName()
	for _, node := range m.Graph.Tensors() {
		t := shown[node.Name]
		planned := PlannedTensor{
			Name: node.Name, DType: string(t.WrittenAs), Shape: append([]int64{}, node.Tensor.Shape()...),
			From: []PlannedOrigin{}, Steps: append([]api.MorphStep{}, t.Steps...), Node: node,
		}
		for _, origin := range t.Origins {
			planned.From = append(planned.From, PlannedOrigin{Input: origin.Input, Name: origin.Name})
		}
		tensors = append(tensors, planned)
	}
	return tensors
}
