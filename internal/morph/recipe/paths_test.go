package recipe

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tensormorph/internal/testkit"
)

// tree makes folders, and is the home folder. Its "work" is the working folder.
func tree(t *testing.T, folders ...string) string {
	t.Helper()
	root := realFolder(t.TempDir())
	for _, folder := range append(folders, "work") {
		testkit.Check(t, os.MkdirAll(filepath.Join(root, folder), 0o755))
	}
	t.Chdir(filepath.Join(root, "work"))
	t.Setenv("HOME", root)
	t.Setenv("USERPROFILE", root)
	return root
}

func taking(ref string) *Recipe { return &Recipe{Inputs: map[string]Input{"a": {Model: ref}}} }

func modelOf(r *Recipe) string { return filepath.ToSlash(r.Inputs["a"].Model) }

func TestPathsInEveryFormOfModel(t *testing.T) {
	root := tree(t, "file/both", "work/both", "work/here", "file/c++", "file/lora+v2", "file/org/local", "repo", "file/at@1")
	folder := filepath.Join(root, "file")
	for _, c := range []struct{ written, absolute, saved string }{
		{"both", "$/file/both", "./both"},
		{"here", "$/work/here", "../work/here"},
		{"org/local", "$/file/org/local", "./org/local"},
		{"../gone", "$/gone", "../gone"},
		{"gone.gguf", "$/file/gone.gguf", "./gone.gguf"},
		{"~/repo", "$/repo", "../repo"},
		{".", "$/file", "."},
		{"both/w-*-of-00002.safetensors", "$/file/both/w-*-of-00002.safetensors", "./both/w-*-of-00002.safetensors"},
		{"c++", "$/file/c++", "./c++"},
		{"c+++lora+v2+here", "$/file/c+++$/file/lora+v2+$/work/here", "./c+++./lora+v2+../work/here"},
		{"org/model@v1+both", "org/model@v1+$/file/both", "org/model@v1+./both"},
		{"both+org/adapter", "$/file/both+org/adapter", "./both+org/adapter"},
		{"git:../repo/gone@main@{1}", "git:$/repo/gone@main@{1}", "git:../repo/gone@main@{1}"},
		{"git:at@1", "git:$/file/at@1", "git:./at@1"},
		{"lob:~/repo@v2+both", "lob:$/repo@v2+$/file/both", "lob:../repo@v2+./both"},
	} {
		absolute := taking(c.written).Absolute(folder)
		saved := absolute.RelativeTo(folder)
		if modelOf(absolute) != strings.ReplaceAll(c.absolute, "$", filepath.ToSlash(root)) || saved.Inputs["a"].Model != c.saved {
			t.Errorf("%s is %s, and is saved as %s", c.written, modelOf(absolute), modelOf(saved))
		}
		if again := saved.Absolute(folder); modelOf(again) != modelOf(absolute) {
			t.Errorf("%s comes back as %s", c.written, modelOf(again))
		}
	}
	for _, ref := range []string{
		"gpt2", "org/model@refs/pr/1:onnx/model.onnx", "org/model:q4.gguf", "demo:base", "s3://bucket/a/b.safetensors",
		"https://huggingface.co/org/model/tree/main", "huggingface.co/org/model", DraftRef(sample(), ""),
	} {
		if got := modelOf(taking(ref).Absolute(folder).RelativeTo(root)); got != ref {
			t.Errorf("%s became %s", ref, got)
		}
	}
}

func TestAPathClimbsOutOfTheFolderThatALinkPointsAt(t *testing.T) {
	root := tree(t, "disk/outputs", "base")
	if err := os.Symlink(filepath.Join(root, "disk", "outputs"), filepath.Join(root, "link")); err != nil {
		t.Skip(err)
	}
	unborn := filepath.Join(root, "link", "merged")
	saved := taking(filepath.Join(root, "base")).RelativeTo(unborn)
	if modelOf(saved) != "../../../base" || modelOf(saved.Absolute(unborn)) != filepath.ToSlash(root)+"/base" {
		t.Errorf("saved as %s", modelOf(saved))
	}
}

func TestAPathThatSharesOnlyTheRootStaysAbsolute(t *testing.T) {
	root := tree(t)
	far := filepath.VolumeName(root) + "/elsewhere/base"
	if got := modelOf(taking(filepath.FromSlash(far)).RelativeTo(root)); got != far {
		t.Errorf("saved as %s", got)
	}
}

func TestABaseAndItsAdapterComeBackFromAnyDepth(t *testing.T) {
	root := realFolder(t.TempDir())
	base, adapter := filepath.Join(root, "base"), filepath.Join(root, "adapter")
	for _, folder := range []string{base, adapter} {
		testkit.Check(t, os.Mkdir(folder, 0o750))
	}
	original := &Recipe{Inputs: map[string]Input{"a": {Model: base + "+" + adapter}}}
	for _, output := range []string{".", "out", "runs/out", "runs/today/out"} {
		folder := filepath.Join(root, output)
		saved := original.RelativeTo(folder)
		if got := saved.Absolute(folder).Inputs["a"]; got != original.Inputs["a"] {
			t.Errorf("%s is read as %s", saved.Inputs["a"].Model, got.Model)
		}
	}
}
