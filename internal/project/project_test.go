package project

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"tensormorph/internal/api"
	"tensormorph/internal/testkit"
)

const header = `{"format": "tmproj", "version": 1`

type content = api.ProjectContent

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	testkit.Check(t, err)
	return string(data)
}

func sample(t testing.TB) string { return read(t, "testdata/sample.tmproj") }

func fileOf(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "study.tmproj")
	testkit.Write(t, path, []byte(text))
	return path
}

// open is another user's process, with drafts of its own.
func open(t testing.TB, path string) *Project {
	t.Helper()
	p, err := Open(Drafts(t.TempDir()), path)
	testkit.Check(t, err)
	return p
}

func addNote(t testing.TB, p *Project, text string) {
	t.Helper()
	testkit.Check(t, p.Edit(content{}, content{Notes: []api.Note{{On: api.Spot{Model: "demo", Address: "/"}, Text: text}}}))
}

func rewrite(t testing.TB, p *Project, note api.Note, text string) {
	t.Helper()
	testkit.Check(t, p.Edit(content{Notes: []api.Note{note}}, content{Notes: []api.Note{{ID: note.ID, On: note.On, Text: text}}}))
}

func wantNotes(t testing.TB, p *Project, want ...string) {
	t.Helper()
	var got []string
	for _, note := range p.State().Content.Notes {
		got = append(got, note.Text)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("the notes are %q, want %q", got, want)
	}
}

const sampleNote = "σ < 1 & <b>stable</b>\nSecond line"

func TestEveryFieldOfTheSampleIsUnderstood(t *testing.T) {
	got := open(t, fileOf(t, sample(t))).State().Content
	understood, err := valueOf(got)
	testkit.Check(t, err)
	if again := string(put(emptyDocument(), understood, nil).format()); again != sample(t) {
		t.Errorf("what was understood of the sample is\n%s", again)
	}
	view := got.Bookmarks[0].View
	if !slices.Equal(view.Index, []int64{12, 447}) || view.Settings["camera"] != "12.5,447.5,24" || got.Notes[0].Text != sampleNote {
		t.Errorf("read %+v", got)
	}
}

func TestEditorsEncodingsReadAlike(t *testing.T) {
	want := open(t, fileOf(t, sample(t))).State().Content
	windows := strings.ReplaceAll(sample(t), "\n", "\r\n")
	variants := []string{windows, "\ufeff" + windows}
	for _, order := range []unicode.Endianness{unicode.LittleEndian, unicode.BigEndian} {
		for _, mark := range []unicode.BOMPolicy{unicode.UseBOM, unicode.IgnoreBOM} {
			encoded, err := unicode.UTF16(order, mark).NewEncoder().String(windows)
			testkit.Check(t, err)
			variants = append(variants, encoded)
		}
	}
	for i, variant := range variants {
		if got := open(t, fileOf(t, variant)).State().Content; !reflect.DeepEqual(got, want) {
			t.Errorf("variant %d reads as %+v", i, got)
		}
	}
}

func TestBadFilesAreExplainedAndLeftAlone(t *testing.T) {
	for text, phrase := range map[string]string{
		"":                                   "empty",
		sample(t)[:300]:                      "damaged: in line 14",
		`{"version": 1}`:                     "not a project",
		`[1]`:                                "not a project",
		`{"format": "tmproj"}`:               "version should be",
		`{"format": "tmproj", "version": 2}`: "newer tmorph",
		header + `, "notes": {}}`:            "notes should be a list",
		header + `, "notes": [null]}`:        "notes[0] should be an object",
		header + `, "notes": [{}]}`:          "notes[0] needs an id",
		header + `, "a": 1, "a": 2}`:         `"a" stands twice`,
		header + ", \"a\": \"caf\xe9\"}":     "UTF-8",
		header + ",\n<<<<<<< HEAD\n":         "merge conflict",
		header + `} x`:                       "damaged",

		header + `, "view": {"index": [1.5]}}`:                                         "view.index[0] should be a whole number",
		header + `, "pins": [{"id": "a"}, {"id": "a"}]}`:                               "pins[1] needs an id",
		header + `, "a": ` + strings.Repeat("[", 200) + strings.Repeat("]", 200) + "}": "nested",
		header + strings.Repeat(" ", largestFile) + "}":                                "16 MiB",
	} {
		path := fileOf(t, text)
		_, err := Open(Drafts(t.TempDir()), path)
		testkit.WantError(t, err, "study.tmproj", phrase)
		if read(t, path) != text {
			t.Errorf("the file for %q was changed", phrase)
		}
	}
}

