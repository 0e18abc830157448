package acceptance

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tensormorph/internal/storage/hub"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

// corpusSettings returns the folder of public test files, whose expected.json is from each format's own library.
func corpusSettings(t *testing.T) (string, workspace.Settings) {
	corpus := os.Getenv("TMORPH_TEST_CORPUS")
	if corpus == "" {
		t.Skip("set TMORPH_TEST_CORPUS to a folder of public test files")
	}
	return corpus, workspace.Settings{CacheDir: t.TempDir(), Hub: hub.Settings{Offline: true}}
}

func TestCorpusAgreesWithItsReference(t *testing.T) {
	corpus, settings := corpusSettings(t)
	var expected map[string]map[string]testkit.Figures
	testkit.ReadJSON(t, filepath.Join(corpus, "expected.json"), &expected)
	if len(expected) == 0 {
		t.Error("the reference covers no file")
	}
	expected["gguf/q8-split"] = expected["gguf/q8-dense/ferrox_real_test.gguf"]
	for _, file := range slices.Sorted(maps.Keys(expected)) {
		t.Run(file, func(t *testing.T) {
			_, m := open(t, settings, filepath.Join(corpus, file))
			compareWithReference(t, m, expected[file])
		})
	}
}

func TestEveryCorpusFileOpensAndIndexes(t *testing.T) {
	corpus, settings := corpusSettings(t)
	var refs []string
	for _, pattern := range []string{"safetensors/*", "safetensors/*/*.safetensors", "gguf/*/*", "onnx/*/*.onnx", "pytorch/*", "numpy/*/*"} {
		found, err := filepath.Glob(filepath.Join(corpus, pattern))
		if refs = append(refs, found...); err != nil || len(found) == 0 {
			t.Fatalf("nothing matches %s, error %v", pattern, err)
		}
	}
	for _, ref := range refs {
		_, m := open(t, settings, ref)
		testkit.Check(t, m.Index(t.Context(), m.Graph.Tensors()))
		if root := m.Describe().Root; root.Tensors == 0 || root.Health.Indexed != root.Tensors {
			t.Errorf("%s: %d tensors, health %+v", ref, root.Tensors, root.Health)
		}
	}
}
