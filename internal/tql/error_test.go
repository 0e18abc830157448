package tql_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
)

// mistakes marks with « and » where each error must point, and gives a phrase that it must hold.
var mistakes = map[string]string{
	"«»":                                    "empty",
	"«tensor.absmx» > 1":                    "try tensor.absmax",
	"«tensor.ndim» == 2":                    "try tensor.rank",
	"«layer.idx» == 2":                      "try layer.index",
	"«tensr.kurtosis» > 3":                  "try tensor.kurtosis",
	"«layer» == 2":                          "layer.index",
	"«q_proj»":                              `like "*q_proj*"`,
	`«"*.q_proj.*"»`:                        "tensor.name like",
	"layer«.3»":                             `model["layer.12"]`,
	"rank «=» 2":                            "write ==",
	"rank == 2 «&&» buffer":                 "write and",
	"(rank == 2) «&» buffer":                "write and",
	"buffer «||» buffer":                    "write or",
	"(rank == 2) | «(»rank == 1)":           "with or",
	"«!»buffer":                             "write not",
	"name == «“»a”":                         "straight",
	`name == «"abc»`:                        "never closed",
	"buffer «AND» buffer":                   "lower case",
	"buffer | «limit» 3":                    "top",
	"buffer «sort» rms":                     "put a |",
	"bytes > «10mb»":                        "MiB",
	"bytes > 10 «MiB»":                      "10MiB",
	"rms > «1e999»":                         "too large",
	"rms >«»":                               "ends too soon",
	"(rms > 1«»":                            "add )",
	"name == 'é' and\n  rms > «'1'»":        "line 2, column 9",
	"«rms» and buffer":                      "compare it",
	"«shape» > 3":                           "shape[0]",
	"layer.index == «null»":                 "is null",
	"layer.type == «attention»":             "in quotes",
	`layer.type in ["mlp", «"attn"»]`:       `try "attention"`,
	"layer.index in «20..10»":               "lower end first",
	"layer.index in «range(3, 3)»":          "lacks the upper",
	"layer.index in «range(0, 9, 2)»":       "% 2 == 0",
	"layer.index in 1«...»3":                "write .. for a range",
	"«range»(3)":                            "only follow in",
	`name.«contains»("a")`:                  `like "*middle*"`,
	`«rms».startswith("a")`:                 "where a text is needed",
	"«magnitude» > 1":                       "absmax",
	"«tensor.std» > 1":                      "sqrt(rms**2 - mean**2)",
	"«var» > 1":                             "as rms**2 - mean**2",
	`model["step"].«std»()`:                 "sqrt(rms**2 - mean**2)",
	`model["step"].«sum»()`:                 "mean * numel",
	`model["step"].«float»().abs().max()`:   "leave it out",
	`model["step"].mean(«dim»=0)`:           "not along an axis",
	`model["step"].mean(«0»)`:               "not along an axis",
	`«model["step"].norm(1)»`:               "for L1",
	`«torch.isnan»(model["step"]).any()`:    "tensor.nan_count > 0",
	"«tensor.isnan»()":                      "tensor.nan_count > 0",
	"«torch.sqrt»(rms)":                     "write sqrt alone",
	"name == «torch.float16»":               "tensor.dtype",
	"«tensor.qqq» > 1":                      "--help` lists the fields",
	"«model.model.layers[2]».mlp":           `model["layer.2"]`,
	"model.«encoder»":                       `model["layer.12"]`,
	`name like «"[z-a]"»`:                   "low to high",
	"name like «path»":                      "not known before",
	"«sqr»(rms) > 1":                        "try sqrt",
	"where «count()» > 1":                   "group by",
	"group by rank select «rms»":            "max(tensor.rms)",
	"group by rank | «group» by rank":       "already",
	"select rms, «tensor.rms»":              "two columns",
	"select rms as «name»":                  "something else",
	`sort «"rms"»`:                          "without quotes",
	"top «1.5»":                             "whole number",
	"«value» > 5":                           "model.where",
	"model.where(«value * 2» > 5)":          "| where",
	"model.where(value > «index[0]»)":       "| where",
	"model.largest(«0»)":                    "1 to",
	"model.«largest»":                       "model.largest(10)",
	"«model.layers[3]»":                     `model["layer.3"]`,
	`«model["step"]» > 0`:                   ".where(value > 0)",
	`model[«"layer.3"»]`:                    "try layer.",
	`«model["*mlp*"]».T`:                    "2 tensors",
	`model["layer.0"].«item»()`:             "a value such as",
	`model["layer.0"][..., «...»]`:          "at most",
	`model["layer.0"]«[2]»`:                 "outside",
	`model["layer.0"]«[::0]»`:               "step",
	`«model["layer.0"] + model["layer.2"]»`: "broadcast",
	`«model["layer.0"] @ model["layer.2"]»`: "2 × 3",
	`«model["layer.0"] ** 2»`:               "does not apply",
	`model["layer.0"] * «rms»`:              "not known before",
}

func TestMistakesPointAtTheirPlace(t *testing.T) {
	m := oddModel(t)
	for marked, phrase := range mistakes {
		t.Run(marked, func(t *testing.T) {
			_, err := m.Query(t.Context(), unmarked(marked), nil)
			testkit.WantError(t, err, phrase)
			mistake, _ := errors.AsType[*tql.Error](err)
			text, span := mistake.Text, mistake.Span
			if got := text[:span.From] + "«" + text[span.From:span.To] + "»" + text[span.To:]; got != marked {
				t.Errorf("points at %s", got)
			}
		})
	}
}

func unmarked(query string) string { return strings.NewReplacer("«", "", "»", "").Replace(query) }

func TestLimitsRefuseWhatLiesPastThem(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	doubling := "select rms as a0"
	for i := range 60 {
		doubling += fmt.Sprintf(" | select a%d + a%d as a%d", i, i, i+1)
	}
	for _, c := range []struct{ query, phrase string }{
		{strings.Repeat("(", 30_000) + "1" + strings.Repeat(")", 30_000), "64 deep"},
		{strings.Repeat("[", 60_000), "64 deep"},
		{strings.Repeat("-", 60_000) + "1", "64 deep"},
		{strings.Repeat("not ", 10_000) + "buffer", "64 deep"},
		{strings.Repeat("2**", 10_000) + "2", "64 deep"},
		{`model["a"]` + strings.Repeat(".T", 10_000), "64 deep"},
		{`model["a"]` + strings.Repeat("+1", 100), "64 operations"},
		{"buffer" + strings.Repeat(" | top 1", 100), "64 stages"},
		{strings.Repeat(" ", tql.LongestQuery) + "buffer", "limit is 64 KiB"},
		{doubling, "terms"},
	} {
		_, err := tql.Compile(c.query)
		testkit.WantError(t, err, c.phrase)
	}
	m := oddModel(t)
	for _, query := range []string{
		strings.Repeat("(", 60) + "rank == 0" + strings.Repeat(")", 60),
		strings.Repeat(`name == "x" or `, 4000) + `name == "step"`,
		strings.Repeat("rank + ", 9000) + "rank == 0",
	} {
		if rows := run(t, t, m, query).Rows; len(rows) != 1 {
			t.Errorf("%.40s… gives %d rows", query, len(rows))
		}
	}
}
