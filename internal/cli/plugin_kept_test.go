package cli_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"tensormorph/internal/testkit"
)

// TestAPluginOfTheFirstReleaseStillWorks must pass in every release, with the module as it is.
func TestAPluginOfTheFirstReleaseStillWorks(t *testing.T) {
	const hash = "1668a3edd7c5cfa79ec67afa40cc9711a22d801244de1a5f4a8c459f13175fcf"
	module, err := os.ReadFile(testkit.InCheckout("testdata/plugins/kept/kept.wasm"))
	testkit.Check(t, err)
	if fmt.Sprintf("%x", sha256.Sum256(module)) != hash {
		t.Fatal("kept.wasm was rebuilt, and so no longer shows that users' plugins load")
	}
	// Large enough to be cut into tiles, so that their places matter.
	const rows, cols = 400, 800
	threes := testkit.F32("storeys.0.blend.weight", []int64{rows, cols}, slices.Repeat([]float32{3}, rows*cols)...)
	testscript.Run(t, testscript.Params{
		Files: []string{testkit.InCheckout("testdata/plugins/kept/kept.txtar")},
		Setup: func(env *testscript.Env) error {
			testkit.Write(t, filepath.Join(env.WorkDir, "kept.wasm"), module)
			testkit.Write(t, filepath.Join(env.WorkDir, "model", "model.safetensors"), testkit.Safetensors(threes))
			env.Vars = append(env.Vars, ownFolders(env.WorkDir)...)
			return nil
		},
	})
}
