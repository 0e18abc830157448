package workspace_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/model"
	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
	"tensormorph/internal/whatif"
	"tensormorph/internal/workspace"
)

const fusedQKV = "h.0.attn.c_attn.weight"

// smallGPT2 has two heads of four, and matrices that are stored [in, out].
func smallGPT2(t *testing.T) *workspace.Model {
	return newMachine(t).open(testkit.Folder(t, map[string][]byte{
		"config.json": []byte(`{"model_type": "gpt2", "n_embd": 8, "n_head": 2, "n_layer": 1, "vocab_size": 10}`),
		"model.safetensors": testkit.Safetensors(
			normalMatrix("wte.weight", 1, 10, 8), normalMatrix(fusedQKV, 2, 8, 24), filled("h.0.attn.c_attn.bias", 1, 24)),
	}))
}

func operand(t *testing.T, m *workspace.Model, reference string) *model.Node {
	t.Helper()
	found, err := m.Operand(reference)
	testkit.Check(t, err)
	return found
}

func valuesOfQuery(t *testing.T, m *workspace.Model, query string) (values []string) {
	t.Helper()
	result, err := m.Query(t.Context(), query, func(tql.Cost) error { return nil })
	testkit.Check(t, err)
	for _, row := range result.Rows {
		values = append(values, row.Cells[len(row.Cells)-1].String())
	}
	return values
}

func TestQuantisingASliceKeepsTheAxis(t *testing.T) {
	m, weights := smallGPT2(t), `model["`+fusedQKV+`"]`
	want := valuesOfQuery(t, m, weights+`.quantize("int4_row")[:, 3:9]`)
	for _, sliced := range []string{`[:, 3:9].quantize("int4_row")[:]`, `.T[3:9].quantize("int4_row").T[:]`} {
		if got := valuesOfQuery(t, m, weights+sliced); len(got) != 48 || !slices.Equal(got, want) {
			t.Errorf("%s:\n got %v\nwant %v", sliced, got, want)
		}
	}
}

func TestASliceKeepsTheBandsThatStillHold(t *testing.T) {
	m := smallGPT2(t)
	for brackets, want := range map[string]string{
		"[:, 8:20]": "0+8 by 4, 8+4 by 4", "[0, 6:18]": "0+2 by 0, 2+8 by 4, 10+2 by 0", "[:, ::2]": "",
	} {
		axes := operand(t, m, fusedQKV+brackets).Axes
		var bands []string
		for _, band := range axes[len(axes)-1].Bands {
			bands = append(bands, fmt.Sprintf("%d+%d by %d", band.Start, band.Length, band.UnitLength))
		}
		if got := strings.Join(bands, ", "); got != want || axes[len(axes)-1].Meaning != "out" {
			t.Errorf("%s has %+v, want %s", brackets, axes, want)
		}
	}
	if reversed := operand(t, m, "wte[::-1]"); reversed.Axes[0].Meaning != "" {
		t.Errorf("reversed rows are still %q", reversed.Axes[0].Meaning)
	}
}

func TestAModuleStandsForItsWeight(t *testing.T) {
	m := smallGPT2(t)
	for reference, want := range map[string]string{
		"h.0.attn.c_attn": "[8 24]", "h.0.attn.c_attn[:2]": "[2 24]", `model["h.0.attn.c_attn"].lowrank(2)`: "[8 24]",
	} {
		if got := fmt.Sprint([]int64(operand(t, m, reference).Tensor.Shape())); got != want {
			t.Errorf("%s has the shape %s, want %s", reference, got, want)
		}
	}
	for format, want := range map[string]int{"npy": 1, "safetensors": 2} {
		planned, err := m.Export("h.0.attn.c_attn", format, false)
		if testkit.Check(t, err); len(planned.Parts) != want {
			t.Errorf("%s takes %d tensors", format, len(planned.Parts))
		}
	}
}

func TestAStudyTakesGlobsSlicesAndExpressions(t *testing.T) {
	m := smallGPT2(t)
	for reference, want := range map[string]int64{"h.[0-3].*": 192, fusedQKV + "[:, :4]": 32, `model["wte"] * 2`: 80} {
		nodes, err := m.Operands(reference)
		testkit.Check(t, err)
		if got := m.Study(nodes, whatif.Schemes()).Weights(); got != want {
			t.Errorf("%s has %d weights, want %d", reference, got, want)
		}
	}
}

func TestAWrongSliceIsNamedAsItWasWritten(t *testing.T) {
	_, err := smallGPT2(t).Operand("wte[2000]")
	if testkit.WantError(t, err, "wte[2000]", "outside axis 0"); strings.Contains(err.Error(), "column") {
		t.Error(err)
	}
}
