package workspace_test

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/format/tmrun/tmruntest"
	"tensormorph/internal/model"
	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/plugintest"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

// dbrxRecord is what scripts/fixtures/adapter_plugins.py got from transformers.
type dbrxRecord struct {
	Parameters, Heads, Experts int64
	KVHeads                    int64 `json:"kv_heads"`
	HeadSize                   int64 `json:"head_size"`
	ExpertsPerToken            int64 `json:"experts_per_token"`
	Token                      []float64
	Attention, MLPs            map[string][]float64
}

func allValues(t *testing.T, of *model.Node) []float64 {
	return tensortest.Float64s(t, of.Tensor)
}

// projected applies a matrix the way round that its axes say.
func projected(t *testing.T, matrix *model.Node, input []float64) []float64 {
	output, cols := make([]float64, matrix.UsualShape()[0]), int(matrix.Tensor.Shape()[1])
	for i, weight := range allValues(t, matrix) {
		out, in := i/cols, i%cols
		if matrix.StoredInOut() {
			out, in = in, out
		}
		output[out] += weight * input[in]
	}
	return output
}

func wantOutput(t *testing.T, address string, got, want []float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-8 }) {
		t.Errorf("%s gives %v, want %v", address, got, want)
	}
}

func TestTheExampleAdapterReadsDBRXAsTransformersDoes(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	folder := testkit.InCheckout("testdata/dbrx")
	var want dbrxRecord
	testkit.ReadJSON(t, filepath.Join(folder, "expected.json"), &want)
	machine := newMachine(t)
	machine.settings.Plugins = plugin.SetOf(plugintest.Load(t, plugintest.BuildGo(t, "sdk/plugin/examples/dbrx")))
	w := machine.launch()
	m := answered(w.Open(t.Context(), folder))(t)

	architecture := model.Architecture{
		Type: "dbrx", Family: "DBRX", Plugin: "dbrx", Layers: 2, Hidden: int64(len(want.Token)), Vocabulary: 20,
		Heads: want.Heads, KVHeads: want.KVHeads, HeadSize: want.HeadSize, Experts: want.Experts, ExpertsPerToken: want.ExpertsPerToken,
	}
	if m.Graph.Architecture != architecture || m.Graph.Root.Parameters != want.Parameters || len(m.Findings) > 0 {
		t.Errorf("it is %+v with the findings %v, want %+v", m.Graph.Architecture, m.Findings, architecture)
	}
	if facts := fmt.Sprint(m.Describe().Facts); !strings.Contains(facts, "plugin dbrx") || m.Info().Plugin != "dbrx" {
		t.Errorf("the facts are %s", facts)
	}
	for address, output := range want.Attention {
		wantOutput(t, address, projected(t, node(t, m, address), want.Token), output)
	}
	for expert, output := range want.MLPs {
		inner := projected(t, node(t, m, expert+"/up"), want.Token)
		for i, gate := range projected(t, node(t, m, expert+"/gate"), want.Token) {
			inner[i] *= gate / (1 + math.Exp(-gate))
		}
		wantOutput(t, expert, projected(t, node(t, m, expert+"/down"), inner), output)
	}
	stack := node(t, m, "/layer/1/moe/experts/down")
	for _, part := range workspace.PartsOf(stack) {
		if !slices.Equal(allValues(t, stack)[part.First:][:part.Count], allValues(t, node(t, m, part.Address))) {
			t.Errorf("a part is said to lie at %+v", part)
		}
	}
	if galaxy := galaxyOf(t, m, "weights"); int64(len(galaxy.Stars)) != want.Experts {
		t.Errorf("the galaxy has %d experts", len(galaxy.Stars))
	}
	if other := answered(w.Open(t.Context(), "demo:base"))(t); other.Graph.Architecture.Plugin != "" {
		t.Errorf("it claimed %+v", other.Graph.Architecture)
	}
}

