package workspace_test

import (
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/progress"
	"tensormorph/internal/storage/hub"
	"tensormorph/internal/storage/hub/hubtest"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

// machine is one user's caches, and the Hub that they reach.
type machine struct {
	*testing.T
	hub      *hubtest.Server
	settings workspace.Settings
}

func newMachine(t *testing.T) *machine {
	server := hubtest.New(t)
	return &machine{t, server, workspace.Settings{
		CacheDir:  t.TempDir(),
		ConfigDir: t.TempDir(),
		Hub:       hub.Settings{Endpoint: server.URL, CacheDir: t.TempDir()},
	}}
}

// launch is a new run of the program.
func (m *machine) launch() *workspace.Workspace {
	w := workspace.New(m.settings, new(progress.Board))
	m.Cleanup(func() { _ = w.Close() })
	return w
}

func (m *machine) open(ref string) *workspace.Model {
	m.Helper()
	opened, err := m.launch().Open(m.Context(), ref)
	testkit.Check(m, err)
	return opened
}

func (m *machine) openTensors(tensors ...testkit.Tensor) *workspace.Model {
	m.Helper()
	return m.open(testkit.Folder(m, map[string][]byte{"model.safetensors": testkit.Safetensors(tensors...)}))
}

func node(t testing.TB, m *workspace.Model, reference string) *model.Node {
	t.Helper()
	found, err := m.Node(reference)
	testkit.Check(t, err)
	return found
}

func figureTexts(figures []api.Figure) map[string]string {
	texts := map[string]string{}
	for _, figure := range figures {
		texts[figure.ID] = figure.Text
	}
	return texts
}

func normalMatrix(name string, seed uint64, rows, cols int64) testkit.Tensor {
	return testkit.F32(name, []int64{rows, cols}, testkit.Normal(seed, rows*cols)...)
}
