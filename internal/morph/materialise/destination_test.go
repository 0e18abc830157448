package materialise

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// oldCheckpoint has files of the user's beside it.
func oldCheckpoint(t *testing.T) (folder string, foreign map[string]string) {
	folder = testkit.Folder(t, map[string][]byte{".git/HEAD": []byte("main"), "notes.md": []byte("mine"), "q4.gguf": []byte("GGUF")})
	foreign = contentOf(t, folder)
	for _, name := range []string{"model.safetensors", "model-00001-of-00004.safetensors", "config.json", "tokenizer.json"} {
		testkit.Write(t, filepath.Join(folder, name), []byte("old "+name))
	}
	return folder, foreign
}

func freshContent(t *testing.T) map[string]string {
	return contentOf(t, mustWrite(t, smallJob(filepath.Join(t.TempDir(), "out"), nil)).Folder)
}

// wantRefusal checks that Check and Write both refuse, and that nothing under root changes. It reports whether Replace
// is offered as the cure.
func wantRefusal(t *testing.T, root string, job Job, phrase string) (isReplaceable bool) {
	t.Helper()
	before := contentOf(t, root)
	testkit.WantError(t, Check(job), phrase)
	_, err := Write(t.Context(), newEnv(2), job)
	testkit.WantError(t, err, phrase)
	wantContent(t, root, before)
	return errors.Is(err, ErrExists)
}

func replacing(folder string, protected ...string) Job {
	job := smallJob(folder, nil)
	job.Replace, job.Protected = true, protected
	return job
}

func link(t *testing.T, target, path string) string {
	testkit.Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	if err := os.Symlink(target, path); err != nil {
		t.Skip("no links can be made here")
	}
	return path
}

func TestAnEmptyFolderIsFilledInPlace(t *testing.T) {
	folder, want := t.TempDir(), freshContent(t)
	testkit.Check(t, os.Mkdir(filepath.Join(folder, "lost+found"), 0o700))
	want["lost+found/"] = ""
	t.Chdir(folder)
	mustWrite(t, smallJob(".", nil))
	wantContent(t, ".", want)
}

func TestReplacingKeepsForeignFiles(t *testing.T) {
	folder, want := oldCheckpoint(t)
	if !wantRefusal(t, folder, smallJob(folder, nil), "already exists") {
		t.Error("the refusal is not ErrExists")
	}
	mustWrite(t, replacing(link(t, folder, filepath.Join(t.TempDir(), "latest"))))
	maps.Copy(want, freshContent(t))
	wantContent(t, folder, want)
}

func TestFoldersThatAreNeverReplaced(t *testing.T) {
	project := testkit.Folder(t, map[string][]byte{"config.json": nil, "main.py": nil})
	if wantRefusal(t, project, replacing(project), "no checkpoint") {
		t.Error("a folder with no checkpoint is offered for replacing")
	}
	wantRefusal(t, project, replacing(filepath.Join(project, "main.py")), "is a file")
	wantRefusal(t, project, replacing(filepath.Join(project, "main.py", "out")), "is a file")
	wantRefusal(t, project, replacing(link(t, "gone", filepath.Join(project, "dangling"))), "leads nowhere")

	folder, _ := oldCheckpoint(t)
	link(t, project, filepath.Join(folder, "1_Pooling"))
	wantRefusal(t, project, replacing(folder), "in the way")
	t.Chdir(folder)
	wantRefusal(t, folder, replacing(folder), "working folder")
	t.Setenv("HOME", folder)
	t.Setenv("USERPROFILE", folder)
	wantRefusal(t, folder, replacing(folder), "home folder")
}

func TestInputsAreNeverReplaced(t *testing.T) {
	folder, _ := oldCheckpoint(t)
	weights, elsewhere := filepath.Join(folder, "model.safetensors"), t.TempDir()
	alias := link(t, folder, filepath.Join(elsewhere, "alias"))
	wantRefusal(t, folder, replacing(folder, folder), "is an input")
	wantRefusal(t, folder, replacing(alias, folder), "is an input")
	wantRefusal(t, folder, replacing(folder, filepath.Join(alias, "model.safetensors")), "holds the input")
	wantRefusal(t, folder, replacing(filepath.Dir(folder), weights), "holds the input")

	linked := link(t, weights, filepath.Join(elsewhere, "linked", "model.safetensors"))
	wantRefusal(t, folder, replacing(folder, filepath.Dir(linked)), "holds the input")

	testkit.Write(t, filepath.Join(elsewhere, "blob"), nil)
	middle := link(t, filepath.Join(elsewhere, "blob"), filepath.Join(folder, "pytorch_model.bin"))
	wantRefusal(t, folder, replacing(folder, link(t, middle, filepath.Join(elsewhere, "chain"))), "holds the input")

	unlisted := replacing(folder)
	unlisted.Model = modelOf(entry("a", storedAt(t, weights, tensor.U8, tensor.Shape{3}), tensor.U8))
	wantRefusal(t, folder, unlisted, "holds the input")

	mustWrite(t, replacing(filepath.Join(folder, "merged"), folder))
}

func TestTheHubsCacheIsRefused(t *testing.T) {
	cache := testkit.Folder(t, map[string][]byte{"models--org--name/snapshots/abc/model.safetensors": nil})
	snapshot := filepath.Join(cache, "models--org--name", "snapshots", "abc")
	wantRefusal(t, cache, replacing(link(t, snapshot, filepath.Join(t.TempDir(), "model"))), "Hub's cache")
	wantRefusal(t, cache, replacing(filepath.Join(snapshot, "merged")), "Hub's cache")
}

func TestAFolderThatIsTakenMeanwhileIsLeftAlone(t *testing.T) {
	parent := t.TempDir()
	folder := filepath.Join(parent, "out")
	_, err := Write(t.Context(), newEnv(2), smallJob(folder, func(context.Context) error {
		return errors.Join(os.Mkdir(folder, 0o755), os.WriteFile(filepath.Join(folder, "model.safetensors"), []byte("theirs"), 0o644))
	}))
	testkit.WantError(t, err, "already exists")
	wantContent(t, parent, map[string]string{"out/": "", "out/model.safetensors": "theirs"})
}
