package tql_test

import (
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
	"tensormorph/internal/workspace"
)

func TestArithmeticIsPythons(t *testing.T) {
	m := oddModel(t)
	for query, want := range map[string]string{
		"2 + 3 * 4": "14", "10 - 3 - 2": "5", "-2 ** 2": "-4", "2 ** 3 ** 2": "512", "2 ** -1": "0.5", "7 / 2": "3.5",
		"-7 // 2": "-4", "-7 % 3": "2", "7 % -3": "-2", "1 // 0.1": "9", "round(2.5)": "2", "1 / 0": "null",
		"sqrt(-1)": "null", "1.1K": "1100", "7B": "7000000000", "1.5GiB": "1610612736", "1_000e-3": "1", "50% * 4": "2",
		"max(2, 3)": "3", "len((4, 5))": "2", "[4, 5][-1]": "5", "[4, 5][2]": "null", "-0": "0",
		"-9007199254740993": "-9007199254740993",
	} {
		if got := cells(run(t, t, m, query)); got != want {
			t.Errorf("%s is %s, want %s", query, got, want)
		}
	}
}

func TestNullNaNAndWideIntegers(t *testing.T) {
	m := oddModel(t)
	const attn, broken, zeros = "layers.0.attn.weight", "layers.2.mlp.weight", "layers.10.mlp.weight"
	for query, want := range map[string]string{
		"layer.index != 2 | select name":                               attn + "; " + zeros,
		"layer.index not in [0, 2] | select name":                      zeros,
		"layer.index not in 1..5 | select name":                        attn + "; " + zeros,
		"not layer.index >= 0 | select count()":                        "5",
		"kurtosis is null | sort name | select name":                   "empty; " + zeros + "; six",
		"layer.index >= 0 | sort absmax / rms | select name":           broken + "; " + attn + "; " + zeros,
		"layer.index >= 0 | sort absmax / rms desc | select name":      attn + "; " + broken + "; " + zeros,
		"layer.index >= 0 | sort name desc | select layer.index":       zeros + " 10; " + broken + " 2; " + attn + " 0",
		"max == 9007199254740993 | select max, -min":                   "ids 9007199254740993 -9007199254740992",
		"max == 9007199254740992 | select name":                        "",
		"max > 18446744073709551614 | select absmax":                   "seed 18446744073709551615",
		`model["ids"][:] | sort value desc`:                            "ids [1] 9007199254740993; ids [0] 9007199254740992",
		"model.nonfinite()":                                            broken + " [0, 0] NaN; " + broken + " [1, 0] -Inf",
		`model["layer.2"].where(value != 1) | select value`:            broken + " -Inf; " + broken + " 2",
		`model["layer.2"].tensor("*")[:] | select count(), sum(value)`: "4 3",
		`model["layer.2"][:] | group by value | sort value desc`:       "2 1; 1 1; -Inf 1; NaN 1",
		"rank == 9 | select count(), sum(bytes), max(rms)":             "0 null null",
		"group by layer.index select count() | top 2 by layer.index":   "10 1; 2 1",
		`model["step"][]`:                    "step [] 7",
		`model["empty"][:] | select count()`: "0",
	} {
		if got := cells(run(t, t, m, query)); got != want {
			t.Errorf("%s\n got %s\nwant %s", query, got, want)
		}
	}
	if notes := run(t, t, m, "rms > 0").Notes; len(notes) != 1 || !strings.Contains(notes[0], "six") {
		t.Errorf("notes %q", notes)
	}
}

func TestTensorExpressions(t *testing.T) {
	m := openTensors(t, testkit.F32("a", []int64{2, 3}, 1, 2, 3, 4, 5, -6), testkit.F32("b", []int64{2}, 10, 20))
	for expression, want := range map[string]string{
		`a - 1`: "0 1 2 3 4 -7", `-a.T * b`: "-10 -80 -20 -100 -30 120", `b @ a`: "90 120 -90", `a @ a.T`: "14 -4 -4 77",
		`12 / abs(a)[1]`: "3 2.4 2", `a[0] - a[1] - a[0, 0]`: "-4 -4 8", `2 * b - b / 10`: "19 38", `a.abs()[:, ::-2]`: "3 1 6 4",
	} {
		written := strings.NewReplacer("abs", "abs", "a", `model["a"]`, "b", `model["b"]`).Replace(expression)
		result := run(t, t, m, "("+written+")[:] | select value")
		var got []string
		for _, row := range result.Rows {
			got = append(got, result.Texts(row)[1])
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s is %v, want %s", expression, got, want)
		}
	}
}

