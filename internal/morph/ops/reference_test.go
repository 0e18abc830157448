package ops_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"tensormorph/internal/morph/ops"
	"tensormorph/internal/testkit"
)

var updateReference = flag.Bool("update", false, "rewrite the reference at the end of the page")

func TestReferencePageIsCurrent(t *testing.T) {
	const page, marker = "../../../docs/morph-operations.md", "<!-- The rest is written by: go test ./internal/morph/ops -run ReferencePage -update -->\n"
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
	for i, operation := range operations {
		if i == 0 || operation.Group != operations[i-1].Group {
			fmt.Fprintf(&page, "\n### %s\n", operation.Group)
		}
		fmt.Fprintf(&page, "\n#### `%s`\n\n%s\n\n%s\n", operation.ID, operation.Summary, referenceSources(operation))
		if len(operation.Params) > 0 {
			page.WriteString("\n| Parameter | Takes | Default | |\n|---|---|---|---|\n")
		}
		for _, param := range operation.Params {
			name := "`" + param.Name + "`"
			if param.PerOperand {
				name += ", per operand"
			}
			summary := strings.ReplaceAll(param.Summary, "|", `\|`)
			fmt.Fprintf(&page, "| %s | %s | %s | %s |\n", name, referenceValues(param), referenceDefault(param), summary)
		}
	}
	return page.String()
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
		seed = " The node's `seed` decides its masks."
	}
	return "Takes " + base + operands + "." + seed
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
