package tql_test

import (
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
)

func TestTheFirstCompletion(t *testing.T) {
	m := open(t, "demo:base")
	for typed, want := range map[string]string{
		"tensor.abs‸":                    "tensor.absmax",
		"kur‸ > 3":                       "tensor.kurtosis > 3",
		"tensor.ku‸rtsis > 3":            "tensor.kurtosis > 3",
		"rank == 2 a‸":                   "rank == 2 and",
		"rank == 2 | g‸":                 "rank == 2 | group by",
		"to‸":                            "top",
		"rank in 1..exp‸":                "rank in 1..expert.index",
		"select rms as peak | sort pe‸":  "select rms as peak | sort peak",
		`layer.type == "att‸`:            `layer.type == "attention"`,
		`dtype in ["F16", 'B‸']`:         `dtype in ["F16", 'BF16']`,
		`model["layer.2.a‸`:              `model["layer.2.attn_norm.weight"`,
		`model["model.no‸"]`:             `model["model.norm.weight"]`,
		`model["embed.token"].lar‸`:      `model["embed.token"].largest(`,
		"model.n‸":                       "model.nonfinite(",
		"model.where(abs(va‸":            "model.where(abs(value",
		"rms > 1‸":                       "",
		"rms > 1 # tensor.‸":             "",
		"rms > 1 # a comment\nand buff‸": "rms > 1 # a comment\nand tensor.buffer",
	} {
		before, after, _ := strings.Cut(typed, "‸")
		text, got := before+after, ""
		if offers := tql.Complete(tql.Source{Graph: m.Graph}, text, len(before)); len(offers) > 0 {
			got = text[:offers[0].Span.From] + offers[0].Text + text[offers[0].Span.To:]
		}
		if got != want {
			t.Errorf("%s becomes %q, want %q", typed, got, want)
		}
	}
}

// outline writes rows as their content, and other elements as calls.
func outline(n api.Notation) string {
	parts := []string{n.Text}
	for _, child := range n.Children {
		parts = append(parts, outline(child))
	}
	if len(n.Children) == 0 || n.Tag == "mrow" {
		return strings.Join(parts, "")
	}
	return n.Tag + "⟨" + strings.Join(parts[1:], ",") + "⟩"
}

func TestNotation(t *testing.T) {
	for text, want := range map[string]string{
		`layer.type == "attention" and not tensor.absmax >= 10`:    "layer.type=“attention”∧¬(absmax≥10)",
		"(rank in [1, 2] or buffer) and layer.index in 1..2":       "(rank∈{1,2}∨buffer)∧layer.index∈[1,2]",
		"abs(min) / sqrt(rms + 1) > (max - 1) ** 2":                "mfrac⟨|min|,msqrt⟨rms+1⟩⟩>msup⟨(max−1),2⟩",
		`(model["a"] - model["b"].T @ model["c"])[0:2, 1]`:         "msub⟨(a−msup⟨b,⊤⟩⋅c),0:2,1⟩",
		"group by rank select sum(bytes) as size | sort size desc": "groupbyrank▸selectsize≔∑(bytes)▸sortsize↓",
	} {
		query, err := tql.Compile(text)
		testkit.Check(t, err)
		if got := outline(query.Notation()); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}
