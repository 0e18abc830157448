package workspace_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/storage/hub/hubtest"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

func TestASpectrumIsComputedOnlyOnRequestAndThenKnownEverywhere(t *testing.T) {
	machine := newMachine(t)
	diagonal := testkit.F32("w", []int64{2, 3}, 0, 3, 0, -4, 0, 0)
	folder := testkit.Folder(t, map[string][]byte{weightsFile: testkit.Safetensors(diagonal)})
	shown := func(m *workspace.Model) (stableRank string, filtered api.FilterState) {
		table, err := m.Table(m.Graph.Root, nil, workspace.Order{By: "stable_rank"}, 0, 1)
		testkit.Check(t, err)
		filtered, err = m.FilterState(t.Context(), "spectral_norm > 3.9", m.Graph.Root)
		testkit.Check(t, err)
		return figureTexts(table.Rows[0].Figures)["stable_rank"], filtered
	}

	m := machine.open(folder)
	look(t, m, "w")
	state, err := m.SpectrumState(node(t, m, "w"), 0, 0)
	if rank, filtered := shown(m); err != nil || state.Pending == nil || state.Pending.Costly || rank != "" || filtered.Undecided != 1 {
		t.Errorf("before the request: %+v, %q, %+v, %v", state, rank, filtered, err)
	}
	testkit.Check(t, m.ComputeSpectra(t.Context(), m.Graph.Tensors()))
	for _, m := range []*workspace.Model{m, machine.open(folder)} {
		// The singular values are 4 and 3, and 25 ÷ 16 is 1.5625.
		if rank, filtered := shown(m); !strings.HasPrefix(rank, "1.56") || filtered.Matches != 1 {
			t.Errorf("after it: %q, %+v", rank, filtered)
		}
	}
}

func TestAnalysisOfRemoteValuesStatesItsDownloadAndFetchesNoMore(t *testing.T) {
	machine := newMachine(t)
	ref, _ := machine.publish()
	m := machine.open(ref)
	machine.hub.ClearLog()
	query := api.QueryRequest{Text: `name == "b" and stable_rank > 1`}
	components, err := m.ComponentsState(t.Context(), node(t, m, "b"), api.ComponentsRequest{Y: 1})
	testkit.Check(t, err)
	_, refused := m.Spectrum(t.Context(), node(t, m, "b"), 0, 0)
	if cost := ask(t, m, query).Cost; !strings.Contains(cost, "352 KiB") || !components.Pending.Costly || refused == nil {
		t.Errorf("the query costs %q, the components %+v, and the spectrum gives %v", cost, components, refused)
	}
	if requests := machine.hub.Requests(); len(requests) > 0 {
		t.Errorf("asked %v", requests)
	}
	query.Confirmed = true
	if result := ask(t, m, query); result.Total != 1 || machine.hub.BytesOf(weightsFile) != tensorBytes {
		t.Errorf("%+v, after %d bytes", result, machine.hub.BytesOf(weightsFile))
	}
}

func TestCostlyAnalysisWaitsForTheUser(t *testing.T) {
	m := newMachine(t).openTensors(normalMatrix("column", 1, 4096, 1), normalMatrix("row", 2, 1, 40_000))
	const large = `(model["column"] * model["row"])`
	detail, err := m.Detail("=" + large + ".lowrank(300) + 1")
	if testkit.Check(t, err); detail.Pending == nil || !detail.Pending.Costly {
		t.Fatalf("pending: %+v", detail.Pending)
	}
	isEstimate := func(fact api.Fact) bool { return fact.Label == "Estimate" }
	quick, err := m.Detail("=2 * " + large + ".lowrank(8).T")
	if testkit.Check(t, err); !slices.ContainsFunc(quick.Tensor.Facts, isEstimate) || slices.ContainsFunc(detail.Tensor.Facts, isEstimate) {
		t.Errorf("the randomised one has the facts %v, and the exact one %v", quick.Tensor.Facts, detail.Tensor.Facts)
	}
	figures, err := m.Figures(t.Context(), node(t, m, detail.Node.Address))
	if testkit.Check(t, err); figures.Covered != 0 {
		t.Error("the figures ran the analysis")
	}
	for _, query := range []string{large + ".lowrank(300).rms", large + ".singular_values()"} {
		if result := ask(t, m, api.QueryRequest{Text: query}); !strings.Contains(result.Cost, "billion multiply-adds") {
			t.Errorf("%s: %+v", query, result)
		}
	}
}

