package adapter

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/model"
)

// fixed is a ModelAdapter with one answer for every model.
type fixed struct {
	family   *model.Family
	rejected error
}

func (f *fixed) Adapt(context.Context, *Sketch) *model.Family { return f.family }

func (f *fixed) Reject(reason error) { f.rejected = reason }

func (f *fixture) claimedBy(t testing.TB, adapters ...ModelAdapter) *model.Graph {
	inventory := f.inventory()
	inventory.Family = Claim(t.Context(), inventory, adapters)
	return Build(inventory)
}

// account is all that a table decides.
func account(graph *model.Graph) []string {
	architecture := graph.Architecture
	architecture.Plugin = ""
	lines := []string{fmt.Sprint(architecture, graph.Warnings)}
	graph.Root.Walk(func(node *model.Node) bool {
		line := fmt.Sprint(node.Address, " ", node.Path, " ", node.Name, " ", node.Role, " ", node.Block, " ", node.Parameters)
		if node.Values != nil {
			line += fmt.Sprint(" ", axesOf(node), node.Layout, node.Share, node.Aliases, node.GainFromOne, node.TiedTo != nil)
		}
		lines = append(lines, line)
		return true
	})
	return lines
}

func asPlugin(f family) *model.Family {
	given := &model.Family{Name: f.name, Plugin: "twin", Names: map[string]string{}}
	for name, target := range f.table {
		if role := roles[target[strings.LastIndexByte(target, '/')+1:]]; f.gainFromOne && role != nil && role.block == model.BlockNorm {
			target += " plus-one"
		}
		given.Names[name] = "/" + target
	}
	for _, group := range f.ties {
		given.Tied = append(given.Tied, strings.Fields(group.names))
	}
	return given
}

func TestABuiltInTableGivesTheSameGraphFromAPlugin(t *testing.T) {
	for name, builtIn := range map[string]family{
		"llama": llama, "gemma2": gemma2, "phi3": phi3, "mixtral": mixtral, "deepseek_v3": deepSeek, "gpt_oss": gptOSS,
		"llama4_text": llama4, "gpt2": gpt2, "gpt_neox": gptNeoX, "t5": t5, "switch_transformers": switchTransformer, "gemma3": gemma2,
	} {
		t.Run(name, func(t *testing.T) {
			stored := load(t, name)
			for _, f := range []*fixture{stored, stored.v5(), stored.prefixed("student.")} {
				twin := &fixed{family: asPlugin(builtIn)}
				graph := f.claimedBy(t, twin)
				if twin.rejected != nil || graph.Architecture.Plugin != "twin" {
					t.Fatalf("the claim failed: %v", twin.rejected)
				}
				expectLines(t, account(graph), account(f.build()))
			}
		})
	}
}

func TestBuiltInTablesKeepToTheGrammarOfPlugins(t *testing.T) {
	for _, r := range families() {
		for _, rows := range []table{r.table, r.gguf} {
			for name, target := range rows {
				expect(t, r.name+": "+name, checkTarget(target), nil)
			}
		}
	}
}

// outlandish has lists that go by no usual word, and two kinds of layer.
func outlandish() (*fixture, *model.Family) {
	f := &fixture{Tensors: []storedTensor{
		floats("net.lookup", 20, 8), floats("net.cell.0.mix.w.weight", 16, 8), floats("net.cell.1.mix2.weight", 16, 8),
		floats("net.cell.0.pre.weight", 8), floats("net.cell.0.pick.weight", 2, 8), floats("net.cell.0.odd.weight", 3, 3),
		floats("net.cell.0.pool.unit_0.0.weight", 6, 8), floats("net.cell.0.pool.unit_1.0.weight", 6, 8),
		floats("net.cell.1.tall", 12, 8),
	}}
	return f, &model.Family{
		Name: "Outlandish", Plugin: "one", Heads: 4, KVHeads: 2, Tied: [][]string{{"lookup", "unlook.weight"}},
		Names: map[string]string{
			"lookup": "/embed/token", "unlook": "/head", "cell.#.pre": "/layer/#/attn_norm",
			"cell.#.mix.w": "/layer/#/attn/qkv", "cell.#.mix2": "/layer/#/attn/qkv", "cell.#.pick": "/layer/#/moe/router",
			"cell.#.pool.unit_#.0": "/layer/#/moe/expert/#/up", "cell.#.tall": "/layer/#/moe/experts/gate_up folded",
		},
	}
}

