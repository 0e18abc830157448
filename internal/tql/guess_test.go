package tql_test

import (
	"math"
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

// NumPy 2 and PyTorch agree: np.float32(0.1) == 0.1, but np.float64(np.float32(0.1)) != 0.1.
func TestAConstantIsRoundedAsTheValuesAre(t *testing.T) {
	m := openTensors(t,
		testkit.F32("single", []int64{4}, 0.1, -0.1, 0, inf),
		integers("double", "F64", math.Float64bits(0.1), math.Float64bits(float64(float32(0.1)))),
		testkit.Tensor{Name: "byte", DType: "U8", Shape: []int64{1}, Data: []byte{1}},
	)
	for condition, want := range map[string]string{
		"value == 0.1":             "double [0]; single [0]",
		"0.1 < value < 0.2":        "double [1]",
		"abs(value) == 0.1":        "double [0]; single [0]; single [1]",
		"value in [-0.1, 5]":       "single [1]",
		"value not in [0, 0.1, 1]": "double [1]; single [1]; single [3]",
		"value in 0.05..0.1":       "double [0]; single [0]",
		"value == 1.000000001":     "",
		"value in [1e39, 1e-50]":   "",
	} {
		wantCells(t, m, map[string]string{
			"model.where(" + condition + ") | sort name | select index":                    want,
			"model.where(value != 7) | where " + condition + " | sort name | select index": want,
		})
	}
}

func TestPyTorchsSpellings(t *testing.T) {
	wantCells(t, oddModel(t), map[string]string{
		`dtype == "int64" | select name`:                  "ids",
		`"torch.uint64" == dtype | select name`:           "seed",
		`torch.float32 != dtype | select count()`:         "3",
		`dtype in [torch.long, "bfloat16"] | select name`: "ids",
		"layer.index in range(2, 10) | select count()":    "1",
		"layer.index not in range(3) | select name":       "layers.10.mlp.weight",
		"0.5 in range(2)":                                 "false",
		`name.startswith("layers.1") | select name`:       "layers.10.mlp.weight",
		`tensor.name.endswith(("ep", "*")) | select name`: "step",
		`model["layer.0"][..., -1] | select value`:        "layers.0.attn.weight 3; layers.0.attn.weight -6",
		`model["layer.0"][1, ..., 2]`:                     "layers.0.attn.weight [1, 2] -6",
		`model["step"][...]`:                              "step [] 7",
		`model["layer.0"][0, 0:2].norm() == sqrt(5)`:      "true",
		`rank == 0 | select tensor.norm()`:                "step 7",
	})
}