// withAdapter gives the machine's next launch a plugin with one answer.
func (m *machine) withAdapter(reply string) *plugin.Plugin {
	manifest := plugin.Manifest{Name: "fixed", Adapter: []byte("{}")}
	p := plugintest.New(m.T, manifest, func(plugin.Method, []byte) ([]byte, error) { return []byte(reply), nil })
	m.settings.Plugins = plugin.SetOf(p)
	return p
}

// misleading moves MPT's attention, and gives the address that the fallback has for it to a norm.
const misleading = `{"family": "MPT", "heads": 3, "names": {"blocks.#.attn.Wqkv": "/layer/#/cross_attn/qkv",
	"blocks.#.attn.out_proj": "/layer/#/cross_attn/o", "blocks.#.norm_1": "/layer/#/attn_norm", "blocks.#.norm_2": "/layer/#/attn/q_norm"}}`

func TestANoteFollowsItsNameWhenAnAdapterComesOrGoes(t *testing.T) {
	const name = "transformer.blocks.1.attn"
	machine, folder := newMachine(t), testkit.InCheckout("testdata/mpt")
	const without, with = "/layer/1/attn", "/layer/1/cross_attn"
	before := machine.saveProject(filepath.Join(t.TempDir(), "p"), api.Spot{Address: without, Name: name}, folder)
	machine.withAdapter(misleading)
	if _, state := machine.openProject(before.Path); state.Addresses["notes/note"] != with || state.Links[0].State != "linked" {
		t.Errorf("with the plugin, the note is at %v, and the links are %+v", state.Addresses, state.Links)
	}
	after := machine.saveProject(filepath.Join(t.TempDir(), "p"), api.Spot{Address: with, Name: name}, folder)
	machine.settings.Plugins = nil
	if _, state := machine.openProject(after.Path); state.Addresses["notes/note"] != without {
		t.Errorf("without the plugin, the note is at %v", state.Addresses)
	}
}

func TestAModelOpensAsIfAnUnsoundAdapterWereNotThere(t *testing.T) {
	machine, folder := newMachine(t), testkit.InCheckout("testdata/mpt")
	plain := machine.open(folder)
	p := machine.withAdapter(strings.Replace(misleading, "3", "5", 1))
	m := machine.open(folder)
	if m.ID() != plain.ID() || fmt.Sprint(m.Info().Tensors) != fmt.Sprint(plain.Info().Tensors) {
		t.Errorf("it opened as %+v", m.Graph.Architecture)
	}
	wantPhrases(t, fmt.Sprint(p.Problem()), "plugin fixed", "5 heads")
	machine.withAdapter(misleading)
	if machine.open(folder).ID() == plain.ID() {
		t.Error("a model with other addresses has the same id")
	}
}

func TestAnAdapterPlacesTheCapturesOfARun(t *testing.T) {
	head := tmrun.Head{Probe: "test", Started: "2026-01-01T00:00:00Z", Modules: []tmrun.Module{{Class: "Mpt"}}}
	machine, folder := newMachine(t), testkit.InCheckout("testdata/mpt")
	for _, weight := range machine.open(folder).Graph.Tensors() {
		tmruntest.AddWeight(&head, strings.TrimSuffix(weight.Name, ".weight"), "Module", weight.Tensor.Shape()...)
	}
	w, shape := tmruntest.New(head), tensor.Shape{1, 1, 36}
	run := w.Step(0, w.Full("transformer.blocks.0.attn.Wqkv", tmrun.Output, shape, tmruntest.Ramp(shape, 0))).Done().Save(t)
	machine.withAdapter(misleading)
	for _, ref := range []string{run, folder + "+" + run} {
		keys := node(t, machine.open(ref), "/layer/0/cross_attn/k/output")
		if values := allValues(t, keys); len(values) != 12 || values[0] != 12 || keys.Axes[2].Bands[0].UnitLength != 4 {
			t.Errorf("in %s, the keys are %v with the axes %+v", ref, values, keys.Axes)
		}
	}
}
