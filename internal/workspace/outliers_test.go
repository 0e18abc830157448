package workspace_test

import (
	"math"
	"slices"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

func findOutliers(t *testing.T, m *workspace.Model, search workspace.OutlierSearch) *api.Outliers {
	t.Helper()
	answer, err := m.Outliers(t.Context(), m.Graph.Root, nil, search, false)
	testkit.Check(t, err)
	return answer.Outliers
}

func wantOutlierCost(t *testing.T, subject string, got, want api.OutlierCost) {
	t.Helper()
	if got.KeptWeights != want.KeptWeights || math.Abs(*got.RelF / *want.RelF - 1) > 1e-5 || math.Abs(*got.Saved-*want.Saved) > 1e-5 {
		t.Errorf("%s: %d kept, relF %g, saved %g; want %d, %g, %g",
			subject, got.KeptWeights, *got.RelF, *got.Saved, want.KeptWeights, *want.RelF, *want.Saved)
	}
}

func TestOutliersAndTheirCostAreNumPys(t *testing.T) {
	var studies []struct {
		Scheme          string
		Found           int
		Quantized, Kept api.OutlierCost
		Channels        []struct {
			Name   string
			Kept   api.OutlierCost
			Ratios map[string]float64
		}
	}
	testkit.ReadJSON(t, testkit.InCheckout("testdata/reference/outliers.json"), &studies)
	m := newMachine(t).open(testkit.InCheckout("testdata/outliers.safetensors"))
	for _, want := range studies {
		got := findOutliers(t, m, workspace.OutlierSearch{Scheme: want.Scheme, Ratio: 3, Top: 4})
		if got.Found != want.Found || len(got.Channels) != len(want.Channels) {
			t.Fatalf("%d of %d channels, want %d of %d", len(got.Channels), got.Found, len(want.Channels), want.Found)
		}
		wantOutlierCost(t, want.Scheme, got.Quantised, want.Quantized)
		wantOutlierCost(t, want.Scheme+", all kept", got.Kept, want.Kept)
		for i, channel := range got.Channels {
			expected := want.Channels[i]
			if channel.Name != expected.Name || len(channel.Lines) != len(expected.Ratios) {
				t.Fatalf("channel %d is %+v, want %+v", i, channel, expected)
			}
			wantOutlierCost(t, want.Scheme+", "+channel.Name, channel.Kept, expected.Kept)
			for _, line := range channel.Lines {
				if math.Abs(line.Ratio/expected.Ratios[line.Name]-1) > 1e-5 {
					t.Errorf("%s in %s has the ratio %g, want %g", channel.Name, line.Name, line.Ratio, expected.Ratios[line.Name])
				}
			}
		}
	}
}

// withHotLine is ones, but for 9 wherever the coordinate along an axis is 2.
func withHotLine(name string, axis int, shape ...int64) testkit.Tensor {
	count, stride := int64(1), int64(1)
	for i, length := range shape {
		if count *= length; i > axis {
			stride *= length
		}
	}
	values := slices.Repeat([]float32{1}, int(count))
	for place := range count {
		if place/stride%shape[axis] == 2 {
			values[place] = 9
		}
	}
	return testkit.F32(name, shape, values...)
}

func TestOutlierChannelsFollowTheRolesOfTheirTensors(t *testing.T) {
	for about, c := range map[string]struct {
		tensors []testkit.Tensor
		want    []string
	}{
		"each side of an encoder-decoder has its stream, and cross-attention reads the encoder's": {
			[]testkit.Tensor{
				withHotLine("encoder.block.0.layer.0.SelfAttention.o.weight", 0, 8, 8),
				withHotLine("decoder.block.0.layer.0.SelfAttention.o.weight", 0, 8, 8),
				withHotLine("decoder.block.0.layer.1.EncDecAttention.k.weight", 1, 8, 8),
			},
			[]string{"encoder residual 2", "decoder residual 2"},
		},
		"stacked experts share the stream and not their neurons": {
			[]testkit.Tensor{
				withHotLine("model.layers.0.self_attn.q_proj.weight", 1, 8, 8),
				withHotLine("model.layers.0.mlp.gate.weight", 0, 4, 8),
				withHotLine("model.layers.0.mlp.experts.down_proj", 1, 4, 8, 6),
				withHotLine("model.layers.0.mlp.experts.gate_up_proj", 1, 4, 12, 8),
			},
			[]string{"residual 2"},
		},
		"a matrix of no known role keeps its own, and a kernel has only outputs": {
			[]testkit.Tensor{withHotLine("mixer.weight", 1, 8, 8), withHotLine("filter.weight", 1, 8, 8, 3, 3)},
			[]string{"mixer input 2"},
		},
	} {
		var names []string
		m := newMachine(t).openTensors(c.tensors...)
		for _, channel := range findOutliers(t, m, workspace.OutlierSearch{Scheme: "int4_row", Ratio: 3}).Channels {
			names = append(names, channel.Name)
		}
		if !slices.Equal(names, c.want) {
			t.Errorf("%s: got %q, want %q", about, names, c.want)
		}
	}
}
