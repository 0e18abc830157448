package materialise

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func TestAFailingWriteLeavesNothing(t *testing.T) {
	// The limit is the whole process's, and would also hit the log that go test keeps.
	const isChild = "TMORPH_TEST_LIMIT_FILES"
	if os.Getenv(isChild) == "" {
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), isChild+"=1")
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return
	}
	const limit = 3 << 20
	testkit.Check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: limit, Max: limit}))
	parent := t.TempDir()
	large := tensor.NewComputed(lazyRecipe(tensor.Shape{2 * pieceValues}, func(int64) float32 { return 1 }))
	_, err := Write(t.Context(), newEnv(2), Job{Model: modelOf(entry("a", large, tensor.F32)), Folder: filepath.Join(parent, "out")})
	testkit.WantError(t, err, "too large", "smaller shards")
	wantContent(t, parent, nil)
}

func TestAFullDiskIsNamed(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Skip(err)
	}
	defer full.Close()
	_, err = full.WriteAt([]byte{1}, 0)
	testkit.WantError(t, explainWrite("out", err), "out: no space is left on the disk")
}
