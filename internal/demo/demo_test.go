package demo_test

import (
	"encoding/json"
	"io/fs"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/demo"
	"tensormorph/internal/format/safetensors"
	"tensormorph/internal/quant"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

var folders = []string{"base", "tuned"}

func decode[T any](data []byte) (decoded T, err error) {
	err = json.Unmarshal(data, &decoded)
	return decoded, err
}

// weightsOf returns the values of each tensor by its name.
func weightsOf(t *testing.T, folder string) map[string][]float64 {
	t.Helper()
	file := storage.NewMemoryFile(folder, testkit.Must(fs.ReadFile(demo.Files(), folder+"/model.safetensors")))
	contents := testkit.Must(safetensors.Read(t.Context(), file))
	if len(contents.Tensors) == 0 || len(contents.Findings) > 0 {
		t.Fatalf("%s has %d tensors and the findings %v", folder, len(contents.Tensors), contents.Findings)
	}
	config := testkit.Must(decode[map[string]any](testkit.Must(fs.ReadFile(demo.Files(), folder+"/config.json"))))
	logical, findings, err := quant.Fold(t.Context(), contents.Tensors, quant.Settings{Config: config})
	if err != nil || len(findings) > 0 {
		t.Fatalf("folding %s gives %v and the findings %v", folder, err, findings)
	}
	weights := map[string][]float64{}
	for _, named := range logical {
		count := named.Tensor.Shape().Count()
		weights[named.Name] = make([]float64, count)
		if err := named.Tensor.Read64(t.Context(), tensor.Run(0, count), weights[named.Name]); err != nil {
			t.Fatal(err)
		}
	}
	return weights
}

func TestAllFoldersAreWholeAndSmall(t *testing.T) {
	var total int64
	for _, folder := range append(folders, "q4") {
		for _, name := range []string{"README.md", "config.json", "model.safetensors", "tokenizer.json"} {
			total += testkit.Must(fs.Stat(demo.Files(), folder+"/"+name)).Size()
		}
	}
	// Every build carries these bytes. Far fewer would mean that pointers were checked out in place of weights.
	if total < 2<<20 || total > 4<<20 {
		t.Errorf("the demo takes %d bytes, want a little under 4 MiB", total)
	}
}

func TestBothHaveExpertsAndGroupedQueries(t *testing.T) {
	type config struct {
		Heads   int `json:"num_attention_heads"`
		KVHeads int `json:"num_key_value_heads"`
		Experts int `json:"num_experts"`
		Chosen  int `json:"num_experts_per_tok"`
	}
	for _, folder := range folders {
		c := testkit.Must(decode[config](testkit.Must(fs.ReadFile(demo.Files(), folder+"/config.json"))))
		if c.KVHeads < 2 || c.KVHeads >= c.Heads || c.Chosen < 2 || c.Chosen >= c.Experts {
			t.Errorf("%s has %+v", folder, c)
		}
	}
}

func TestTuningChangedAllButTheFrozenTensors(t *testing.T) {
	base, tuned := weightsOf(t, "base"), weightsOf(t, "tuned")
	if !slices.Equal(slices.Sorted(maps.Keys(base)), slices.Sorted(maps.Keys(tuned))) {
		t.Fatal("base and tuned have different tensors")
	}
	for name, values := range base {
		frozen := strings.HasPrefix(name, "model.embed_tokens.") || strings.HasPrefix(name, "model.layers.0.")
		if equal := slices.Equal(values, tuned[name]); equal != frozen {
			t.Errorf("%s: frozen is %v, but equal is %v", name, frozen, equal)
		}
	}
}

// This fails when base is retrained and q4 is not made again.
func TestQ4IsBaseToWithinAStepOfItsGrid(t *testing.T) {
	base, q4 := weightsOf(t, "base"), weightsOf(t, "q4")
	if !slices.Equal(slices.Sorted(maps.Keys(base)), slices.Sorted(maps.Keys(q4))) {
		t.Fatal("base and q4 have different tensors")
	}
	const groupSize, steps = 32, 15
	for name, values := range base {
		kept := strings.HasSuffix(name, "norm.weight") || strings.HasSuffix(name, "mlp.gate.weight")
		if equal := slices.Equal(values, q4[name]); equal != kept {
			t.Errorf("%s: kept is %v, but equal is %v", name, kept, equal)
		}
		for first := 0; first < len(values) && !kept; first += groupSize {
			group := values[first:][:groupSize]
			// mlx moves the grid so that it holds 0, which can leave the values at one end a step outside it.
			limit := 1.1 * (slices.Max(group) - slices.Min(group)) / steps
			for i, value := range group {
				if got := q4[name][first+i]; !(math.Abs(got-value) <= limit) {
					t.Fatalf("%s: value %d is %v, and %v in base", name, first+i, got, value)
				}
			}
		}
	}
}

// Other packages test against the reference figures, which go stale when the models are retrained.
func TestReferenceFiguresAreOfTheseWeights(t *testing.T) {
	type figures map[string]struct{ L1 float64 }
	for _, folder := range folders {
		weights := weightsOf(t, folder)
		reference := testkit.Must(decode[figures](testkit.Must(os.ReadFile("../../testdata/reference/demo-" + folder + ".json"))))
		if len(reference) != len(weights) {
			t.Errorf("%s has %d tensors, and its reference %d", folder, len(weights), len(reference))
		}
		for name, values := range weights {
			var l1 float64
			for _, value := range values {
				l1 += math.Abs(value)
			}
			if want := reference[name].L1; math.IsNaN(l1) || math.Abs(l1-want) > 1e-9*want {
				t.Fatalf("%s, %s: l1 is %v, not %v; record the figures again (docs/sources/demo.md)", folder, name, l1, want)
			}
		}
	}
}
