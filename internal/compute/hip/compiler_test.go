//go:build !nogpu

package hip

import (
	"bytes"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"tensormorph/internal/compute/gpu"
	"tensormorph/internal/testkit"
)

// withExample adds a kernel that uses most of the prelude, and a broken one, to the program's own.
func withExample(t *testing.T) gpu.Kernels {
	example, err := os.ReadFile("../gpu/shimtest/testdata/rows.cu")
	testkit.Check(t, err)
	files := fstest.MapFS{"rows.cu": {Data: example}, "broken.cu": {Data: []byte("\nmisspelt x;")}}
	names, err := fs.Glob(gpu.Embedded(), "*.cu*")
	testkit.Check(t, err)
	for _, name := range names {
		content, err := fs.ReadFile(gpu.Embedded(), name)
		testkit.Check(t, err)
		files[name] = &fstest.MapFile{Data: content}
	}
	return gpu.Kernels{FS: files}
}

func realCompiler(t *testing.T) string {
	path := os.Getenv("TMORPH_TEST_HIPRTC")
	if path == "" {
		t.Skip("TMORPH_TEST_HIPRTC does not name ROCm's libhiprtc.so")
	}
	return path
}

func TestRealCompilerAcceptsEveryKernel(t *testing.T) {
	compiler, err := loadCompiler([]string{realCompiler(t)})
	testkit.Check(t, err)
	kernels := withExample(t)
	for _, name := range append(gpu.Embedded().Names(), "rows") {
		for _, architecture := range []string{"gfx90a:sramecc+:xnack-", "gfx1100"} {
			code, err := compiler.compile(kernels, name, architecture)
			testkit.Check(t, err)
			for _, part := range []string{"\x7fELF", name, "amdgcn-amd-amdhsa--" + architecture} {
				if !bytes.Contains(code, []byte(part)) {
					t.Errorf("the code of %s for %s lacks %q", name, architecture, part)
				}
			}
		}
	}
	_, err = compiler.compile(kernels, "broken", "gfx90a")
	if err == nil || !strings.Contains(err.Error(), "HIPRTC_ERROR_COMPILATION: broken.cu:2:1: error") {
		t.Errorf("got %v, want the compiler's log", err)
	}
}

func TestRealRuntimeHasEveryFunction(t *testing.T) {
	path := strings.Replace(realCompiler(t), "libhiprtc", "libamdhip64", 1)
	driver, err := OpenLibrary([]string{path}, gpu.Embedded())
	if err != nil {
		testkit.WantError(t, err, "finds no GPU (hipError", "/dev/kfd")
		return
	}
	testkit.Check(t, driver.Close())
}
