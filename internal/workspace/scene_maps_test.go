package workspace_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/space"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

func solidsIn(t *testing.T, m *workspace.Model, scene string, options space.Options, id string) []api.Solid {
	t.Helper()
	opened, err := m.OpenSolids(t.Context(), scene, api.SceneRequest{IDs: []string{id}, Options: options})
	testkit.Check(t, err)
	return opened[0].Solids
}

func wayTo(t *testing.T, m *workspace.Model, scene string, options space.Options, reference string) []api.Solid {
	t.Helper()
	way, err := m.LocateSolid(t.Context(), scene, options, node(t, m, reference))
	testkit.Check(t, err)
	if len(way) == 0 {
		t.Fatalf("the %s lacks %s", scene, reference)
	}
	return way
}

func standouts(t *testing.T, m *workspace.Model, request api.MapRequest) (summary api.StackSummary, sketched []string) {
	t.Helper()
	summary, err := m.StackSummary(t.Context(), request)
	testkit.Check(t, err)
	for _, s := range summary.Standouts {
		sketched = append(sketched, fmt.Sprintf("%s %s %s %v", s.Place, s.Role, s.Against, s.Outlier))
	}
	return summary, sketched
}

func wantTexts(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// plantedGPT2 has 20 + 8 values in its embeddings, and in each layer 12 + 2 + 16 and a mask of 16.
func plantedGPT2(t *testing.T) *workspace.Model {
	tensors := []testkit.Tensor{filled("wte.weight", 1, 10, 2), filled("wpe.weight", 1, 4, 2)}
	for layer, down := range []float32{2, 2, 2, 40, 2, 2.5} {
		prefix, k := fmt.Sprintf("h.%d.", layer), []float32{8, 8, 2, 8, 8, 8}[layer]
		tensors = append(tensors,
			testkit.F32(prefix+"attn.c_attn.weight", []int64{2, 6}, 1, 1, k, k, 7, 7, 1, 1, k, k, 7, 7),
			filled(prefix+"attn.bias", 1, 1, 1, 4, 4),
			filled(prefix+"ln_1.weight", 5, 2),
			filled(prefix+"mlp.c_proj.weight", down, 8, 2))
	}
	return newMachine(t).open(testkit.Folder(t, map[string][]byte{
		weightsFile: testkit.Safetensors(tensors...), "config.json": []byte(`{"model_type": "gpt2", "n_embd": 2, "n_head": 1}`),
	}))
}

func TestTheLayerStackRaisesAndNamesWhatStandsOut(t *testing.T) {
	m := plantedGPT2(t)
	if unread, _ := standouts(t, m, api.MapRequest{}); unread.Lacking.Pending != 30 || len(solidsIn(t, m, "stack", nil, space.Top)) != 30 {
		t.Errorf("from headers alone, the summary is %+v", unread)
	}
	_, listed := standouts(t, m, api.MapRequest{Compute: true})
	wantTexts(t, listed, "layer 3 mlp.down ×20 true", "layer 2 attn.k ÷4 true", "layer 5 mlp.down ×1.25 false")
	_, listed = standouts(t, m, api.MapRequest{Filter: `layer.type == "attention"`})
	wantTexts(t, listed, "layer 2 attn.k ÷4 true")

	bar := func(options space.Options, reference string) api.Solid {
		return wayTo(t, m, "stack", options, reference)[0]
	}
	hot, cold, usual := bar(nil, "/layer/3/mlp/down"), bar(nil, "/layer/2/attn/k"), bar(nil, "/layer/2/mlp/down")
	if *hot.Figure.Value != 1 || *usual.Figure.Value != 0.5 || *cold.Figure.Value >= 0.5 || hot.Max.Y <= cold.Max.Y || cold.Max.Y <= usual.Max.Y {
		t.Errorf("the hot, cold and usual bars are %+v, %+v and %+v", hot, cold, usual)
	}
	if hot.Min.Z != usual.Min.Z || cold.Min.X != usual.Min.X || hot.Min.X <= usual.Min.X || cold.Min.Z >= usual.Min.Z {
		t.Errorf("roles and layers are out of line: %+v, %+v and %+v", hot.Min, cold.Min, usual.Min)
	}
	// The matrices' figures run from 1 to 40, which takes a log scale.
	absolute := bar(space.Options{"against": "nothing", "tensors": "matrices"}, "/layer/0/attn/v")
	if want := math.Log(7) / math.Log(40); math.Abs(*absolute.Figure.Value-want) > 1e-9 {
		t.Errorf("an RMS of 7 has the shade %g, want %g", *absolute.Figure.Value, want)
	}

	request := api.MapRequest{Options: space.Options{"metric": "spectral_norm"}}
	if unasked, _ := standouts(t, m, request); unasked.Lacking.Pending != 24 || unasked.Lacking.Cost == "" || len(unasked.Standouts) > 0 {
		t.Errorf("an analysis that nobody asked for gives %+v", unasked)
	}
	// A constant matrix has one singular value: its L2 norm.
	request.Compute = true
	if asked, _ := standouts(t, m, request); asked.Lacking.Pending != 0 || asked.Standouts[0].Figure != "160" {
		t.Errorf("the spectral norms give %+v", asked)
	}
}

func TestOneExpertShowsThroughItsLayersBar(t *testing.T) {
	var tensors []testkit.Tensor
	for i := range 2 * 6 {
		value := map[bool]float32{true: 9, false: 3}[i == 10]
		tensors = append(tensors, filled(fmt.Sprintf("layers.%d.mlp.experts.%d.up.weight", i/6, i%6), value, 2, 2))
	}
	m := newMachine(t).openTensors(tensors...)
	_, listed := standouts(t, m, api.MapRequest{Compute: true})
	wantTexts(t, listed, "layer 1, expert 4 mlp.expert.up ×3 true")
	way := wayTo(t, m, "stack", nil, "layers.1.mlp.experts.4.up.weight")
	closed, own := way[0], way[1]
	if closed.Inside != 6 || closed.Max.Y != own.Max.Y || *closed.Figure.Value != 1 || !strings.Contains(closed.Caption, "expert 4") {
		t.Errorf("the layer's bar is %+v, and the expert's %+v", closed, own)
	}
	wantTexts(t, []string{closed.Members}, "/layer/1/mlp/expert/0..5/up/weight")
}

func TestTheFurthestOfManyExpertsDoesNotFillTheScale(t *testing.T) {
	var tensors []testkit.Tensor
	for i := range 2 * 100 {
		value := map[bool]float32{true: 2.5, false: 1}[i%100 == 7]
		tensors = append(tensors, filled(fmt.Sprintf("layers.%d.mlp.experts.%d.up.weight", i/100, i%100), value, 1, 1))
	}
	summary, _ := standouts(t, newMachine(t).openTensors(tensors...), api.MapRequest{Compute: true})
	wantTexts(t, []string{summary.Gauge.Ticks[2].Text}, "×3")
}

func TestTheParameterMapDividesParametersOrBytes(t *testing.T) {
	m := plantedGPT2(t)
	shares := func(options space.Options, portionsOf func(api.MapSummary) []api.Portion) (texts []string) {
		summary, err := m.MapSummary(t.Context(), api.MapRequest{Options: options})
		testkit.Check(t, err)
		for _, portion := range portionsOf(summary) {
			texts = append(texts, fmt.Sprintf("%s %s %.3f", portion.Label, portion.Amount, portion.Share))
		}
		return texts
	}
	blocks := func(summary api.MapSummary) []api.Portion { return summary.Blocks }
	groups := func(summary api.MapSummary) []api.Portion { return summary.Groups }
	wantTexts(t, shares(nil, blocks), "mlp 96 0.462", "attention 72 0.346", "embedding 28 0.135", "norm 12 0.058")
	wantTexts(t, shares(space.Options{"area": "bytes"}, blocks)[:1], "attention 672 B 0.553")
	wantTexts(t, shares(nil, groups), "6 layers 180 0.865", "embed 28 0.135")
	wantTexts(t, shares(space.Options{"group": "dtype"}, groups), "F32 208 1.000")
	byRole := space.Options{"group": "role"}
	wantTexts(t, shares(byRole, groups),
		"mlp.down 96 0.462", "attn.qkv 72 0.346", "embed.token 20 0.096", "attn_norm 12 0.058", "embed.position 8 0.038")

	var captions []string
	for _, solid := range wayTo(t, m, "treemap", byRole, "/layer/2/attn/k") {
		captions = append(captions, solid.Label+": "+solid.Caption+", "+solid.Figure.Text)
	}
	wantTexts(t, captions,
		"attn.qkv: 34.6% · 72, Bits per weight 32.00", "layer 2: 5.77% · 12, Bits per weight 32.00", "k: 1.92% · 4, Bits per weight 32.00")

	// A group's members are its tensors, and no others.
	byType := space.Options{"group": "dtype"}
	down := wayTo(t, m, "treemap", byType, "/layer/0/mlp/down")[1]
	if state, err := m.FilterState(t.Context(), down.Members, m.Graph.Root); err != nil || state.Matches != 6 {
		t.Errorf("%s matches %+v: %v", down.Members, state, err)
	}

	coloured := space.Options{"group": "role", "color": "rms", "height": "rms"}
	_, err := m.MapSummary(t.Context(), api.MapRequest{Options: coloured, Compute: true})
	testkit.Check(t, err)
	way := wayTo(t, m, "treemap", coloured, "/layer/3/mlp/down")
	if role, hot := way[0], way[1]; role.Figure.Text != "RMS 2 to 40" || *hot.Figure.Value != 1 || role.Max.Y != hot.Max.Y {
		t.Errorf("the role has %+v, and its hottest tensor %+v", role.Figure, hot.Figure)
	}
}

func TestMapsOfARemoteModelFetchNothing(t *testing.T) {
	machine := newMachine(t)
	ref, _ := machine.publish()
	m := machine.open(ref)
	machine.hub.ClearLog()
	options := space.Options{"color": "rms", "height": "stable_rank"}
	summary, err := m.MapSummary(t.Context(), api.MapRequest{Options: options, Compute: true})
	testkit.Check(t, err)
	solids := solidsIn(t, m, "treemap", options, space.Top)
	if summary.Lacking != (api.Lacking{Remote: 3}) || len(solids) != 3 || len(machine.hub.Requests()) > 0 {
		t.Errorf("%d solids lack %+v, after %v", len(solids), summary.Lacking, machine.hub.Requests())
	}
}

func TestMapsRefuseUnknownOptions(t *testing.T) {
	m := plantedGPT2(t)
	for scene, keys := range map[string][]string{"stack": {"metric", "against", "tensors"}, "treemap": {"area", "group", "color", "height"}} {
		for _, key := range keys {
			_, err := m.LocateSolid(t.Context(), scene, space.Options{key: "beauty"}, m.Graph.Root)
			testkit.WantError(t, err, "beauty", "use ")
		}
	}
}
