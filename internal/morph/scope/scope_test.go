package scope_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/morph/ops"
	"tensormorph/internal/morph/scope"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
)

func TestWhatAScopeHolds(t *testing.T) {
	graph, env := stackedModel(), newEnv(t)
	for text, want := range map[string]string{
		" ":                                       "whole whole whole",
		"layer.index == 0":                        "whole whole none",
		"absmax > 200":                            "whole none none",
		"expert.index == 2":                       "some some none",
		"expert.index is null":                    "none none whole",
		`model.tensor("up_proj.weight")`:          "some none none",
		`model["/layer/0/moe/expert/1"]`:          "some some none",
		`model["*"][3:]`:                          "none none some",
		"model.where(value > 1e9 and rank == 1)":  "none none some",
		"model.largest(2)":                        "some none none",
		"model.where(value > 8) | where rank < 3": "none none none",
	} {
		s := resolve(t, env, graph, text)
		var got []string
		for _, name := range []string{gateUp, down, norm} {
			switch node, _ := graph.Find(name); {
			case s.IsWhole(node):
				got = append(got, "whole")
			case s.Holds(node):
				got = append(got, "some")
			default:
				got = append(got, "none")
			}
		}
		if strings.Join(got, " ") != want || s.IsEmpty() != (want == "none none none") {
			t.Errorf("%s holds %v, and is empty: %t", text, got, s.IsEmpty())
		}
	}
}

func TestAnEmptyScopeIsExplained(t *testing.T) {
	for text, want := range map[string]string{"expert.index == 7": "the highest 2", `model.tensor("nothing")`: "No tensor matches"} {
		if notes := fmt.Sprint(resolve(t, newEnv(t), stackedModel(), text).Absences()); !strings.Contains(notes, want) {
			t.Errorf("%s is explained by %s", text, notes)
		}
	}
}

func TestWhatIsNoScopeIsRefusedWithoutAModel(t *testing.T) {
	for text, phrase := range map[string]string{
		"tensor.absmx > 1":                   "no field",
		"group by layer.index":               "does not choose",
		"tensor.rms":                         "does not choose",
		"model.nonfinite() | select count()": "does not choose",
		`model["a"] - model["b"]`:            "computed",
		`abs(model["a"])[3]`:                 "computed",
		`model["a"].lowrank(2).largest(3)`:   "computed",
	} {
		testkit.WantError(t, scope.Check(text), phrase)
	}
}

func TestASliceMustFitEveryTensorOfItsSet(t *testing.T) {
	_, err := scope.Resolve(t.Context(), newEnv(t), stackedModel(), `model["*"][:, 1]`)
	testkit.WantError(t, err, norm, "at most 1 indices", "tensor.rank == 2")
}

func TestAScopeDownloadsNothing(t *testing.T) {
	remote := &watched{Tensor: counting(4, 4), remote: 64}
	graph := graphOf("w", remote)
	for _, text := range []string{"rms > 1", "stable_rank > 1", "model.largest(1)", "model.where(value > rms)", `model["w"][0] | top 1 by value`} {
		_, err := scope.Resolve(t.Context(), newEnv(t), graph, text)
		testkit.WantError(t, err, "not been downloaded", "tmorph index")
	}
	for _, text := range []string{"rank == 2", `model["w"][0]`, "model.where(value > 3)", "model.nonfinite()"} {
		resolve(t, newEnv(t), graph, text)
	}
	if remote.read > 0 {
		t.Errorf("%d values were read", remote.read)
	}
}

func TestAConditionOrASliceMayTakeAnyNumberOfValues(t *testing.T) {
	graph := graphOf("w", counting(3, tql.MostValues))
	for _, where := range []string{"model.where(value > 100_000)", `model["w"][1:]`} {
		if first := slices.IndexFunc(readAll(t, applied(t, graph, "w", where, "scale", negate))[tql.MostValues:], isPositive); first >= 0 {
			t.Errorf("%s stops after %d values", where, first)
		}
	}
	for _, where := range []string{`model["w"][:] | where value > 5`, `model["w"][:] | top 200_000`} {
		_, err := scope.Resolve(t.Context(), newEnv(t), graph, where)
		testkit.WantError(t, err, "100,000 values")
	}
}

func isPositive(value float32) bool { return value > 0 }

func TestEachPartHasARandomMaskOfItsOwn(t *testing.T) {
	graph := stackedModel()
	node, _ := graph.Find(gateUp)
	seeds := map[uint64]bool{}
	call := ops.Call{Op: "dare_linear", Node: node, Seed: 7, Operands: []ops.Operand{{Values: node.Tensor}}}
	_, err := resolve(t, newEnv(t), graph, "expert.index >= 0").Apply(call, func(part ops.Call) (tensor.Tensor, error) {
		seeds[part.Seed] = true
		return part.Operands[0].Values, nil
	})
	if testkit.Check(t, err); len(seeds) != 6 {
		t.Errorf("three experts' gates and ups have %d seeds", len(seeds))
	}
}
