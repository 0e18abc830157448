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
	const page = "../../docs/inspect/figures.md"
	written, err := os.ReadFile(page)
	testkit.Check(t, err)
	rows := [][]metric.Metric{metric.OfValues(), metric.OfPairs(), metric.OfQuantisation(), metric.OfMorphs()}
	current := regexp.MustCompile(`\| Key .*\n(\|.*\n)*`).ReplaceAllFunc(written, func([]byte) []byte {
		table := tableOf(rows[0])
		rows = rows[1:]
		return []byte(table)
	})
	if *update {
		testkit.Write(t, page, current)
	} else if len(rows) > 0 || string(current) != string(written) {
		t.Errorf("%s is stale; run: go test ./internal/metric -update", page)
	}
}

func tableOf(rows []metric.Metric) string {
	table := "| Key | Shown as | Needs | Meaning | Read beside |\n|---|---|---|---|---|\n"
	for _, m := range rows {
		companion := ""
		if m.Companion != "" {
			companion = "`" + m.Companion + "`"
		}
		table += fmt.Sprintf("| `%s` | %s | %s | %s | %s |\n", m.ID, m.Label, m.Cost, m.Explanation, companion)
	}
	return table
}
