//go:build unix

package workspace_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/plugin/trust"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

// witness is a signed plugin that leaves a file behind whenever it runs.
type witness struct{ file, key, sign string }

func newWitness(t *testing.T) witness {
	folder := testkit.InCheckout("testdata/plugins/native")
	w := witness{filepath.Join(folder, "witness.tmplugin"), filepath.Join(folder, "witness.pub"), filepath.Join(t.TempDir(), "ran")}
	t.Setenv("TMORPH_PLUGIN_WITNESS", w.sign)
	return w
}

func (w witness) trust(t *testing.T, settings workspace.Settings) {
	key, err := trust.ReadPublic(w.key)
	testkit.Check(t, err)
	testkit.Check(t, settings.TrustedKeys().Trust("lab", key))
}

// install runs it, and removes the sign of that.
func (w witness) install(t *testing.T, settings workspace.Settings) {
	w.trust(t, settings)
	_, _, err := settings.InstalledPlugins().Add(t.Context(), w.file)
	testkit.Check(t, err)
	testkit.Check(t, os.Remove(w.sign))
}

func (w witness) wantNoRun(t *testing.T) {
	t.Helper()
	if _, err := os.Stat(w.sign); err == nil {
		t.Error("the plugin ran")
	}
}

func TestOpeningInstallsAndTrustsNothing(t *testing.T) {
	// The folder has all that a user's settings would, and the files that its config and its project name.
	bait, folder := newWitness(t), writeWeights(t, filepath.Join(t.TempDir(), "model"), 1)
	bait.install(t, workspace.Settings{ConfigDir: folder})
	testkit.Check(t, os.CopyFS(folder, os.DirFS(filepath.Dir(bait.file))))
	const naming = `{"plugins": ["witness.tmplugin"], "trusted_keys": ["witness.pub"], `
	testkit.Write(t, filepath.Join(folder, "config.json"), []byte(naming+`"model_type": "witness"}`))
	project := newMachine(t).saveProject(filepath.Join(folder, "p"), api.Spot{Name: notedTensor}, folder).Path
	saved, err := os.ReadFile(project)
	testkit.Check(t, err)
	testkit.Write(t, project, bytes.Replace(saved, []byte("{"), []byte(naming), 1))
	t.Chdir(folder)

	for trusted := range 2 {
		machine := newMachine(t)
		if trusted == 1 {
			bait.trust(t, machine.settings)
		}
		machine.openProject(project)
		m := machine.open(folder)
		_, err := m.PluginFigures(t.Context(), node(t, m, notedTensor))
		testkit.Check(t, err)
		_, _ = machine.launch().Open(t.Context(), "witness.tmplugin") // as if it were a model
		keys, err := machine.settings.TrustedKeys().Keys()
		if plugins := machine.launch().Plugins().Plugins(); err != nil || len(keys) != trusted || len(plugins) > 0 {
			t.Errorf("there are the keys %v and %d plugins (%v)", keys, len(plugins), err)
		}
		bait.wantNoRun(t)
	}
}

func TestARefusedNativePluginIsNamedInProblems(t *testing.T) {
	for phrase, spoil := range map[string]func(settings workspace.Settings) error{
		"which you have revoked": func(settings workspace.Settings) error {
			_, err := settings.TrustedKeys().Revoke("lab")
			return err
		},
		"which you do not trust": func(settings workspace.Settings) error { return os.RemoveAll(settings.TrustedKeys().Folder) },
		"was altered": func(settings workspace.Settings) error {
			installed, _ := filepath.Glob(filepath.Join(settings.ConfigDir, "plugins", "*.native"))
			return os.Truncate(installed[0], 500)
		},
	} {
		t.Run(phrase, func(t *testing.T) {
			plugin, machine := newWitness(t), newMachine(t)
			plugin.install(t, machine.settings)
			w := machine.launch()
			testkit.Check(t, spoil(machine.settings))
			m := answered(w.Open(t.Context(), writeWeights(t, t.TempDir(), 1)))(t)
			_, _ = m.PluginFigures(t.Context(), node(t, m, notedTensor))
			testkit.Check(t, m.Index(t.Context(), m.Graph.Tensors()))
			wantPhrases(t, fmt.Sprint(w.Status().StoppedPlugins), "plugin witness", phrase)
			plugin.wantNoRun(t)
		})
	}
}