func TestAQuantisersErrorKeepsItsGroupsAndTheAxes(t *testing.T) {
	m := newMachine(t).open("demo:base")
	detail, err := m.Detail(`=model["layer.0.attn.q_proj"].quantize("q8_0") - model["layer.0.attn.q_proj"]`)
	testkit.Check(t, err)
	groups := detail.Tensor.Grouping
	if groups == nil || groups.Rows != 1 || groups.Cols != 32 || detail.Tensor.Axes[0].Bands[0].Unit != "head" {
		t.Fatalf("%+v", detail.Tensor)
	}
	if errs := look(t, m, groups.Scales); errs != [4]error{} {
		t.Error(errs)
	}
}

func nearestPair(t *testing.T, m *workspace.Model, reference, of, by string) (a, b api.Unit, value float64) {
	t.Helper()
	state, err := m.SimilarityState(t.Context(), node(t, m, reference), nil, api.SimilarityRequest{Of: of, By: by})
	testkit.Check(t, err)
	nearest := state.Similarity.Nearest[0]
	return state.Similarity.Units[nearest.A], state.Similarity.Units[nearest.B], nearest.Value
}

func openWithConfig(t *testing.T, config string, tensors ...testkit.Tensor) *workspace.Model {
	files := hubtest.Files{weightsFile: testkit.Safetensors(tensors...), "config.json": []byte(config)}
	return newMachine(t).open(testkit.Folder(t, files))
}

func TestACopiedHeadIsFoundInAFusedTransposedMatrix(t *testing.T) {
	const width, headSize = 32, 8
	fused := testkit.Normal(1, width*3*width)
	for run := range slices.Chunk(fused, width) {
		copy(run[3*headSize:], run[headSize:2*headSize])
	}
	m := openWithConfig(t, fmt.Sprintf(`{"model_type": "gpt2", "n_head": 4, "n_embd": %d, "n_layer": 1}`, width),
		testkit.F32("h.0.attn.c_attn.weight", []int64{width, 3 * width}, fused...), normalMatrix("wte.weight", 2, 8, width))
	for _, by := range []string{"weights", "subspaces"} {
		a, b, value := nearestPair(t, m, "h.0.attn.c_attn.weight", "head", by)
		if a.Label != "head 1" || *b.Region != (api.Region{Col: 24, Rows: width, Cols: headSize}) || math.Abs(value-1) > 1e-4 {
			t.Errorf("by %s: %+v and %+v score %v", by, a, b, value)
		}
	}
}

func TestSubspacesSeeThroughAnExpertsOrderOfNeurons(t *testing.T) {
	const experts, width, neurons = 4, 64, 24
	// The down projections are stacked as [expert, out, neuron]. The last is the first with its neurons reversed.
	down := testkit.Normal(1, experts*width*neurons)
	last := down[(experts-1)*width*neurons:]
	copy(last, down)
	for row := range slices.Chunk(last, neurons) {
		slices.Reverse(row)
	}
	m := openWithConfig(t, `{"model_type": "qwen3_moe", "hidden_size": 64, "num_experts": 4, "moe_intermediate_size": 24}`,
		testkit.F32("model.layers.0.mlp.experts.down_proj", []int64{experts, width, neurons}, down...))
	if a, b, value := nearestPair(t, m, "", "expert", "subspaces"); a.Label+b.Label != "expert 0expert 3" || value < 0.9999 {
		t.Errorf("%+v and %+v score %v", a, b, value)
	}
	if _, _, value := nearestPair(t, m, "", "expert", "weights"); math.Abs(value) > 0.2 {
		t.Errorf("their weights score %v", value)
	}
}

func TestComponentsOfOddMatrices(t *testing.T) {
	nan := float32(math.NaN())
	m := newMachine(t).openTensors(
		testkit.F32("constant", []int64{2, 2}, 7, 7, 7, 7), testkit.F32("nan", []int64{2, 2}, nan, nan, nan, nan),
		testkit.F32("empty", []int64{0, 4}), testkit.F32("scalar", nil, 1))
	for name, problem := range map[string]string{"constant": "", "nan": "", "empty": "no values", "scalar": "name a matrix"} {
		state, err := m.ComponentsState(t.Context(), node(t, m, name), api.ComponentsRequest{Y: 1})
		if problem != "" {
			testkit.WantError(t, err, problem)
		} else if testkit.Check(t, err); len(state.Components.Explained) > 0 {
			t.Errorf("%s: %+v", name, state.Components)
		}
	}
}
