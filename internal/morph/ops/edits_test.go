package ops_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/morph/form/formtest"
	"tensormorph/internal/morph/ops"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func TestEditsAndScopesAgreeWithNumPy(t *testing.T) {
	f := loadEditFixture(t)
	for number, recorded := range f.Cases {
		t.Run(fmt.Sprint(number), func(t *testing.T) {
			models := f.models(t, recorded.Family)
			result, err := evaluateEdit(t, models, string(recorded.Node))
			testkit.Check(t, err)
			leading := models[result.Recipe.Nodes["edit"].Sources()[0]]
			entries := entriesOfEdit(result.Shown)
			if result.Shown.IsAdapter {
				entries = mergeExtracted(t, leading, result.Shown)
			}
			if len(entries) != len(leading.Tensors) {
				t.Fatalf("%s gives %d tensors of %d", recorded.Node, len(entries), len(leading.Tensors))
			}
			changed := f.under(fmt.Sprintf("case/%d/", number)).ByName()
			for _, entry := range entries {
				before := formtest.Values(t, leading.ByName()[entry.Name].Tensor)
				want := before
				if expected, isChanged := changed[entry.Name]; isChanged {
					want = formtest.Values(t, expected.Tensor)
				}
				for i, got := range formtest.Values(t, entry.Tensor) {
					// What NumPy leaves alone must keep its bits.
					isNear := want[i] != before[i] && math.Abs(float64(got-want[i])) <= testkit.Tolerance
					if !isNear && math.Float32bits(got) != math.Float32bits(want[i]) {
						t.Fatalf("%s: %s has %v at %d, want %v", recorded.Node, entry.Name, got, i, want[i])
					}
				}
			}
		})
	}
}

func TestACastDecidesTheTypeOfWholeTensorsOnly(t *testing.T) {
	models := loadEditFixture(t).models(t, "gpt2")
	for where, want := range map[string]tensor.DType{`model["wte.weight"]`: tensor.F16, `model["wte.weight"][3]`: tensor.F32} {
		result, err := evaluateEdit(t, models, fmt.Sprintf(`{"op": "cast", "of": ["base"], "params": {"dtype": "float16"}, "where": %q}`, where))
		testkit.Check(t, err)
		if named := result.Shown.ByName(); named["wte.weight"].WrittenAs != want || named["wpe.weight"].WrittenAs != tensor.F32 {
			t.Errorf("%s is written as %s, and the rest as %s", where, named["wte.weight"].WrittenAs, named["wpe.weight"].WrittenAs)
		}
	}
}

func TestEditsRefuseParametersThatMakeNoSense(t *testing.T) {
	models := loadEditFixture(t).models(t, "gpt2")
	for node, phrase := range map[string]string{
		`{"op": "clamp", "of": ["base"], "params": {"min": 2, "max": 1}}`:               "lies above its max",
		`{"op": "low_rank", "of": ["base"], "params": {"rank": 0}}`:                     "rank",
		`{"op": "extract_lora", "base": "base", "of": ["base"], "params": {"rank": 2}}`: "no factors",
	} {
		_, err := evaluateEdit(t, models, node)
		testkit.WantError(t, err, phrase)
	}
}

func TestPruningAndTruncationHideNoNaN(t *testing.T) {
	const broken = "model.layers.0.self_attn.o_proj.weight"
	models := loadEditFixture(t).models(t, "moe")
	before := formtest.Values(t, models["other"].ByName()[broken].Tensor)
	for _, node := range []string{
		`{"op": "prune", "of": ["other"], "params": {"density": 0}}`,
		`{"op": "low_rank", "base": "base", "of": ["other"], "params": {"rank": 1}}`,
	} {
		result, err := evaluateEdit(t, models, node)
		testkit.Check(t, err)
		for i, got := range formtest.Values(t, result.Shown.ByName()[broken].Tensor) {
			if wasFinite, isFinite := before[i]-before[i] == 0, got-got == 0; wasFinite != isFinite {
				t.Errorf("%s makes %v of %v", node, got, before[i])
			}
		}
	}
}

func TestLowRankHasTheSameBitsOnAnyThreadsAndInAnyCut(t *testing.T) {
	shape := tensor.Shape{2, 70, 300}
	data, err := binary.Append(nil, binary.LittleEndian, testkit.Normal(1, shape.Count()))
	testkit.Check(t, err)
	truncated := func(workers int) tensor.Tensor {
		values := tensor.NewStored(storage.NewMemoryFile("", data), "stack", 0, tensor.F32, shape)
		result, err := ops.Find("low_rank").Tensor(ops.Call{
			Env: editEnv(t, workers), Op: "low_rank", Layout: tensor.StackLayout(shape),
			Operands: []ops.Operand{{Values: values}}, Params: ops.Params{"rank": 20.0},
		})
		testkit.Check(t, err)
		return result
	}
	want, other := formtest.Values(t, truncated(1)), truncated(5)
	testkit.Check(t, tensor.Prepare(t.Context(), other))
	rapid.Check(t, func(r *rapid.T) {
		row, col := rapid.Int64Range(0, 139).Draw(r, "row"), rapid.Int64Range(0, 299).Draw(r, "col")
		box := tensor.Box{Row: row, Col: col, Rows: rapid.Int64Range(1, 140-row).Draw(r, "rows"), Cols: rapid.Int64Range(1, 300-col).Draw(r, "cols")}
		got := make([]float32, box.Count())
		testkit.Check(t, other.Read32(t.Context(), box.Within(300), got))
		for i := range box.Rows {
			if !slices.Equal(got[i*box.Cols:][:box.Cols], want[(row+i)*300+col:][:box.Cols]) {
				r.Fatalf("row %d differs", row+i)
			}
		}
	})
}
