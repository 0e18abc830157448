package workspace_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

func profileOf(t *testing.T, m *workspace.Model, reference string, request api.ProfileRequest) api.Profile {
	t.Helper()
	profile, err := m.Profile(t.Context(), node(t, m, reference), request)
	testkit.Check(t, err)
	return profile
}

// filled has an RMS of value.
func filled(name string, value float32, shape ...int64) testkit.Tensor {
	count := 1
	for _, length := range shape {
		count *= int(length)
	}
	return testkit.F32(name, shape, slices.Repeat([]float32{value}, count)...)
}

// sketch writes lines as "label* 1 2 9!", where * is lit and ! an outlier.
func sketch(profile api.Profile) (lines []string) {
	marks := func(mark string, isSet bool) string { return map[bool]string{true: mark}[isSet] }
	for _, line := range profile.Lines {
		text := line.Label + marks("*", line.Lit)
		for _, point := range line.Points {
			text += fmt.Sprintf(" %.4g%s", point.Value, marks("!", point.Outlier))
		}
		lines = append(lines, text)
	}
	return lines
}

func wantLines(t *testing.T, profile api.Profile, want ...string) {
	t.Helper()
	if got := sketch(profile); !slices.Equal(got, want) {
		t.Errorf("the lines are %q, want %q", got, want)
	}
}

func TestAProfileHasALineForEachRoleAndPart(t *testing.T) {
	tensors := []testkit.Tensor{filled("wte.weight", 1, 10, 2), filled("wpe.weight", 1, 4, 2)}
	for layer, down := range []float32{2, 3, 2, 40, 3, 2} {
		prefix, k := fmt.Sprintf("h.%d.", layer), float32(layer+1)
		tensors = append(tensors,
			testkit.F32(prefix+"attn.c_attn.weight", []int64{2, 6}, 1, 1, k, k, 7, 7, 1, 1, k, k, 7, 7),
			filled(prefix+"attn.bias", 1, 1, 1, 4, 4),
			filled(prefix+"ln_1.weight", 5, 2),
			filled(prefix+"mlp.c_proj.weight", down, 8, 2))
	}
	m := newMachine(t).open(testkit.Folder(t, map[string][]byte{
		weightsFile: testkit.Safetensors(tensors...), "config.json": []byte(`{"model_type": "gpt2", "n_embd": 2, "n_head": 1}`),
	}))
	if unread := profileOf(t, m, "/", api.ProfileRequest{}); unread.Pending != 24 || len(unread.Lines) > 0 {
		t.Errorf("before anything is indexed, the profile is %+v", unread)
	}
	q, k, v, down := "attn.q 1 1 1 1 1 1", "attn.k 1 2 3 4 5 6", "attn.v 7 7 7 7 7 7", "mlp.down 2 3 2 40! 3 2"
	wantLines(t, profileOf(t, m, "/", api.ProfileRequest{Compute: true}), q, k, v, down)
	wantLines(t, profileOf(t, m, "/", api.ProfileRequest{Filter: "absmax > 30"}), "mlp.down 40")
	wantLines(t, profileOf(t, m, "h.1.ln_1.weight", api.ProfileRequest{Compute: true}), "attn_norm 5 5 5 5 5 5")

	ofTensor := profileOf(t, m, "h.4.mlp.c_proj.weight", api.ProfileRequest{})
	wantLines(t, ofTensor, q, k, v, "mlp.down* 2 3 2 40! 3 2")
	if outlier := ofTensor.Lines[3].Points[3]; ofTensor.Selected != 4 || node(t, m, outlier.Address).Name != "h.3.mlp.c_proj.weight" {
		t.Errorf("place %d is selected, and the outlier is %+v", ofTensor.Selected, outlier)
	}

	// A constant matrix has one singular value: its L2 norm.
	request := api.ProfileRequest{Metric: "spectral_norm"}
	if unasked := profileOf(t, m, "/", request); unasked.Pending != 24 || len(unasked.Lines) > 0 {
		t.Errorf("an analysis that nobody asked for gives %+v", unasked)
	}
	request.Compute = true
	if asked := profileOf(t, m, "/", request); asked.Pending != 0 || math.Abs(asked.Lines[3].Points[3].Value-160) > 1e-3 {
		t.Errorf("the spectral norms are %q", sketch(asked))
	}

	_, err := m.Profile(t.Context(), m.Graph.Root, api.ProfileRequest{Metric: "beauty"})
	testkit.WantError(t, err, "beauty", "no such figure")
}

