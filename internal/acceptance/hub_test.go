package acceptance

import (
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

const gpt2 = "openai-community/gpt2"

// hubSettings keeps the user's endpoint and token, and none of their caches.
func hubSettings(t *testing.T) workspace.Settings {
	if os.Getenv("TMORPH_TEST_HUB") == "" {
		t.Skip("set TMORPH_TEST_HUB=1 to download from the real Hub")
	}
	settings := workspace.SettingsFromEnv(os.Getenv)
	settings.CacheDir, settings.ConfigDir, settings.Hub.CacheDir = t.TempDir(), t.TempDir(), t.TempDir()
	return settings
}

func open(t *testing.T, settings workspace.Settings, ref string) (*workspace.Workspace, *workspace.Model) {
	t.Helper()
	w := workspace.New(settings, nil)
	t.Cleanup(func() { _ = w.Close() })
	m, err := w.Open(t.Context(), ref)
	testkit.Check(t, err)
	testkit.Check(t, m.Damage())
	return w, m
}

func TestGPT2OpensFromHeadersAndATensorCostsItsOwnBytes(t *testing.T) {
	settings := hubSettings(t)
	w, m := open(t, settings, gpt2)
	opening := w.Status().BytesFetched
	t.Logf("opening %s fetched %d bytes", gpt2, opening)
	// The count of transformers, which leaves out the causal masks.
	if info := m.Info(); opening >= 1<<20 || info.Parameters != 124_439_808 || info.Architecture != "gpt2" || len(m.Commit) != 40 {
		t.Errorf("%d bytes gave %d parameters of %s at %s", opening, info.Parameters, info.Architecture, m.Commit)
	}

	node, err := m.Node("/layer/3/attn/o/weight")
	testkit.Check(t, err)
	testkit.Check(t, m.Fetch(t.Context(), node))
	if fetched := w.Status().BytesFetched - opening; fetched != node.Bytes {
		t.Errorf("fetched %d bytes for a tensor of %d", fetched, node.Bytes)
	}

	later, again := open(t, settings, m.Ref)
	node, err = again.Node(node.Name)
	testkit.Check(t, err)
	if _, err := again.Scalar(t.Context(), node, api.Cell{Row: 767, Col: 767}); err != nil || later.Status().BytesFetched > 0 {
		t.Errorf("a second look fetched %d bytes, error %v", later.Status().BytesFetched, err)
	}
}

func TestHubModelsAgreeWithNumPy(t *testing.T) {
	for _, repository := range []string{gpt2, "HuggingFaceTB/SmolLM2-135M-Instruct"} {
		t.Run(path.Base(repository), func(t *testing.T) {
			var reference map[string]testkit.Figures
			testkit.ReadJSON(t, "../../testdata/reference/"+path.Base(repository)+".json", &reference)
			settings := hubSettings(t)
			_, m := open(t, settings, "https://huggingface.co/"+repository+"/tree/main")
			compareWithReference(t, m, reference)

			folder := "models--" + strings.ReplaceAll(repository, "/", "--")
			_, err := os.Stat(filepath.Join(settings.Hub.CacheDir, folder, "snapshots", m.Commit, "model.safetensors"))
			testkit.Check(t, err)
		})
	}
}

func compareWithReference(t *testing.T, m *workspace.Model, reference map[string]testkit.Figures) {
	t.Helper()
	testkit.Check(t, m.Index(t.Context(), m.Graph.Tensors()))
	worst := testkit.CompareFigures(t, m.Stats(m.Graph.Tensors()), reference)
	t.Logf("%s: %d tensors, worst relative error %.1e", m.Label, len(reference), worst)
}
