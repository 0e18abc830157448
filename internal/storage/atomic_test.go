package storage

import (
	"bytes"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"tensormorph/internal/testkit"
)

func wantNames(t *testing.T, folder string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(folder)
	testkit.Check(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if !slices.Equal(names, slices.Sorted(slices.Values(want))) {
		t.Errorf("the folder holds %q, want %q", names, want)
	}
}

func TestAWriterClearsTheLitterOfTheDeadAndSparesTheLiving(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "out")
	err := StreamAtomic(path, func(out io.Writer) error {
		testkit.Write(t, partialPath(path, 1), []byte("of a killed process"))
		testkit.Write(t, partialPath(path, 2), []byte("of another"))
		testkit.Check(t, WriteAtomic(path, []byte("quick")))
		wantNames(t, folder, "out", filepath.Base(partialPath(path, 0)))
		_, err := io.WriteString(out, "slow")
		return err
	})
	testkit.Check(t, err)
	if content, _ := os.ReadFile(path); string(content) != "slow" {
		t.Errorf("the file holds %q", content)
	}
	wantNames(t, folder, "out")
}

func TestWritersOfOneFileNeverMix(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a file that is being read cannot be replaced")
	}
	const length = 8 << 10
	folder := t.TempDir()
	path := filepath.Join(folder, "out")
	var writers sync.WaitGroup
	for writer := range byte(6) {
		writers.Go(func() {
			for range 100 {
				err := WriteDisposable(path, bytes.Repeat([]byte{writer}, length))
				content, _ := os.ReadFile(path)
				if err != nil || len(content) != length || bytes.Count(content, content[:1]) != length {
					t.Errorf("read %d bytes after the error %v", len(content), err)
					return
				}
			}
		})
	}
	writers.Wait()
	testkit.Check(t, WriteDisposable(path, nil))
}

func TestAReplacedFileKeepsItsPermissions(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there are no such permissions")
	}
	path := filepath.Join(t.TempDir(), strings.Repeat("ü", 125)) // which leaves no room for a suffix
	testkit.Check(t, WriteAtomic(path, nil))
	for _, mode := range []fs.FileMode{0o600, 0o666} {
		testkit.Check(t, os.Chmod(path, mode))
		testkit.Check(t, WriteAtomic(path, []byte("new")))
		info, err := os.Stat(path)
		if testkit.Check(t, err); info.Mode() != mode {
			t.Errorf("%v has become %v", mode, info.Mode())
		}
	}
}

func TestANewScratchClearsOnlyThoseThatWereAbandoned(t *testing.T) {
	parent := t.TempDir()
	scratch := func() *Scratch {
		made, err := NewScratch(parent)
		testkit.Check(t, err)
		t.Cleanup(made.Close)
		testkit.Write(t, filepath.Join(made.Path, "deep", "file"), nil)
		return made
	}
	living, dead := scratch(), scratch()
	testkit.Check(t, dead.claim.Close())
	testkit.Write(t, filepath.Join(parent, scratchPrefix+"of-the-user", "notes"), nil)
	scratch().Close()
	wantNames(t, parent, filepath.Base(living.Path), scratchPrefix+"of-the-user")
	wantNames(t, living.Path, scratchClaim, "deep")
}
