package storage_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"tensormorph/internal/storage"
	"tensormorph/internal/testkit"
)

func openPatterned(t *testing.T) (*storage.LocalFile, []byte) {
	content := testkit.F32("", nil, testkit.Normal(1, 1<<18)...).Data
	file, err := storage.OpenLocal(filepath.Join(testkit.Folder(t, map[string][]byte{"f": content}), "f"))
	testkit.Check(t, err)
	t.Cleanup(func() { _ = file.Close() })
	return file, content
}

func TestBorrowGivesTheSpanCopiedOrMapped(t *testing.T) {
	file, content := openPatterned(t)
	for _, span := range []storage.Span{{Offset: 3, Length: 10}, {Offset: 4099, Length: 900_001}} {
		testkit.Check(t, storage.Borrow(t.Context(), file, span, func(data []byte) error {
			if !bytes.Equal(data, content[span.Offset:span.End()]) {
				t.Errorf("wrong bytes for %+v", span)
			}
			return nil
		}))
	}
}

func TestFileThatShrinksUnderALoanIsAnError(t *testing.T) {
	file, content := openPatterned(t)
	err := storage.Borrow(t.Context(), file, storage.Span{Length: file.Size()}, func(data []byte) error {
		testkit.Check(t, os.Truncate(file.Name(), 10))
		if data[len(data)-1] != content[len(content)-1] {
			t.Error("read a byte that the file never held")
		}
		return nil
	})
	testkit.WantError(t, err, "changed after it was opened")
}

func TestRewrittenFileIsRefusedAndGetsANewIdentity(t *testing.T) {
	file, _ := openPatterned(t)
	later := time.Now().Add(time.Minute)
	testkit.Check(t, os.Chtimes(file.Name(), later, later))
	testkit.WantError(t, file.ReadAt(t.Context(), make([]byte, 1), 0), "changed after it was opened")

	again, err := storage.OpenLocal(file.Name())
	testkit.Check(t, err)
	defer again.Close()
	if again.Identity() == file.Identity() {
		t.Error("the identity stayed the same")
	}
}

func TestFolderListsToItsDepthThroughLoops(t *testing.T) {
	root := testkit.Folder(t, map[string][]byte{"a": {1}, "b/c": {1, 2}, "b/d/e": {}, ".git/f": {}})
	testkit.Check(t, os.Symlink(".", filepath.Join(root, "b", "loop")))
	testkit.Check(t, os.Symlink("nowhere", filepath.Join(root, "broken")))
	folder := storage.NewFolder(root, 1)
	defer folder.Close()
	got, err := folder.List(t.Context())
	if want := []storage.Entry{{"a", 1}, {"b/c", 2}, {"broken", 0}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("listed %v, error %v", got, err)
	}
	_, err = folder.Open(t.Context(), "broken")
	testkit.WantError(t, err, "a link to nowhere")
}

func TestWriteAtomicLeavesNothingBehindOnFailure(t *testing.T) {
	root := testkit.Folder(t, map[string][]byte{"taken/inside": {}})
	if storage.WriteAtomic(filepath.Join(root, "taken"), []byte("x")) == nil {
		t.Error("replaced a folder")
	}
	testkit.Check(t, storage.WriteAtomic(filepath.Join(root, "taken", "inside"), []byte("new")))
	if children, _ := os.ReadDir(root); len(children) != 1 {
		t.Errorf("left %v", children)
	}
	if got, _ := os.ReadFile(filepath.Join(root, "taken", "inside")); string(got) != "new" {
		t.Errorf("holds %q", got)
	}
}
