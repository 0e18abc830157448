//go:build unix

package storage_test

import (
	"os"
	"slices"
	"testing"
	"time"

	"tensormorph/internal/storage"
	"tensormorph/internal/testkit"
)

func TestAFileRewrittenUnderItsOldTimeGetsANewIdentity(t *testing.T) {
	file, content := openPatterned(t)
	before, err := os.Stat(file.Name())
	testkit.Check(t, err)
	time.Sleep(20 * time.Millisecond) // the kernel's clock for files moves in ticks
	slices.Reverse(content)
	testkit.Check(t, os.WriteFile(file.Name(), content, 0o600))
	testkit.Check(t, os.Chtimes(file.Name(), time.Time{}, before.ModTime()))

	again, err := storage.OpenLocal(file.Name())
	testkit.Check(t, err)
	defer again.Close()
	if again.Identity() == file.Identity() {
		t.Error("the identity stayed the same")
	}
}
