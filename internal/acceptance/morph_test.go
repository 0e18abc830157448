package acceptance

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

const (
	morphBase  = "distilbert/distilbert-base-uncased"
	morphTuned = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
	// sharedTensors is all of DistilBERT without a head: 4 of the embeddings, and 16 in each of 6 layers.
	sharedTensors = 100
)

func recipeOfDistilBERT(t *testing.T, op, params string) string {
	path := filepath.Join(t.TempDir(), op+".json")
	testkit.Write(t, path, fmt.Appendf(nil, `{"format": "tmorph-recipe", "version": 1, "result": "mix",
		"inputs": {"base": {"model": %q}, "tuned": {"model": %q}},
		"nodes": {"mix": {"op": %q, "base": "base", "of": ["tuned"], "params": %s}}}`, morphBase, morphTuned, op, params))
	return path
}

// unchangedTensors counts the tensors of a comparison in which no value differs, and those in which one does.
func unchangedTensors(t *testing.T, settings workspace.Settings, a, b string) (same, different int) {
	t.Helper()
	_, pair := open(t, settings, workspace.PairRef(a, b))
	testkit.Check(t, pair.Measure(t.Context(), pair.Graph.Tensors()))
	evidence, _ := pair.Evidence()
	for _, one := range evidence {
		if one.Pair.Changed == 0 && one.Pair.NewNonFinite == 0 {
			same++
		} else {
			different++
		}
	}
	return same, different
}

func materialised(t *testing.T, settings workspace.Settings, recipe string) string {
	t.Helper()
	_, m := open(t, settings, recipe)
	written, err := m.WriteMorph(t.Context(), api.MorphWrite{Folder: filepath.Join(t.TempDir(), "out")})
	testkit.Check(t, err)
	return written.Folder
}

// tileOf reads a box that begins and ends in the middle of the runs that the writer takes.
func tileOf(t *testing.T, m *workspace.Model, node *model.Node) []float32 {
	t.Helper()
	testkit.Check(t, m.Fetch(t.Context(), node))
	testkit.Check(t, tensor.Prepare(t.Context(), node.Tensor))
	region := node.Layout.Box(0, 1301, 77, 128, 128)
	values := make([]float32, region.Count())
	testkit.Check(t, node.Tensor.Read32(t.Context(), region, values))
	return values
}

// The subtests share one download.
func TestMorphsOfDistilBERT(t *testing.T) {
	settings := hubSettings(t)

	t.Run("the end points are the parents", func(t *testing.T) {
		for share, parent := range []string{morphBase, morphTuned} {
			recipe := recipeOfDistilBERT(t, "slerp", fmt.Sprintf(`{"t": %d}`, share))
			if same, different := unchangedTensors(t, settings, parent, recipe); same < sharedTensors || different > 0 {
				t.Errorf("at t = %d, %d tensors equal those of %s and %d do not", share, same, parent, different)
			}
		}
	})

	t.Run("DARE is written as it is previewed, on any number of workers", func(t *testing.T) {
		recipe := recipeOfDistilBERT(t, "dare_ties", `{"weight": 1, "density": 0.5}`)
		tile := func(ref string) []float32 {
			_, m := open(t, settings, ref)
			node, err := m.Node("distilbert.transformer.layer.3.ffn.lin1.weight")
			testkit.Check(t, err)
			return tileOf(t, m, node)
		}
		previewed := tile(recipe)

		var outputs, hashes []string
		for _, workers := range []int{1, 7} {
			apart := settings
			apart.CacheDir, apart.Workers = t.TempDir(), workers
			folder := materialised(t, apart, recipe)
			_, written := open(t, apart, folder)
			pins, err := written.Pin(t.Context())
			testkit.Check(t, err)
			outputs, hashes = append(outputs, folder), append(hashes, pins[0].Content)
		}
		if hashes[0] != hashes[1] {
			t.Errorf("one worker and seven have written %v", hashes)
		}
		if !slices.Equal(previewed, tile(outputs[0])) {
			t.Error("the tile that was written is not the one that was previewed")
		}
		kept := 0
		for i, value := range tile(morphBase) {
			if value != previewed[i] {
				kept++
			}
		}
		// Six standard deviations of 16,384 fair draws are 384.
		if half := len(previewed) / 2; kept < half-384 || kept > half+384 {
			t.Errorf("%d of %d changes are kept at a density of 0.5", kept, len(previewed))
		}
		pinned := filepath.Join(outputs[0], "recipe.json")
		if same, different := unchangedTensors(t, settings, pinned, outputs[1]); same < sharedTensors || different > 0 {
			t.Errorf("%d tensors of the output equal the recipe's and %d do not", same, different)
		}
	})
}
