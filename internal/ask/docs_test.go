package ask_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"tensormorph/internal/ask"
	"tensormorph/internal/testkit"
)

func TestTheManualsExamples(t *testing.T) {
	page, err := os.ReadFile("../../docs/inspect/questions.md")
	testkit.Check(t, err)
	opening, _, _ := strings.Cut(string(page), "\n## ")
	examples := regexp.MustCompile("(?m)^\\| ([^|]+) \\| `(.+)` \\|\r?$").FindAllStringSubmatch(opening, -1)
	if len(examples) == 0 {
		t.Fatal("no examples")
	}
	outline := ask.OutlineOf(open(t, "demo:base").Graph)
	for _, example := range examples {
		if answer := outline.Translate(example[1]); answer.Query != strings.ReplaceAll(example[2], `\|`, "|") {
			t.Errorf("%q: %+v", example[1], answer)
		}
	}
}
