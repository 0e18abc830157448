package metric_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"testing"

	"tensormorph/internal/metric"
	"tensormorph/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite the table of the reference page")

func TestReferencePageIsCurrent(t *testing.T) {
	const page = "../../docs/figures.md"
	table := "| Key | Shown as | Needs | Meaning | Read beside |\n|---|---|---|---|---|\n"
	for _, m := range metric.All() {
		companion := ""
		if m.Companion != "" {
			companion = "`" + m.Companion + "`"
		}
		table += fmt.Sprintf("| `%s` | %s | %s | %s | %s |\n", m.ID, m.Label, m.Cost, m.Explanation, companion)
	}
	written, err := os.ReadFile(page)
	testkit.Check(t, err)
	firstTable := regexp.MustCompile(`\| Key .*\n(\|.*\n)*`)
	if *update {
		testkit.Write(t, page, firstTable.ReplaceAllLiteral(written, []byte(table)))
	} else if string(firstTable.Find(written)) != table {
		t.Errorf("%s is stale; run: go test ./internal/metric -update", page)
	}
}
