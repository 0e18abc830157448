package workspace

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/browse"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/materialise"
	"tensormorph/internal/morph/ops"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/morph/recipefile"
)

// MorphOperations is the table of operations, for the node editor.
func MorphOperations() []api.MorphOperation {
	var operations []api.MorphOperation
	for _, op := range ops.All() {
		operation := api.MorphOperation{
			ID: op.ID, Title: op.Title, Group: string(op.Group), Summary: op.Summary, Base: string(op.Base),
			Least: op.Least, Most: op.Most, Random: op.Random, Params: []api.MorphParam{},
		}
		for _, param := range op.Params {
			operation.Params = append(operation.Params, api.MorphParam{
				Name: param.Name, Summary: param.Summary, Kind: string(param.Kind),
				PerOperand: param.PerOperand, Required: param.Required, Default: param.Default,
				From: param.Slider[0], To: param.Slider[1], Choices: append([]string{}, param.Choices...),
			})
		}
		operations = append(operations, operation)
	}
	return operations
}

// MorphState describes a morph from headers. It hashes only small inputs.
func (m *Model) MorphState(ctx context.Context) (api.MorphState, error) {
	if err := m.requireMorph(); err != nil {
		return api.MorphState{}, err
	}
	made, source := m.morphing, m.morphing.source
	layout := m.shards()
	state := api.MorphState{
		Recipe: string(recipe.Marshal(made.Recipe)),
		File:   source.Path, Saved: source.Path != "" && source.File != nil && !source.File.Stale(),
		Notices: []api.MorphProblem{},
		Tensors: layout.Tensors, Bytes: layout.Bytes, Shards: len(layout.Shards), Download: m.remoteBytes(),
		Folder: m.freeFolder(),
	}
	for _, input := range made.inputs {
		pin, _ := input.pinState(ctx, cheapHash)
		state.Inputs = append(state.Inputs, api.MorphInput{
			Name: input.name, Label: input.Label, Detail: input.detail(), Layers: input.Graph.Architecture.Layers, Pin: pin,
		})
	}
	for _, notice := range made.notices(ctx) {
		state.Notices = append(state.Notices, morphProblemOf(notice))
	}
	return state, ctx.Err()
}

func (m *Model) shards() materialise.Layout {
	return materialise.Plan(m.morphing.Exact, m.morphing.Recipe.Output.ShardSize)
}

// describeInput names the types that hold most of a model's bytes.
func (m *Model) describeInput() string {
	const mostTypes = 2
	var types []string
	for _, share := range m.TypeShares() {
		if len(types) < mostTypes && share.Share >= 0.05 {
			types = append(types, share.DType)
		}
	}
	return strings.TrimSuffix(m.synopsis()+", "+strings.Join(types, " and "), ", ")
}

// freeFolder lies beside the recipe, or else in the working folder.
func (m *Model) freeFolder() string {
	parent := "."
	if source := m.morphing.source; source.Path != "" {
		parent = filepath.Dir(source.Path)
	} else if source.File != nil {
		parent = filepath.Dir(source.File.Name())
	}
	if isOutput(parent) {
		parent = filepath.Join(parent, "..")
	}
	first, _ := filepath.Abs(filepath.Join(parent, m.fileNameOf(m.Graph.Root)))
	folder := first
	for number := 2; exists(folder); number++ {
		folder = fmt.Sprintf("%s-%d", first, number)
	}
	return folder
}

// isOutput is true of a folder that has weights with their recipe.
func isOutput(folder string) bool {
	return recipefile.Holds(filepath.Join(folder, recipe.FileName)) && browse.HoldsModel(folder)
}

// MorphSteps says what each node of the recipe does to a tensor, or to the one that a part or a plane belongs to.
func (m *Model) MorphSteps(node *model.Node) ([]api.MorphStep, error) {
	if err := m.requireMorph(); err != nil {
		return nil, err
	}
	for node.Kind == model.KindPart || node.Kind == model.KindPlane {
		node = node.Parent
	}
	if node = weightOr(node); node.Kind != model.KindTensor {
		return []api.MorphStep{}, nil
	}
	return append([]api.MorphStep{}, m.morphing.Steps(node.Name)...), nil
}