func TestColumnsAndReferences(t *testing.T) {
	m := open(t, "demo:base")
	for query, want := range map[string]string{
		"rms > 1 and layer.index == 3":                             "name dtype shape rms layer.index @/layer/3/attn/q_norm/weight",
		"top 1 by tensor.numel() * (1+1)":                          "name dtype shape numel numel() * (1 + 1) @/embed/token/weight",
		"top 1 | select tensor.rms, tensor.name":                   "rms name @/embed/token/weight",
		"group by layer.index as n | sort sum(tensor.bytes)":       "n count() sum(bytes) @",
		"group by layer.index select sum(bytes), layer.index":      "sum(bytes) layer.index @/layer/0",
		`model["embed.token"].T[5:, 3] | where value > -1 | top 1`: "name index value @/embed/token/weight[3, 5]",
	} {
		result := run(t, t, m, query)
		got := strings.Join(m.QueryReport(result).Columns, " ") + " @" + result.Rows[0].Reference()
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", query, got, want)
		}
	}
}

func TestEveryFigureAgreesWithNumPy(t *testing.T) {
	columns := []string{"shape"}
	for _, declared := range metric.OfValues() {
		if declared.Cost == metric.Index {
			columns = append(columns, "tensor."+declared.ID)
		}
	}
	var reference map[string]testkit.Figures
	testkit.ReadJSON(t, "../../testdata/reference/demo-tuned.json", &reference)
	m := open(t, "demo:tuned")
	report := m.QueryReport(run(t, t, m, "select "+strings.Join(columns, ", ")))
	testkit.CompareFigures(t, map[string][]workspace.ReportRow{"tensors": report.Rows}, reference)
}

// fusedModel stores q, k and v in one tensor, as GPT-2 does.
func fusedModel(t *testing.T) *workspace.Model {
	var tensors []testkit.Tensor
	for name, shape := range map[string][]int64{
		"wte.weight": {8, 4}, "h.0.attn.c_attn.weight": {4, 12}, "h.0.attn.c_proj.weight": {4, 4},
		"h.0.mlp.c_fc.weight": {4, 16}, "h.0.mlp.c_proj.weight": {16, 4}, "h.0.ln_1.weight": {1, 4},
	} {
		tensors = append(tensors, testkit.F32(name, shape, testkit.Normal(1, shape[0]*shape[1])...))
	}
	return openTensors(t, tensors...)
}

func TestAGlobFindsThePartsOfAFusedTensor(t *testing.T) {
	got := cells(run(t, t, fusedModel(t), `model["layer.0"].tensor("*.q_proj.weight") | select shape, module.type, layer.index`))
	if want := "layer.0.attn.q_proj.weight [4, 4] q 0"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func init() {
	tql.Register("test", tql.Field{
		Name: "initial", Type: tql.Text, Explanation: "The first letter.",
		Of: func(node *model.Node, _ *metric.Subject) tql.Value { return tql.TextValue(node.Name[:1]) },
	})
}

func TestARegisteredNamespaceIsLikeAnyOther(t *testing.T) {
	m := oddModel(t)
	if got := cells(run(t, t, m, `test.initial == "s" | select count()`)); got != "3" {
		t.Errorf("counted %s", got)
	}
	_, err := tql.Compile("test.inital")
	testkit.WantError(t, err, "try test.initial")
	if !slices.ContainsFunc(tql.Fields(), func(field tql.Field) bool { return field.Name == "test.initial" }) {
		t.Error("the field is not listed")
	}
}

func TestAFilterAllocatesNothingPerTensor(t *testing.T) {
	m := open(t, "demo:base")
	testkit.Check(t, m.Index(t.Context(), m.Graph.Tensors()))
	query, err := tql.Compile(`name like "*.weight" and "model" in module.name and dtype in ["BF16"] and bytes > 1 and
		shape[-1] in 1..1K and nan_count == 0 and abs(max) / rms > 0 and module.type != name and shape != [1]`)
	testkit.Check(t, err)
	plan, err := query.Bind(m.Source())
	testkit.Check(t, err)
	var matches tql.Matches
	allocations := testing.AllocsPerRun(5, func() { matches, _ = plan.Filter(t.Context()) })
	if len(matches.Nodes) != m.Graph.Root.Tensors || allocations > 10 {
		t.Errorf("%v allocations for %d matches", allocations, len(matches.Nodes))
	}
}
