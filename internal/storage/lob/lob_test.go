package lob_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tensormorph/internal/storage/lob"
	"tensormorph/internal/storage/lob/lobtest"
	"tensormorph/internal/testkit"
)

var weights = map[string][]byte{"model.safetensors": []byte("weights")}

func TestRevisionsResolve(t *testing.T) {
	r := lobtest.New(t)
	first, second := r.Commit("main", "First", weights), r.Commit("main", "Second", weights)
	tuned := r.Commit("tune", "Tune", weights)
	repo := &lob.Repository{Root: r.Root}
	for revision, want := range map[string][2]string{
		"": {second, "main"}, "tune": {tuned, "tune"}, first: {first, ""}, first[:7]: {first, ""},
	} {
		if commit, branch, err := repo.Resolve(t.Context(), revision); err != nil || [2]string{commit, branch} != want {
			t.Errorf("%q gave %s of %q, %v", revision, commit, branch, err)
		}
	}
	r.Set("logs/short", "blake3:"+second+" Second\r\n"+first+"  First\r\n")
	for _, revision := range []string{"main", "short"} {
		commits, err := repo.Commits(t.Context(), revision)
		if err != nil || len(commits) != 2 || commits[0].Title != "Second" || commits[1].ID != first {
			t.Errorf("the log of %s is %+v, %v", revision, commits, err)
		}
	}
}

func TestALobThatDiffersFailsClearly(t *testing.T) {
	r := lobtest.New(t)
	first := r.Commit("main", "First", map[string][]byte{"model.lob": []byte("other")})
	second := r.Commit("main", "Second", weights)
	r.Set("logs/json", `[{"id": "`+first+`"}]`)
	r.Set("logs/abbreviated", first[:12]+" First\n")
	r.Set("logs/empty", "")
	r.Set("logs/"+first[:7], second+"\n"+first+"\n")
	repo := &lob.Repository{Root: r.Root}
	for revision, phrase := range map[string]string{
		"json": `but with “[{"id"`, "abbreviated": "no id of 64 hex digits", "empty": "lists no commit",
		first[:7]: "does not begin at the revision", "absent": "lob says: error: unknown revision absent",
	} {
		_, _, err := repo.Resolve(t.Context(), revision)
		testkit.WantError(t, err, phrase)
	}

	exports := t.TempDir()
	_, err := repo.Export(t.Context(), first, exports)
	testkit.WantError(t, err, "`lob export` does not behave as tmorph assumes", "open DIR")
	_, err = repo.Export(t.Context(), strings.Repeat("0", 64), exports)
	testkit.WantError(t, err, "lob says")
	if left, _ := os.ReadDir(exports); len(left) > 0 {
		t.Errorf("failed exports left %v", left)
	}
	_, _, err = lob.Find(filepath.Join(r.Root, "mistyped"))
	testkit.WantError(t, err, "no such file or folder")
	t.Setenv("PATH", exports)
	_, _, err = repo.Resolve(t.Context(), "main")
	testkit.WantError(t, err, "lob is not installed")
}