func TestUnknownFieldsSurviveEditsAtEveryDepth(t *testing.T) {
	path := fileOf(t, header+`, "seed": 18446744073709551617, "Notes": "not ours",
		"models": [{"id": "m", "sources": [{"path": "w", "mirror": {"cost": 1.10}}]}],
		"notes": [{"id": "n", "text": "old", "Text": -0.0, "on": {"model": "m", "span": [1e400, "\ud800"]}}],
		"view": {"model": "m", "settings": {"camera": "1,2,3", "orbit": {"x": 0.30000000000000004441}}, "lens": 5E-324},
		"layouts": [{"id": "query", "columns": [{"size": 1, "panels": ["view"], "tint": null}]}]}`)
	p := open(t, path)
	rewrite(t, p, p.State().Content.Notes[0], "new")
	testkit.Check(t, p.Edit(content{}, content{
		View:    &api.Spot{Model: "m", Address: "/x"},
		Layouts: []api.WorkspaceLayout{{ID: "query", Columns: []api.Area{{Size: 0.5, Panels: []string{"view"}}}}},
	}))
	reopened, err := Open(p.drafts, path)
	testkit.Check(t, err)
	deeper := filepath.Join(filepath.Dir(path), "deeper")
	testkit.Check(t, os.Mkdir(deeper, 0o755))
	saved, err := reopened.SaveAs(filepath.Join(deeper, "copy"), false)
	testkit.Check(t, err)

	wantNotes(t, saved, "new")
	written := read(t, filepath.Join(deeper, "copy.tmproj"))
	for _, kept := range []string{
		`"seed": 18446744073709551617`, `"Notes": "not ours"`, `"cost": 1.10`, `"Text": -0.0`, `[1e400, "\ud800"]`,
		`"x": 0.30000000000000004441`, `"lens": 5E-324`, `"tint": null`, `"path": "../w"`, `"size": 0.5`,
	} {
		if !strings.Contains(written, kept) {
			t.Errorf("%s is not in\n%s", kept, written)
		}
	}
	if strings.Contains(written, "camera") {
		t.Error("the old view's camera is still there")
	}
}

func TestAnEditChangesOnlyItsLine(t *testing.T) {
	path := fileOf(t, sample(t))
	p := open(t, path)
	rewrite(t, p, p.State().Content.Notes[0], "short")
	testkit.Check(t, p.Save())
	if want := strings.Replace(sample(t), `σ < 1 & <b>stable</b>\nSecond line`, "short", 1); read(t, path) != want {
		t.Errorf("the file is\n%s", read(t, path))
	}
}

func TestSectionsStandInOneOrder(t *testing.T) {
	path := fileOf(t, sample(t))
	p := open(t, path)
	bookmarks := content{Bookmarks: p.State().Content.Bookmarks}
	testkit.Check(t, p.Edit(bookmarks, content{}))
	testkit.Check(t, p.Save())
	testkit.Check(t, p.Edit(content{}, bookmarks))
	testkit.Check(t, p.Save())
	if read(t, path) != sample(t) {
		t.Errorf("the file is\n%s", read(t, path))
	}
}

func TestTwoProcessesLoseNothing(t *testing.T) {
	path := fileOf(t, sample(t))
	first, second := open(t, path), open(t, path)
	was := first.State().Content
	rewrite(t, first, was.Notes[0], "first's wording")
	rewrite(t, second, was.Notes[0], "second's wording")
	addNote(t, second, "only second's")
	testkit.Check(t, first.Edit(content{Queries: was.Queries, Pins: was.Pins}, content{}))
	renamed := []api.SavedQuery{{ID: "q1", Title: "renamed", Text: was.Queries[0].Text}}
	testkit.Check(t, second.Edit(content{Queries: was.Queries}, content{Queries: renamed}))

	testkit.Check(t, first.Save())
	if !second.State().Merged {
		t.Error("the second did not notice")
	}
	testkit.Check(t, second.Save())
	wantNotes(t, first, "first's wording", "second's wording", "only second's")
	if got := first.State(); !slices.Equal(got.Content.Queries, renamed) || len(got.Content.Pins) > 0 || got.Unsaved {
		t.Errorf("the first now has %+v", got)
	}
}

func TestTwoWindowsEditOneNote(t *testing.T) {
	p := open(t, fileOf(t, sample(t)))
	seen := p.State().Content.Notes[0]
	rewrite(t, p, seen, "left")
	rewrite(t, p, seen, "right")
	wantNotes(t, p, "left", "right")
}

func TestAModelInUseOutlivesItsRemovalElsewhere(t *testing.T) {
	path := fileOf(t, header+`, "models": [{"id": "demo", "sources": [{"demo": "base"}]}]}`)
	ours, theirs := open(t, path), open(t, path)
	addNote(t, ours, "needs it")
	testkit.Check(t, theirs.Edit(theirs.State().Content, content{}))
	testkit.Check(t, theirs.Save())
	if models := ours.State().Content.Models; len(models) != 1 {
		t.Errorf("the models are %v", models)
	}
}

