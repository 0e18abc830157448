package tql_test

import (
	"strings"
	"testing"

	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
	"tensormorph/internal/workspace"
)

// The tests of this file write what a user of PyTorch would guess.

func wantCells(t *testing.T, m *workspace.Model, answers map[string]string) {
	t.Helper()
	for query, want := range answers {
		if got := cells(run(t, t, m, query)); got != want {
			t.Errorf("%s\n got %s\nwant %s", query, got, want)
		}
	}
}

func TestAnEmptyResultNamesWhatNoTensorHas(t *testing.T) {
	m := open(t, "demo:base")
	for query, want := range map[string]string{
		`module.type == "q_proj"`:                  `values are "q", `,
		`"Linear" == module.type`:                  `No tensor has module.type == "Linear". The nearest`,
		`module.name == "q_proj" | select count()`: `module.name like "*q_proj*"`,
		`name == "*q_proj*"`:                       `tensor.name like "*q_proj*"`,
		`model.where(layer.index == -1).lowest(1)`: "The lowest is 0, and the highest 3.",
		`dtype in ["BF16", "F16"] and rank > 5`:    `No tensor has tensor.dtype == "F16". The model has only "BF16".`,

		`module.type == "q" and rank > 5`:    "",
		`module.type in ["q", "q_proj"]`:     "",
		`dtype not in ["F16"] and rank > 5`:  "",
		`dtype != "F16" and nan_count == 99`: "",
	} {
		notes := strings.Join(run(t, t, m, query).Notes, "\n")
		if !strings.Contains(notes, want) || (want == "" && notes != "") {
			t.Errorf("%s has the notes %q, want %q", query, notes, want)
		}
	}
	notes := strings.Join(run(t, t, fusedModel(t), `module.type == "q"`).Notes, "\n")
	if !strings.Contains(notes, `model["layer.0.attn.q_proj.weight"]`) {
		t.Errorf("a fused tensor's part is not offered in %q", notes)
	}
}

func TestAConditionOnNoRowIsOneAnswer(t *testing.T) {
	wantCells(t, oddModel(t), map[string]string{
		`model["step"].rms > 0`: "true", `model["step"].rms > 7`: "false", "1 < 2": "true",
		`model["step"].rms > 0 and rank == 0 | select name`: "step",
		`where model["step"].rms > 0 | select count()`:      "8",
	})
	_, err := tql.CompileFilter(`model["step"].rms > 0`)
	testkit.WantError(t, err, "does not choose")
}
