package acceptance

import (
	"os"
	"path/filepath"
	"strings"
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
	compared := 0
	for file, reference := range expected {
		if strings.HasPrefix(file, "safetensors/") {
			_, m := open(t, settings, filepath.Join(corpus, file))
			compareWithReference(t, m, reference)
			compared++
		}
	}
	if compared == 0 {
		t.Error("the reference covers no safetensors file")
	}
}

func TestEveryCorpusFolderOpensAndIndexes(t *testing.T) {
	corpus, settings := corpusSettings(t)
	folders, err := filepath.Glob(filepath.Join(corpus, "safetensors", "*"))
	if err != nil || len(folders) == 0 {
		t.Fatalf("no folders, error %v", err)
	}
	for _, folder := range folders {
		_, m := open(t, settings, folder)
		testkit.Check(t, m.Index(t.Context(), m.Graph.Tensors()))
		if root := m.Describe().Root; root.Tensors == 0 || root.Health.Indexed != root.Tensors {
			t.Errorf("%s: %d tensors, health %+v", folder, root.Tensors, root.Health)
		}
	}
}
