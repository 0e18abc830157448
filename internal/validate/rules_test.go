package validate_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/schedule"
	"tensormorph/internal/testkit"
	"tensormorph/internal/testkit/fuzzkit"
	"tensormorph/internal/validate"
)

const twoRules = `# Limits: ours.
warning hot: it passes 10; clip it
    layer.type == "attention"   # why: they are quantised
    and tensor.absmax > 10

# The router.
info router: it routes
    model["layer.0"].tensor("*.mlp.gate.*")
`

func parse(t *testing.T, text string) validate.Options {
	t.Helper()
	rules, err := validate.ParseRules("rules.tql", []byte(text))
	testkit.Check(t, err)
	return validate.Options{Rules: rules}
}

func TestRulesFindTensorsHoweverTheirFileWasSaved(t *testing.T) {
	w := healthy(2)
	w[inLayer(1, query)].at(0, 0)[0] = 12.5
	o := w.open(t)
	const routes = "info router model.layers.0.mlp.gate.weight: it routes"
	o.want(parse(t, twoRules), routes)

	o.indexAll()
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(twoRules)
	testkit.Check(t, err)
	for _, text := range []string{
		twoRules, utf16, "\ufeff" + twoRules, strings.TrimSpace(twoRules),
		strings.ReplaceAll(twoRules, "\n", "\r\n"),
		strings.ReplaceAll(twoRules, "\n", "\r"),
		strings.ReplaceAll(twoRules, "    ", ""),
		strings.ReplaceAll(twoRules, "    ", "\t\u00a0"),
		strings.ReplaceAll(twoRules, "warning hot:", "  WARNING  hot :"),
	} {
		o.want(parse(t, text), "warning hot "+inLayer(1, query)+": it passes 10 (absmax 12.5)", routes)
	}

	headersOnly := parse(t, twoRules)
	headersOnly.HeadersOnly = true
	o.want(headersOnly, routes)
}

func TestMistakesInRulesHaveALineAndAColumn(t *testing.T) {
	const good = "info a: b\n  tensor.rank == 2\n"
	for text, phrases := range map[string][]string{
		"# nothing\n":                              {"rules.tql: holds no rule"},
		"\n  tensor.rank == 2\n":                   {"rules.tql:2:3:", "belongs to no rule"},
		good + "warn b: c\n  tensor.buffer":        {"rules.tql:3:1:", `"warn" is no severity`},
		good + "error: c\n  tensor.buffer":         {"rules.tql:3:6:", "needs a code"},
		good + "error a,b: c\n  tensor.buffer":     {"rules.tql:3:7:", "needs a code"},
		good + "error a: c\n  tensor.buffer":       {"rules.tql:3:7:", "line 1"},
		good + "error b:\n  tensor.buffer":         {"rules.tql:3:9:", "no message"},
		good + "error b c\n  tensor.buffer":        {"rules.tql:3:10:", "colon"},
		good + "error b: c\n# later\n":             {"rules.tql:3:1:", "no query"},
		good + "error b: é\n\n  \"é\" == nam":      {"rules.tql:5:10:", "no field"},
		"error b: c\n  rank >\n\n# next\n" + good:  {"rules.tql:2:"},
		good + "error b: c\ngroup by tensor.dtype": {"rules.tql:4:1:", "does not choose among"},
	} {
		_, err := validate.ParseRules("rules.tql", []byte(text))
		testkit.WantError(t, err, phrases...)
	}
	err := validate.FitRules(parse(t, twoRules).Rules, weights{"w": healthy(0)[embedding]}.open(t).graph)
	testkit.WantError(t, err, "rules.tql:8:11:")
}

func TestTheManualsRulesRun(t *testing.T) {
	page, err := os.ReadFile("../../docs/inspect/validate.md")
	testkit.Check(t, err)
	example := regexp.MustCompile("(?s)```tql-rules\n(.*?)```").FindSubmatch(page)
	w := healthy(1)
	w[inLayer(0, query)].at(0, 0)[0] = 11
	if report := w.open(t).indexAll().report(parse(t, string(example[1]))); report.Errors != len(w) || report.Warnings != 1 {
		t.Errorf("the findings are %+v", report)
	}
}

func FuzzParseRules(f *testing.F) {
	f.Add([]byte(twoRules))
	f.Add([]byte("error :\n\x00"))
	demo, err := checkpoint.Opener{Scheduler: schedule.New(1, 64<<20)}.Open(f.Context(), "demo:base")
	testkit.Check(f, err)
	f.Fuzz(func(t *testing.T, data []byte) {
		fuzzkit.LimitMemory(t, len(data))
		rules, err := validate.ParseRules("rules.tql", data)
		if fuzzkit.Refused(t, err) != (len(rules) == 0) {
			t.Fatalf("%d rules, and the error %v", len(rules), err)
		}
		fuzzkit.Refused(t, validate.FitRules(rules, demo.Graph))
	})
}