func TestStackedAndSeparateExpertsGiveOneProfile(t *testing.T) {
	var separate, stacked []testkit.Tensor
	for layer := range 2 {
		prefix := fmt.Sprintf("model.layers.%d.", layer)
		shared := []testkit.Tensor{filled(prefix+"mlp.gate.weight", 1, 3, 2), filled(prefix+"self_attn.q_proj.weight", 1, 2, 2)}
		separate, stacked = append(separate, shared...), append(stacked, shared...)
		var stack []float32
		for expert, value := range []float32{9, 1, 2} {
			value *= float32(layer + 1)
			separate = append(separate, filled(fmt.Sprintf("%smlp.experts.%d.down_proj.weight", prefix, expert), value, 2, 4))
			stack = append(stack, slices.Repeat([]float32{value}, 8)...)
		}
		stacked = append(stacked, testkit.F32(prefix+"mlp.experts.down_proj", []int64{3, 2, 4}, stack...))
	}
	for _, tensors := range [][]testkit.Tensor{separate, stacked} {
		m := newMachine(t).openTensors(tensors...)
		overLayers := profileOf(t, m, "/", api.ProfileRequest{Compute: true})
		wantLines(t, overLayers, "attn.q 1 1", "moe.router 1 1", "moe.expert.down 2 4")
		if others := overLayers.Lines[2].Others; len(others) != 4 || others[3].Address != "/layer/1/moe/expert/0/down/weight" {
			t.Errorf("beside the medians stand %+v", others)
		}
		overExperts := profileOf(t, m, "/layer/1/moe/expert/2/down/weight", api.ProfileRequest{})
		wantLines(t, overExperts, "moe.expert.down 18 2 4")
		if overExperts.Over != "experts" || overExperts.Within != "layer.1" || overExperts.Selected != 2 {
			t.Errorf("an expert's profile is %+v", overExperts)
		}
	}
}

func TestAProfileLaysStacksSideBySide(t *testing.T) {
	var tensors []testkit.Tensor
	for i, name := range []string{"encoder.block.0", "encoder.block.1", "decoder.block.0"} {
		tensors = append(tensors, filled(name+".layer.0.SelfAttention.q.weight", float32(i+1), 2, 2))
	}
	m := newMachine(t).openTensors(tensors...)
	profile := profileOf(t, m, "/", api.ProfileRequest{Compute: true})
	wantLines(t, profile, "attn.q 1 2 3")
	want := []api.ProfilePlace{{Stack: "encoder"}, {Stack: "encoder", Number: 1}, {Stack: "decoder"}}
	if !slices.Equal(profile.Places, want) {
		t.Errorf("the places are %v", profile.Places)
	}
	wantLines(t, profileOf(t, m, "/encoder", api.ProfileRequest{}), "attn.q 1 2")
}

func TestAProfileTakesAnyNumberOfATensor(t *testing.T) {
	// With a step of 4, ternary rounding turns the 3 into 4, and the 1 into 0.
	m := newMachine(t).openTensors(
		testkit.F32("layers.0.proj.weight", []int64{2, 2}, 4, 3, 0, 0),
		testkit.F32("layers.1.proj.weight", []int64{2, 2}, 4, 1, 4, 4),
	)
	request := api.ProfileRequest{Metric: `whatif.relf("ternary_absmax_tensor")`}
	if before := profileOf(t, m, "", request); before.Pending != 2 || before.Cost == "" || len(before.Lines) > 0 {
		t.Errorf("before it is asked to compute: %+v", before)
	}
	request.Compute = true
	wantLines(t, profileOf(t, m, "", request), "proj 0.2 0.1429")
	wantLines(t, profileOf(t, m, "", api.ProfileRequest{Metric: "absmax / rms", Compute: true}), "proj 1.6 1.143")
	for _, text := range []string{"rms > 1", "tensor.name", "mean(rms)", `model["layers.0"]`, "rms | top 1"} {
		_, err := m.Profile(t.Context(), m.Graph.Root, api.ProfileRequest{Metric: text})
		testkit.WantError(t, err, "not a number of each tensor")
	}
}

func TestAWhatIfErrorComesWithItsZeros(t *testing.T) {
	// The outlier sets the scale, so the other three values become 0.
	m := newMachine(t).openTensors(
		testkit.F32("layers.0.w", []int64{2, 2}, 100, 1, -2, 3), testkit.F32("layers.1.w", []int64{2, 2}, 1, 1, -1, 1),
	)
	profile := profileOf(t, m, "/", api.ProfileRequest{Metric: `whatif.relf("ternary_absmax_tensor")`, Compute: true})
	if text := profile.Lines[0].Points[0].Text; !strings.HasSuffix(text, ", p₀ 75%") {
		t.Errorf("the point reads %q", text)
	}
}