func TestAPluginNamesItsOwnListsAndLeavesTheRestToTheFallback(t *testing.T) {
	f, family := outlandish()
	graph := f.claimedBy(t, &fixed{family: family})
	for reference, want := range map[string]string{
		"net.cell.0.pool.unit_1.0.weight": "/layer/0/moe/expert/1/up/weight",
		"net.cell.1.mix2.weight":          "/layer/1/attn/qkv/weight",
		"net.cell.0.odd.weight":           "/layer/0/odd/weight",
		"net.cell.1":                      "/layer/1",
		"/head":                           "/embed/token/weight",
	} {
		expect(t, reference, find(t, graph, reference).Address, want)
	}
	expect(t, "keys", axesOf(find(t, graph, "/layer/1/attn/k")), "out (0+4 kv head=2); in")
	expect(t, "a folded stack", axesOf(find(t, graph, "net.cell.1.tall")), "out (0+12 expert=6); in")
	expect(t, "its part", find(t, graph, "/layer/1/moe/expert/1/up").Share, model.Share{Start: 3, Length: 3, Period: 6})
}

func TestAnUnsoundFamilyIsRejectedAndChangesNothing(t *testing.T) {
	row := func(name, target string) func(*model.Family) {
		return func(f *model.Family) { f.Names[name] = target }
	}
	for says, spoil := range map[string]func(*model.Family){
		`"query" is not a role: under /layer/#/attn may lie q, k`: row("cell.#.odd", "/layer/#/attn/query"),
		`"q" is out of place: under /layer/#/moe/experts`:         row("cell.#.odd", "/layer/#/moe/experts/q"),
		`"weight" is not a role`:                                  row("lookup", "/embed/token/weight"),
		"does not begin with /":                                   row("lookup", "embed/token"),
		"the address is empty":                                    row("lookup", "/"),
		`"sideways" is not an option`:                             row("lookup", "/embed/token sideways"),
		"by-head is only for qkv":                                 row("lookup", "/embed/token by-head"),
		"one # for every list":                                    row("cell.#.odd", "/final_norm"),
		"no word but wrappers":                                    row("model", "/head"),
		"fit the same names":                                      row("model.lookup", "/head"),
		`"net.cell.0.pre.weight" at /layer/#/attn_norm/weight`:    row("cell.#.odd", "/layer/#/attn_norm"),
		"at /layer/#/attn/v/weight": func(f *model.Family) {
			f.Names["cell.#.odd"], f.Heads, f.KVHeads = "/layer/#/attn/v", 0, 0
			f.Names["cell.#.pick"] = "/layer/#/attn/o"
		},
		"3 heads and 2 KV heads of size 2, but": func(f *model.Family) { f.Heads = 3 },
		"100 heads to a hidden size of 8":       func(f *model.Family) { f.Heads = 100 },
		"heads cannot be -1":                    func(f *model.Family) { f.Heads = -1 },
		"the router chooses among 2":            func(f *model.Family) { f.Experts = 3 },
		"each token 3 of 2 experts":             func(f *model.Family) { f.ExpertsPerToken = 3 },
		"printable":                             func(f *model.Family) { f.Name = "\x1b[2J" },
		"only tensors outside layers":           func(f *model.Family) { f.Tied[0][1] = "cell.0.odd.weight" },
	} {
		f, family := outlandish()
		spoil(family)
		unsound := &fixed{family: family}
		graph := f.claimedBy(t, unsound)
		if !strings.Contains(fmt.Sprint(unsound.rejected), says) {
			t.Errorf("the reason is %v, want %s", unsound.rejected, says)
		}
		expectLines(t, account(graph), account(f.build()))
	}
}

func TestAWrongConfigIsNotThePluginsFault(t *testing.T) {
	twin := &fixed{family: asPlugin(llama)}
	graph := load(t, "llama").withConfig(map[string]any{"num_attention_heads": 5.0}).claimedBy(t, twin)
	if twin.rejected != nil || len(graph.Warnings) != 1 || graph.Architecture.Plugin != "twin" {
		t.Errorf("rejected for %v, with the warnings %q", twin.rejected, graph.Warnings)
	}
}