func TestASavedNoteThatAnotherProgramRemovesIsQuoted(t *testing.T) {
	path := fileOf(t, header+"}")
	p := open(t, path)
	addNote(t, p, "hard won")
	testkit.Check(t, p.Save())
	testkit.Write(t, path, []byte(header+"}"))
	p.State()
	if problems := p.State().Problems; len(problems) != 1 || strings.Count(problems[0].Cause, `"hard won"`) != 1 {
		t.Errorf("the problems are %v", problems)
	}
	testkit.Check(t, p.Save())
	if problems := p.State().Problems; len(problems) > 0 {
		t.Errorf("after a save, the problems are %v", problems)
	}
}

func TestProcessesShareADraft(t *testing.T) {
	drafts := Drafts(t.TempDir())
	var writers sync.WaitGroup
	for i := range 8 {
		writers.Go(func() { addNote(t, Untitled(drafts), fmt.Sprint(i)) })
	}
	writers.Wait()
	afterCrash := Untitled(drafts)
	if state := afterCrash.State(); len(state.Content.Notes) != 8 || !state.Unsaved {
		t.Fatalf("the draft holds %+v", state)
	}
	afterCrash.Discard()
	wantNotes(t, Untitled(drafts))
}

func TestAFileThatTurnsBadCostsNoWork(t *testing.T) {
	path := fileOf(t, sample(t))
	p := open(t, path)
	addNote(t, p, "unsaved")
	const newer = `{"format": "tmproj", "version": 7}`
	testkit.Write(t, path, []byte(newer))
	testkit.WantError(t, p.Save(), "version 7", "another name")
	if read(t, path) != newer {
		t.Error("the file was changed")
	}

	restarted, err := Open(p.drafts, path)
	testkit.Check(t, err)
	if len(restarted.State().Problems) != 1 {
		t.Error("the file's fault is not reported")
	}
	testkit.Check(t, os.Remove(path))
	if problems := restarted.State().Problems; len(problems) != 1 || !strings.Contains(problems[0].Cause, "deleted") {
		t.Errorf("of the deleted file, it says %v", problems)
	}
	testkit.Check(t, restarted.Save())
	wantNotes(t, open(t, path), sampleNote, "unsaved")
}

func TestADraftedViewIsNoWorkAndGivesWayToAnotherProject(t *testing.T) {
	path := fileOf(t, sample(t))
	p := open(t, path)
	testkit.Check(t, p.Edit(content{}, content{View: &api.Spot{Model: "tuned", Address: "/layer/1"}}))
	if state := p.State(); state.Unsaved || state.Content.View.Address != "/layer/1" {
		t.Errorf("after a move, the project is %+v", state)
	}
	testkit.Write(t, path, []byte(header+"}"))
	if state := p.State(); !reflect.DeepEqual(state.Content, content{}) {
		t.Errorf("the new project has inherited %+v", state.Content)
	}
}

func TestBadDrafts(t *testing.T) {
	drafts := Drafts(t.TempDir())
	testkit.Write(t, drafts.pathFor(""), []byte(`{"work": "half`))
	p := Untitled(drafts)
	addNote(t, p, "fresh")
	if problems := p.State().Problems; len(problems) != 1 || read(t, problems[0].Subject) != `{"work": "half` {
		t.Errorf("the damaged draft was not set aside: %v", problems)
	}

	unwritable := Untitled(Drafts(filepath.Join(fileOf(t, ""), "under a file")))
	addNote(t, unwritable, "in memory")
	wantNotes(t, unwritable, "in memory")
	testkit.WantError(t, unwritable.Close(), "TMORPH_CONFIG")
}

func TestSavingSparesOtherFiles(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs links and modes")
	}
	taken := fileOf(t, "precious")
	folder := filepath.Dir(taken)
	p := Untitled(Drafts(t.TempDir()))
	if _, err := p.SaveAs(taken, false); !errors.Is(err, ErrExists) {
		t.Errorf("replacing unasked gave %v", err)
	}
	weights, link := filepath.Join(folder, "model.safetensors"), filepath.Join(folder, "link.tmproj")
	testkit.Write(t, weights, []byte("precious"))
	testkit.Check(t, os.Symlink(weights, link))
	_, err := p.SaveAs(link, true)
	testkit.WantError(t, err, "does not end in .tmproj")
	_, err = p.SaveAs(weights, true)
	testkit.Check(t, err)
	if read(t, taken) != "precious" || read(t, weights) != "precious" {
		t.Error("a file was replaced")
	}

	testkit.Check(t, os.Chmod(taken, 0o600))
	_, err = p.SaveAs(taken, true)
	testkit.Check(t, err)
	if info, _ := os.Stat(taken); info.Mode().Perm() != 0o600 {
		t.Errorf("a private file became %v", info.Mode())
	}
}
