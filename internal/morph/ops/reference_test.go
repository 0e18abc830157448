package ops_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/morph/ops"
	"tensormorph/internal/testkit"
)

var updateReference = flag.Bool("update", false, "rewrite the reference at the end of the page")

func TestReferencePageIsCurrent(t *testing.T) {
	const page, marker = "../../../docs/morph/operations.md", "<!-- The rest is written by: go test ./internal/morph/ops -run ReferencePage -update -->\n"
	written, err := os.ReadFile(page)
	testkit.Check(t, err)
	prose, _, _ := strings.Cut(string(written), marker)
	current := prose + marker + referenceOf(ops.All())
	if *updateReference {
		testkit.Write(t, page, []byte(current))
	} else if current != string(written) {
		t.Errorf("%s is stale; run: go test ./internal/morph/ops -run ReferencePage -update", page)
	}
}

func referenceOf(operations []*ops.Operation) string {
	var page strings.Builder
	for len(operations) > 0 {
		group := operations[0].Group
		count := slices.IndexFunc(operations, func(operation *ops.Operation) bool { return operation.Group != group })
		if count < 0 {
			count = len(operations)
		}
		fmt.Fprintf(&page, "\n### %s\n\n%s\n%s", group, operationTable(operations[:count]), parameterTable(operations[:count]))
		operations = operations[count:]
	}
	return page.String()
}

func operationTable(operations []*ops.Operation) string {
	table := "| Operation | Takes | Does | Parameters |\n|---|---|---|---|\n"
	for _, operation := range operations {
		var params []string
		for _, param := range operation.Params {
			params = append(params, fmt.Sprintf("`%s` (%s)", param.Name, referenceDefault(param)))
		}
		table += tableRow("`"+operation.ID+"`", referenceSources(operation), operation.Summary, strings.Join(params, ", "))
	}
	return table
}

// parameterTable explains a parameter once for all the operations in which it means the same.
func parameterTable(operations []*ops.Operation) string {
	type meaning struct{ name, values, summary string }
	var meanings []meaning
	users := map[meaning][]string{}
	for _, operation := range operations {
		for _, param := range operation.Params {
			m := meaning{"`" + param.Name + "`", referenceValues(param), param.Summary}
			if param.PerOperand {
				m.name += ", per operand"
			}
			if users[m] == nil {
				meanings = append(meanings, m)
			}
			users[m] = append(users[m], "`"+operation.ID+"`")
		}
	}
	slices.SortStableFunc(meanings, func(a, b meaning) int { return strings.Compare(a.name, b.name) })
	table := "| Parameter | Of | Takes | Meaning |\n|---|---|---|---|\n"
	for _, m := range meanings {
		table += tableRow(m.name, strings.Join(users[m], ", "), m.values, m.summary)
	}
	return table
}

func tableRow(cells ...string) string {
	row := "|"
	for _, cell := range cells {
		row += " " + strings.ReplaceAll(cell, "|", `\|`) + " |"
	}
	return row + "\n"
}

func referenceSources(operation *ops.Operation) string {
	base := map[ops.BaseUse]string{ops.OptionalBase: "an optional base and ", ops.RequiredBase: "a base and "}[operation.Base]
	var operands, seed string
	switch {
	case operation.Most == 0:
		operands = fmt.Sprintf("%d or more operands", operation.Least)
	case operation.Least < operation.Most:
		operands = fmt.Sprintf("%d to %d operands", operation.Least, operation.Most)
	case operation.Most == 1:
		operands = "1 operand"
	default:
		operands = fmt.Sprintf("%d operands", operation.Most)
	}
	if operation.Random {
		seed = ", and a `seed` for its masks"
	}
	return base + operands + seed
}

func referenceValues(param ops.Param) string {
	switch {
	case len(param.Choices) > 0:
		return "`" + strings.Join(param.Choices, "`, `") + "`"
	case param.Kind == ops.Truth:
		return "true or false"
	case param.Kind == ops.Text:
		return "a text"
	}
	values := "a number"
	if param.Kind == ops.Whole {
		values = "a whole number"
	}
	// A limit this high is there only to keep the value finite.
	const unbounded = 1e6
	switch limits := param.Limits; {
	case limits == nil:
		return values
	case limits[1] >= unbounded:
		return fmt.Sprintf("%s from %g", values, limits[0])
	default:
		return fmt.Sprintf("%s from %g to %g", values, limits[0], limits[1])
	}
}

func referenceDefault(param ops.Param) string {
	switch {
	case param.Required:
		return "required"
	case len(param.Choices) > 0:
		return "`" + param.Choices[0] + "`"
	case param.Kind == ops.Text:
		return "empty"
	case param.Kind == ops.Truth:
		return fmt.Sprint(param.Default != 0)
	}
	return fmt.Sprint(param.Default)
}