func TestTheClaimThatPlacesMostWins(t *testing.T) {
	f, whole := outlandish()
	few := &model.Family{Name: "Few", Plugin: "few", Names: map[string]string{"cell.#.pre": "/layer/#/mlp_norm"}}
	none := &model.Family{Name: "None", Plugin: "none", Names: map[string]string{"absent": "/head"}}
	equal := *whole
	equal.Plugin = "equal"
	idle := &fixed{family: none}
	winner := Claim(t.Context(), f.inventory(), []ModelAdapter{&fixed{}, idle, &fixed{family: few}, &fixed{family: whole}, &fixed{family: &equal}})
	expect(t, "the winner and its rivals", fmt.Sprint(winner.Plugin, winner.Rivals), "one[equal few]")
	expect(t, "the fault of a claim that places nothing", idle.rejected, nil)
}

func TestAnyRowsAreRejectedOrGiveEveryTensorItsOwnAddress(t *testing.T) {
	f, sound := outlandish()
	names := append(slices.Sorted(maps.Keys(sound.Names)), "", "#", "cell.#", "cell.#.pool", "cell.#.pool.unit_#", "net", "cell.0")
	options := strings.Fields("transposed by-head gated undivided alternating bias folded plus-one")
	rapid.Check(t, func(r *rapid.T) {
		family := &model.Family{Name: "Any", Names: map[string]string{}, Tied: [][]string{{"lookup", "nowhere.weight", ""}, {}}}
		family.Heads, family.Experts = rapid.Int64Range(0, 4).Draw(r, "heads"), rapid.Int64Range(0, 3).Draw(r, "experts")
		for range 20 {
			name, target, step := rapid.SampledFrom(names).Draw(r, "name"), "", ""
			if strings.Contains(name, numberMark) {
				target, step = "/layer/#", layerStep
			}
			for stepsUnder[step] != "" {
				step = rapid.SampledFrom(strings.Fields(stepsUnder[step])).Draw(r, "step")
				target += "/" + spelt(step)
			}
			target = strings.Join(append([]string{target}, rapid.SliceOfN(rapid.SampledFrom(options), 0, 1).Draw(r, "options")...), " ")
			if family.Names[name] = target; CheckFamily(family) != nil {
				delete(family.Names, name)
			}
		}
		graph := f.claimedBy(t, &fixed{family: family})
		for _, node := range graph.Tensors() {
			if found, _ := graph.Find(node.Address); found != node || strings.Contains(node.Address, "~") {
				r.Fatalf("%s lies at %s", node.Name, node.Address)
			}
		}
	})
}

func TestASketchDoesNotGrowWithTheModel(t *testing.T) {
	f := &fixture{Tensors: []storedTensor{floats("model.w1", 2), floats("7", 1), floats("a/layer_3/norm_1.weight", 2)}}
	for i := range 3000 {
		f.Tensors = append(f.Tensors, floats(fmt.Sprintf("model.cell.%d.moe.expert_%d.w2.weight", i/100, i%100), int64(4+i/2900), 2))
	}
	expect(t, "the sketch", fmt.Sprint(SketchOf(f.inventory()).Tensors), fmt.Sprint([]Alike{
		{"#", []int64{1}, 1}, {"a/layer_#/norm_1.weight", []int64{2}, 1},
		{"model.cell.#.moe.expert_#.w2.weight", []int64{4, 2}, 2900}, {"model.cell.#.moe.expert_#.w2.weight", []int64{5, 2}, 100},
		{"model.w1", []int64{2}, 1},
	}))
	for i := range mostSketched {
		f.Tensors = append(f.Tensors, floats(fmt.Sprint("loose", i), 1))
	}
	tensors := SketchOf(f.inventory()).Tensors
	expect(t, "the items of a sketch of loose names", len(tensors), mostSketched)
	expect(t, "the last of them", tensors[mostSketched-1].Count, 100)
}

func TestTheOutermostModuleOfAStackOwnsItsGroup(t *testing.T) {
	inventory := named("h.0.experts.glu.w1", "h.0.experts.glu.w2", "h.0.pick.weight").inventory()
	inventory.Family = &model.Family{Name: "Nested", Names: map[string]string{
		"h.#.experts.glu.w1": "/layer/#/moe/experts/up", "h.#.experts.glu.w2": "/layer/#/moe/experts/down", "h.#.pick": "/layer/#/moe/router",
	}}
	outline := NewOutline(inventory, []string{"h.0", "h.0.experts", "h.0.experts.glu"})
	expect(t, "the outer module", outline.AddressOf("h.0.experts"), "/layer/0/moe/experts")
	expect(t, "the inner one", outline.AddressOf("h.0.experts.glu"), "/layer/0/moe/experts/glu")
}
