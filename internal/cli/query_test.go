package cli_test

import (
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"tensormorph/internal/metric"
	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
)

const referencePage = "../../docs/inspect/tql.md"

var exampleBlock = regexp.MustCompile("```tql\n([^`]*)```(?:\n```text\n([^`]*)```)?")

func queryDemo(t *testing.T, folder, input string, args ...string) (stdout, stderr string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "tmorph", append([]string{"query", "demo:base"}, args...)...)
	var out, messages strings.Builder
	command.Env, command.Stdin, command.Stdout, command.Stderr = ownFolders(folder), strings.NewReader(input), &out, &messages
	_ = command.Run() // a failure shows on stderr
	return out.String(), messages.String()
}

func TestEveryExampleOfTheReferenceRunsAndShowsItsResult(t *testing.T) {
	page, err := os.ReadFile(referencePage)
	testkit.Check(t, err)
	var numpy map[string]map[string]any
	testkit.ReadJSON(t, "../../testdata/reference/demo-base.json", &numpy)
	folder, compared := t.TempDir(), 0
	blocks := exampleBlock.FindAllStringSubmatch(strings.ReplaceAll(string(page), "\r", ""), -1)
	if len(blocks) != strings.Count(string(page), "```tql") {
		t.Errorf("only %d blocks of examples could be read", len(blocks))
	}
	for _, block := range blocks {
		queries, shown := block[1], block[2]
		if shown == "" {
			answers, problem := queryDemo(t, folder, queries, "--json")
			if problem != "" || strings.Count(answers, `"columns"`) != strings.Count(queries, "\n") {
				t.Errorf("%s%s", queries, problem)
			}
			continue
		}
		if table, problem := queryDemo(t, folder, "", queries); table+problem != shown {
			t.Errorf("%sprints\n%s%s", queries, table, problem)
		}
		exact, _ := queryDemo(t, folder, "", queries, "--csv")
		compared += compareWithNumPy(t, exact, numpy)
	}
	if compared == 0 {
		t.Error("the page shows no figure that NumPy has")
	}
}

func compareWithNumPy(t *testing.T, table string, numpy map[string]map[string]any) (compared int) {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(table)).ReadAll()
	testkit.Check(t, err)
	for _, record := range records {
		for i, cell := range record {
			expected, isFigure := numpy[record[0]][records[0][i]].(json.Number)
			if !isFigure {
				continue
			}
			want, _ := expected.Float64()
			if got, err := json.Number(cell).Float64(); err != nil || math.Abs(got-want) > testkit.Tolerance*math.Abs(want) {
				t.Errorf("%s of %s is %s, and NumPy has %v", records[0][i], record[0], cell, want)
			}
			compared++
		}
	}
	return compared
}

func TestTheReferenceNamesEveryField(t *testing.T) {
	page, err := os.ReadFile(referencePage)
	testkit.Check(t, err)
	for _, field := range tql.Fields() {
		isNamed := strings.Contains(string(page), "`"+field.Name+"`") || strings.Contains(string(page), "`"+field.Name+"(")
		if _, isFigure := metric.Find(field.Metric); !isFigure && !isNamed {
			t.Errorf("%s is missing", field.Name)
		}
	}
}
