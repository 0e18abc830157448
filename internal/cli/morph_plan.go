package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/api"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/workspace"
)

var pinWords = map[string]string{
	"none": "not pinned yet", "unchecked": "pin unchecked until it is hashed", "holds": "pin holds", "changed": "changed under its pin",
}

func printMorphPlan(out *page, opened *workspace.Model, plan workspace.MorphPlan, folder string) {
	out.heading("Inputs")
	var rows [][]string
	for _, input := range plan.Inputs {
		state := input.Detail + "; " + pinWords[input.Pin]
		if input.Content != nil && input.Pin != "none" {
			state += fmt.Sprintf(" (%.19s)", *input.Content)
		}
		rows = append(rows, []string{"  " + input.Name, shortReference(input.Model)}, []string{"", state})
	}
	out.table(make([]column, 2), rows)
	printNodes(out, plan)
	printFacts(out, "Output", append(modelFacts(opened), outputFacts(plan, folder)...))
}

// shortReference leaves out a draft's content, which fills screens.
func shortReference(ref string) string {
	const shown = 24
	if strings.HasPrefix(ref, "morph:") && len(ref) > shown {
		return ref[:shown] + "…"
	}
	return ref
}

// isRange is true of a node that only takes some layers of one model.
func isRange(node workspace.PlannedNode) bool {
	return len(node.Operands) == 1 && node.Operands[0].Layers != nil
}

// printNodes writes a range of layers where it is read, since a mergekit file has one for each source of each slice.
func printNodes(out *page, plan workspace.MorphPlan) {
	ranges := map[string]recipe.Operand{}
	for i, node := range plan.Nodes {
		if isRange(node) && i < len(plan.Nodes)-1 {
			ranges[node.Name] = node.Operands[0]
			continue
		}
		out.line("")
		out.heading(formulaOf(node, ranges))
		tracks := tracksOf(node.Name, plan.Tensors, ranges)
		printTracks(out, tracks, len(plan.Tensors), node.Where != nil)
	}
}

func formulaOf(node workspace.PlannedNode, ranges map[string]recipe.Operand) string {
	var operands []string
	for _, operand := range node.Operands {
		operands = append(operands, operandText(operand, ranges))
	}
	formula := fmt.Sprintf("%s = %s(%s)", node.Name, node.Op, strings.Join(operands, ", "))
	if node.Base != nil {
		formula += " from " + operandText(recipe.Operand{From: *node.Base}, ranges)
	}
	if node.Where != nil {
		formula += " where " + *node.Where
	}
	if node.Seed != nil {
		formula += fmt.Sprintf(", seed %d", *node.Seed)
	}
	return formula
}

func operandText(operand recipe.Operand, ranges map[string]recipe.Operand) string {
	name := operand.From
	if taken, isRange := ranges[name]; isRange {
		name = operandText(taken, ranges)
	}
	if operand.Layers == nil {
		return name
	}
	return fmt.Sprintf("%s[%d:%d]", name, operand.Layers[0], operand.Layers[1])
}

// modelFacts are what a stack, a vocabulary or a template changes beside the values.
func modelFacts(opened *workspace.Model) (facts []api.Fact) {
	made, architecture := opened.Morph(), opened.Graph.Architecture
	if made.Exact.IsAdapter {
		return []api.Fact{{Label: "Kind", Value: "PEFT adapter"}}
	}
	if architecture.Layers > 0 {
		facts = append(facts, api.Fact{Label: "Layers", Value: humanize.Comma(architecture.Layers)})
	}
	if vocabulary := made.Recipe.Policy.Vocabulary; vocabulary != nil {
		source := "that of " + vocabulary.Source
		if vocabulary.Source == recipe.Union {
			source = "the union of the inputs'"
		}
		facts = append(facts, api.Fact{Label: "Vocabulary", Value: source + ", in " + humanize.Comma(architecture.Vocabulary) + " rows"})
	}
	switch template := made.Recipe.Output.ChatTemplate; template {
	case "":
	case form.CommonestTemplate:
		facts = append(facts, api.Fact{Label: "Chat template", Value: "the one that most inputs have"})
	default:
		facts = append(facts, api.Fact{Label: "Chat template", Value: template})
	}
	return facts
}

func outputFacts(plan workspace.MorphPlan, folder string) []api.Fact {
	size := func(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
	byType := map[string]int{}
	for _, planned := range plan.Tensors {
		byType[planned.DType]++
	}
	var types []string
	for _, dtype := range slices.Sorted(maps.Keys(byType)) {
		types = append(types, humanize.Comma(int64(byType[dtype]))+" "+dtype)
	}
	facts := []api.Fact{
		{Label: "Tensors", Value: strings.Join(types, ", ")},
		{Label: "Size", Value: size(plan.Bytes) + " in " + english.Plural(len(plan.Shards), "shard", "")},
	}
	if plan.FreeBytes != nil {
		facts = append(facts, api.Fact{Label: "Folder", Value: fmt.Sprintf("%s, with %s free", folder, size(*plan.FreeBytes))})
	}
	if plan.DownloadBytes > 0 {
		facts = append(facts, api.Fact{Label: "To download", Value: size(plan.DownloadBytes)})
	}
	if plan.UnhashedBytes > 0 {
		facts = append(facts, api.Fact{Label: "To hash", Value: size(plan.UnhashedBytes) + ", once"})
	}
	return facts
}
