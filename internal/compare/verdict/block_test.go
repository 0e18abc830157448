package verdict

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/tensor"
)

func along(axis int, from ...int) func(weight) weight {
	return func(w weight) weight { return w.reordered(axis, from...) }
}

func wantPermutation(t failer, got Verdict, unit string, from []int, leftBehind ...string) {
	t.Helper()
	wantVerdict(t, got, Permuted)
	if p := got.Permutation; p != nil && (p.Unit != unit || !slices.Equal(p.From, from) ||
		!slices.Equal(p.LeftBehind, leftBehind) || p.Harmless != (len(leftBehind) == 0)) {
		t.Errorf("got %+v, want %ss from %v without %v", p, unit, from, leftBehind)
	}
}

func TestAnyOrderOfNeuronsIsRecovered(t *testing.T) {
	a := weights{}
	for name, w := range denseModel(1) {
		if strings.Contains(name, "0.mlp") {
			a[name] = w
		}
	}
	rapid.Check(t, func(r *rapid.T) {
		from := rapid.Permutation(identity(48)).Filter(func(from []int) bool { return movedIn(from) != nil }).Draw(r, "from")
		b := a.with(along(0, from...), "gate", "up").with(along(1, from...), "down")
		if rapid.Bool().Draw(r, "narrowed") {
			b = b.with(weight.inBF16, "")
		}
		wantPermutation(r, explained(t, a, b).of("model.layers.0.mlp.down_proj.weight"), "neuron", from)
	})
}

func TestNeuronsWithoutTheirBiasAreNotHarmless(t *testing.T) {
	a, from := denseModel(1), expand([]int{1, 0}, 24)
	b := a.with(along(0, from...), "1.mlp.gate", "1.mlp.up_proj.weight").with(along(1, from...), "1.mlp.down")
	c := explained(t, a, b)
	wantPermutation(t, c.of("model.layers.1.mlp.up_proj.weight"), "neuron", from, "up bias")
	wantPhrases(t, c.story(), "The neurons of layer 1 were reordered, but up bias did not move with them")
}

func TestHeadsMustTakeTheirKeysAndValuesAlong(t *testing.T) {
	a := denseModel(1)
	queries := func(from ...int) weights {
		return a.with(along(0, from...), "q_proj").with(along(1, from...), "o_proj")
	}
	for name, c := range map[string]struct {
		b          weights
		from       []int
		leftBehind []string
	}{
		"within a group":      {queries(1, 0, 2, 3), []int{1, 0, 2, 3}, nil},
		"with their groups":   {queries(2, 3, 1, 0).with(along(0, 1, 0), "k_proj", "v_proj"), []int{2, 3, 1, 0}, nil},
		"without their value": {queries(2, 3, 0, 1).with(along(0, 1, 0), "k_proj"), []int{2, 3, 0, 1}, []string{"v"}},
		"across groups":       {queries(0, 2, 1, 3), []int{0, 2, 1, 3}, []string{"k", "v"}},
		"without the output":  {a.with(along(0, 1, 0, 2, 3), "q_proj"), []int{1, 0, 2, 3}, []string{"o"}},
	} {
		t.Run(name, func(t *testing.T) {
			wantPermutation(t, explained(t, a, c.b).of("model.layers.0.self_attn.q_proj.weight"), "head", c.from, c.leftBehind...)
		})
	}
}

func TestExpertsAreHarmlessOnlyIfTheRouterMoved(t *testing.T) {
	from := []int{2, 0, 1, 3}
	shapes := map[string]tensor.Shape{"mlp.gate.weight": {4, 32}}
	stacked := tinyModel(1, map[string]tensor.Shape{
		"mlp.gate.weight": {4, 32}, "mlp.experts.gate_up_proj": {4, 48, 32}, "mlp.experts.down_proj": {4, 32, 24},
	})
	roles := map[string]tensor.Shape{"gate": {24, 32}, "up": {24, 32}, "down": {32, 24}}
	const pattern = "mlp.experts.%d.%s_proj.weight"
	for expert := range from {
		for role, shape := range roles {
			shapes[fmt.Sprintf(pattern, expert, role)] = shape
		}
	}
	separate := tinyModel(1, shapes)
	moved := maps.Clone(separate)
	for expert, source := range from {
		for role := range roles {
			moved[fmt.Sprintf("model.layers.0."+pattern, expert, role)] = separate[fmt.Sprintf("model.layers.0."+pattern, source, role)]
		}
	}
	for witness, pair := range map[string][2]weights{
		"model.layers.0.mlp.experts.1.up_proj.weight": {separate, moved},
		"model.layers.0.mlp.experts.down_proj":        {stacked, stacked.with(along(0, from...), "0.mlp.experts")},
	} {
		a, b := pair[0], pair[1]
		alone := explained(t, a, b)
		wantPermutation(t, alone.of(witness), "expert", from, "the router")
		wantPhrases(t, alone.story(), "The experts of layer 0 were reordered, but the router did not move with them")

		together := explained(t, a, b.with(along(0, from...), "0.mlp.gate.").with(weight.inBF16, ""))
		wantPermutation(t, together.of(witness), "expert", from)
		wantPermutation(t, together.of("model.layers.0.mlp.gate.weight"), "expert", from)

		router := explained(t, a, a.with(along(0, from...), "0.mlp.gate."))
		wantVerdict(t, router.of("model.layers.0.mlp.gate.weight"), Permuted, "not harmless: the experts'")
	}
}

func TestTrainedExpertsAreFollowedThroughAFineTune(t *testing.T) {
	const layer = "model.layers.2.mlp."
	a, b := readWeights(t, "../../demo/base/model.safetensors"), weights{}
	maps.DeleteFunc(a, func(name string, _ weight) bool { return !strings.HasPrefix(name, layer) })
	from := []int{3, 1, 7, 0, 4, 5, 2, 6}
	for expert, source := range from {
		for _, role := range []string{"gate", "up", "down"} {
			const pattern = layer + "experts.%d.%s_proj.weight"
			b[fmt.Sprintf(pattern, expert, role)] = a[fmt.Sprintf(pattern, source, role)].plusNoise(1, 1e-3).inBF16()
		}
	}
	b[layer+"gate.weight"] = a[layer+"gate.weight"].reordered(0, from...)
	c := explained(t, a, b)
	wantPermutation(t, c.of(layer+"experts.2.down_proj.weight"), "expert", from)
	wantVerdict(t, c.of(layer+"experts.1.down_proj.weight"), DenseUpdate)
	wantPhrases(t, c.story(), "The experts of layer 2 were reordered, and the router moved with them")
}
