package vcs_test

import (
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/storage/vcs"
	"tensormorph/internal/testkit"
)

func TestParseRef(t *testing.T) {
	withAt := testkit.Folder(t, map[string][]byte{"run@2/f": nil}) + "/run@2"
	for text, want := range map[string]vcs.Ref{
		"git:.":                    {vcs.Git, ".", ""},
		"git:a/b.gguf@origin/main": {vcs.Git, "a/b.gguf", "origin/main"},
		"git:me@host/m@HEAD~2":     {vcs.Git, "me@host/m", "HEAD~2"},
		"git:.@main@{1}":           {vcs.Git, ".", "main@{1}"},
		`lob:C:\models@v1`:         {vcs.Lob, `C:\models`, "v1"},
		"git:" + withAt:            {vcs.Git, withAt, ""},
	} {
		if got, err := vcs.ParseRef(text); err != nil || got != want || !vcs.IsRef(text) {
			t.Errorf("%s gave %+v, %v", text, got, err)
		}
	}
	for text, phrase := range map[string]string{
		"git:@main": "no path", "git:.@": "nothing follows", "git:.@--all": "not the name of one revision",
		"lob:.@-o": "not the name of one revision", "git:.@a..b": "`A .. B`", "git:https://example.invalid/m@main": "clone it",
	} {
		_, err := vcs.ParseRef(text)
		testkit.WantError(t, err, phrase)
	}
	if vcs.IsRef("git://example.invalid/m") || vcs.IsRef("org/git:file") {
		t.Error("an address or a Hub file was taken for a repository")
	}
}

func TestRefsReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ref := vcs.Ref{
			System:   vcs.Git,
			Path:     rapid.StringMatching(`/absent[a-z@+ /.]{0,12}`).Draw(t, "path"),
			Revision: rapid.StringMatching(`[a-z][a-z0-9/~-]{0,8}`).Draw(t, "revision"),
		}
		if got, err := vcs.ParseRef(ref.String()); err != nil || got != ref {
			t.Fatalf("%s gave %+v, %v", ref, got, err)
		}
	})
}
