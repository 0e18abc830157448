package git_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tensormorph/internal/storage"
	"tensormorph/internal/storage/git"
	"tensormorph/internal/storage/git/gittest"
	"tensormorph/internal/testkit"
)

var (
	first  = bytes.Repeat([]byte("first"), 200_000)
	second = bytes.Repeat([]byte("other"), 200_000)
)

func find(t *testing.T, place string) (*git.Repository, string) {
	t.Helper()
	repo, within, err := git.Find(t.Context(), place)
	testkit.Check(t, err)
	return repo, within
}

func open(t *testing.T, root, revision, path string) (storage.File, error) {
	t.Helper()
	repo, _ := find(t, root)
	commit, err := repo.Resolve(t.Context(), revision)
	testkit.Check(t, err)
	snapshot, err := repo.Snapshot(t.Context(), commit, t.TempDir())
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { testkit.Check(t, snapshot.Close()) })
	return snapshot.Open(t.Context(), path)
}

func wantContent(t *testing.T, root, revision, path string, want []byte) storage.File {
	t.Helper()
	file, err := open(t, root, revision, path)
	testkit.Check(t, err)
	testkit.Check(t, storage.Borrow(t.Context(), file, storage.Span{Length: file.Size()}, func(got []byte) error {
		if !bytes.Equal(got, want) {
			t.Errorf("%s has %d bytes that begin %.20q", file.Name(), len(got), got)
		}
		return nil
	}))
	return file
}

func TestFilesAreReadAsTheirCommitsHaveThem(t *testing.T) {
	r := gittest.New(t)
	r.Commit("First", gittest.Files{"a b/m.safetensors": first, "gone/plain.npy": first})
	testkit.Check(t, os.RemoveAll(r.Path("gone")))
	r.Commit("Second", gittest.Files{"a b/m.safetensors": second})

	if old := wantContent(t, r.Root, "main~1", "a b/m.safetensors", first); old.Identity() != fmt.Sprintf("%x", sha256.Sum256(first)) {
		t.Errorf("an LFS file has the identity %s", old.Identity())
	}
	wantContent(t, r.Path("a b"), "", "a b/m.safetensors", second)
	wantContent(t, r.Root, "main~1", "gone/plain.npy", first)
	_, err := open(t, r.Root, "main", "gone/plain.npy")
	testkit.WantError(t, err, "no such file or folder in this revision")

	for _, path := range []string{"", "a b", "a b/m.safetensors", "gone/plain.npy"} {
		if repo, within := find(t, r.Path(path)); repo.Root != r.Root || within != path {
			t.Errorf("%q was found as %q in %s", path, within, repo.Root)
		}
	}
	linked := filepath.Join(t.TempDir(), "linked")
	r.Git("worktree", "add", "--quiet", "--no-checkout", "--detach", linked, "main~1")
	wantContent(t, linked, "", "a b/m.safetensors", first)
}

func TestAMissingObjectNamesTheCommandThatFetchesIt(t *testing.T) {
	r := gittest.New(t)
	r.Commit("First", gittest.Files{"sub/m.safetensors": first})
	r.Commit("Second", gittest.Files{"sub/m.safetensors": second})
	bare := filepath.Join(t.TempDir(), "bare.git")
	r.Git("clone", "--quiet", "--bare", "--template=", "file://"+r.Root, bare)

	_, err := open(t, bare, "main~1", "sub/m.safetensors")
	testkit.WantError(t, err, "Git LFS object (977 KiB) is not on this machine", "lfs fetch origin")
	command := strings.Fields(strings.ReplaceAll(strings.Split(err.Error(), "`")[1], "'", ""))
	r.Git(command[1:]...)
	file := wantContent(t, bare, "main~1", "sub/m.safetensors", first)

	id := file.Identity()
	object := filepath.Join(bare, "lfs", "objects", id[:2], id[2:4], id)
	testkit.Check(t, os.Remove(object))
	testkit.Write(t, object, first[:10])
	_, err = open(t, bare, "main~1", "sub/m.safetensors")
	testkit.WantError(t, err, "has 10 bytes, and should have 1000000", "delete")
}

func TestAPartialCloneFetchesNothing(t *testing.T) {
	r := gittest.New(t)
	r.Commit("First", gittest.Files{"plain.npy": first})
	r.Git("config", "uploadpack.allowFilter", "true")
	partial := filepath.Join(t.TempDir(), "partial")
	r.Git("clone", "--quiet", "--no-checkout", "--template=", "--filter=blob:none", "file://"+r.Root, partial)
	_, err := open(t, partial, "main", "plain.npy")
	testkit.WantError(t, err, "partial or damaged clone", "git fetch --refetch")
}

func stateOf(t *testing.T, root string) map[string]time.Time {
	t.Helper()
	state := map[string]time.Time{}
	testkit.Check(t, filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			state[path] = info.ModTime()
		}
		return err
	}))
	return state
}

func TestNothingIsWrittenAndNoProgramOfTheRepositoryRuns(t *testing.T) {
	r := gittest.New(t)
	commit := r.Commit("First", gittest.Files{"m.safetensors": first, "kept.safetensors": first, "plain.npy": second})
	r.Write(gittest.Files{"m.safetensors": second, "new.safetensors": second})
	for _, key := range []string{"core.fsmonitor", "filter.lfs.clean", "filter.lfs.smudge", "core.pager"} {
		r.Git("config", key, "touch '"+r.Path("ran")+"'; true")
	}
	t.Setenv("GIT_DIR", t.TempDir()) // as in a hook of another repository
	before := stateOf(t, r.Root)

	wantContent(t, r.Root, "main", "m.safetensors", first)
	wantContent(t, r.Root, "main", "plain.npy", second)
	repo, _ := find(t, r.Root)
	tracked, err := repo.Track(t.Context(), commit, []string{"m.safetensors", "kept.safetensors", "new.safetensors"})
	testkit.Check(t, err)
	if len(tracked) != 2 || tracked["m.safetensors"].Untouched || !tracked["kept.safetensors"].Untouched {
		t.Errorf("tracked: %+v", tracked)
	}
	if after := stateOf(t, r.Root); !maps.Equal(before, after) {
		t.Errorf("the repository changed: %v", slices.Sorted(maps.Keys(after)))
	}
}

func TestWhatIsNoRevisionOrNoRepository(t *testing.T) {
	repo, _ := find(t, gittest.New(t).Root)
	for revision, phrase := range map[string]string{"": "no revision HEAD", "dev": "no revision dev", "--all": "not the name"} {
		_, err := repo.Resolve(t.Context(), revision)
		testkit.WantError(t, err, phrase)
	}
	folder := t.TempDir()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(folder))
	_, _, err := git.Find(t.Context(), folder)
	testkit.WantError(t, err, "not in a git repository")
	t.Setenv("PATH", folder)
	_, _, err = git.Find(t.Context(), folder)
	testkit.WantError(t, err, "git is not installed")
}
