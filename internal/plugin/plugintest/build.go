package plugintest

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"tensormorph/internal/plugin"
	"tensormorph/internal/testkit"
)

// BuildGo builds the Go plugin in a folder, named from the root of the checkout, and returns the module's path.
// A test that runs it belongs under testkit.WithoutRaceDetector.
func BuildGo(t testing.TB, folder string) string {
	t.Helper()
	module := filepath.Join(t.TempDir(), filepath.Base(folder)+".wasm")
	build := exec.CommandContext(t.Context(), "go", "build", "-buildmode=c-shared", "-trimpath", "-buildvcs=false", "-o", module, ".")
	build.Dir, build.Env = testkit.InCheckout(folder), append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "GOFLAGS=")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return module
}

// Load runs a module in the sandbox until the test ends. What it compiles is kept for later runs of the tests.
func Load(t testing.TB, module string) *plugin.Plugin {
	t.Helper()
	options := plugin.Options{Deadline: Ample}
	if caches, err := os.UserCacheDir(); err == nil {
		options.CacheDir = filepath.Join(caches, "tensormorph-test-plugins")
	}
	p, err := plugin.Load(t.Context(), module, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}
