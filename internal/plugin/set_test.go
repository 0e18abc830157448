package plugin_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/plugintest"
	"tensormorph/internal/testkit"
)

// variant writes the sound module with another manifest. Each text must be as long as the one that it replaces.
func variant(t *testing.T, name, version, id string) string {
	t.Helper()
	module, err := os.ReadFile(plugintest.Faulty("sound"))
	if err != nil {
		t.Fatal(err)
	}
	for old, fresh := range map[string]string{"sound": name, "1.0": version, "sound_sum": id} {
		module = bytes.Replace(module, []byte(`"`+old+`"`), []byte(`"`+fresh+`"`), 1)
	}
	path := filepath.Join(t.TempDir(), "variant.wasm")
	testkit.Write(t, path, module)
	return path
}

func openSet(t *testing.T, folder string) *plugin.Set {
	t.Helper()
	set := plugin.OpenSet(folder, plugin.Options{})
	t.Cleanup(set.Close)
	return set
}

func install(t *testing.T, folder string, paths ...string) {
	t.Helper()
	for _, path := range paths {
		if _, _, err := openSet(t, folder).Add(t.Context(), path); err != nil {
			t.Fatal(err)
		}
	}
}

func filesIn(folder, pattern string) []string {
	paths, _ := filepath.Glob(filepath.Join(folder, pattern))
	return paths
}

func TestANewerVersionReplacesAnOlderAndClashesAreRefused(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(t.TempDir(), "plugins")
	newer := variant(t, "sound", "v10", "sound_sum")
	install(t, folder, variant(t, "sound", "9.1", "sound_sum"), newer)
	if err := os.Remove(newer); err != nil {
		t.Fatal(err)
	}
	before := filesIn(folder, "*")
	for path, words := range map[string]string{
		variant(t, "sound", "9.2", "sound_sum"): "its version v10 is later than 9.2",
		variant(t, "other", "1.0", "sound_sum"): "the id sound_sum is taken by the plugin sound",
	} {
		_, _, err := openSet(t, folder).Add(t.Context(), path)
		testkit.WantPhrases(t, err, words)
	}
	if files := filesIn(folder, "*"); len(files) != 2 || !slices.Equal(files, before) {
		t.Fatalf("the folder holds %v, and held %v", files, before)
	}

	set := openSet(t, folder)
	wantSum(t, set.Named("sound"))
	_, err := set.Remove("../sound")
	testkit.WantPhrases(t, err, "no plugin of this name")
	if _, err := set.Remove("sound"); err != nil || len(filesIn(folder, "*")) > 0 {
		t.Fatalf("removal left %v: %v", filesIn(folder, "*"), err)
	}
}

func TestAnInstalledPluginThatWasTamperedWithNeverRuns(t *testing.T) {
	t.Parallel()
	sound := plugintest.Faulty("sound")
	lookalike, err := os.ReadFile(variant(t, "sound", "1.1", "sound_sum"))
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	install(t, folder, sound, variant(t, "other", "1.0", "other_sum"))
	for _, test := range []struct {
		files   string
		content []byte
		words   string
	}{
		{"sound.*.wasm", lookalike, "its file was altered after it was added"},
		{"sound.json", []byte(`{"sha256": "../x"}`), "its record cannot be used"},
	} {
		testkit.Write(t, filesIn(folder, test.files)[0], test.content)
		set := openSet(t, folder)
		_, err := mapTile(t.Context(), set.Named("sound"))
		testkit.WantPhrases(t, err, "plugin sound: "+test.words)
		wantSum(t, set.Named("other"))
		install(t, folder, sound)
	}
	wantSum(t, openSet(t, folder).Named("sound"))
}
