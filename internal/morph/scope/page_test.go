package scope_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/testkit"
)

func TestEveryScopeOnThePageTakesSomethingOfTheDemo(t *testing.T) {
	page, err := os.ReadFile("../../../docs/morph/operations.md")
	testkit.Check(t, err)
	env := newEnv(t)
	demo, err := checkpoint.Opener{Scheduler: env.Scheduler}.Open(t.Context(), "demo:base")
	testkit.Check(t, err)
	t.Cleanup(func() { _ = demo.Close() })
	table := regexp.MustCompile(`\| To take .*\n(\|.*\n)*`).Find(page)
	examples := regexp.MustCompile("`(.*?)`").FindAllSubmatch(table, -1)
	if len(examples) == 0 {
		t.Fatal("the page has no table of scopes")
	}
	for _, example := range examples {
		if text := strings.ReplaceAll(string(example[1]), `\|`, "|"); resolve(t, env, demo.Graph, text).IsEmpty() {
			t.Errorf("%s takes nothing", text)
		}
	}
}
