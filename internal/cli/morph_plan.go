package cli

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/api"
	"tensormorph/internal/workspace"
)

var pinWords = map[string]string{
	"none": "not pinned yet", "unchecked": "pin unchecked until it is hashed", "holds": "pin holds", "changed": "changed under its pin",
}

func printMorphPlan(out *page, plan workspace.MorphPlan, folder string) {
	out.heading("Inputs")
	var rows [][]string
	for _, input := range plan.Inputs {
		state := input.Detail + "; " + pinWords[input.Pin]
		if input.Content != nil {
			state += "; " + *input.Content
		}
		rows = append(rows, []string{"  " + input.Name, shortReference(input.Model)}, []string{"", state})
	}
	out.table(make([]column, 2), rows)
	for _, node := range plan.Nodes {
		out.line("")
		out.heading(formulaOf(node))
		printParameters(out, tracksOf(node.Name, plan.Tensors), len(plan.Tensors))
	}
	printFacts(out, "Output", outputFacts(plan, folder))
}

// shortReference leaves out a draft's content, which fills screens.
func shortReference(ref string) string {
	const shown = 24
	if strings.HasPrefix(ref, "morph:") && len(ref) > shown {
		return ref[:shown] + "…"
	}
	return ref
}

func formulaOf(node workspace.PlannedNode) string {
	var operands []string
	for _, operand := range node.Operands {
		if operand.Layers != nil {
			operand.From += fmt.Sprintf("[%d:%d]", operand.Layers[0], operand.Layers[1])
		}
		operands = append(operands, operand.From)
	}
	formula := fmt.Sprintf("%s = %s(%s)", node.Name, node.Op, strings.Join(operands, ", "))
	if node.Base != nil {
		formula += ", base " + *node.Base
	}
	if node.Where != nil {
		formula += " where " + *node.Where
	}
	if node.Seed != nil {
		formula += fmt.Sprintf(", seed %d", *node.Seed)
	}
	return formula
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
