package project

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/api"
	"tensormorph/internal/testkit/fuzzkit"
)

func documentWith(t *rapid.T, notes []api.Note) *value {
	part, err := valueOf(content{Notes: notes})
	if err != nil {
		t.Fatal(err)
	}
	return put(emptyDocument(), part, nil)
}

// drawSide keeps, deletes or rewrites each note, and adds some. It also returns the texts that it wrote.
func drawSide(t *rapid.T, side string, base []api.Note) (notes []api.Note, written []string) {
	write := func(id string) {
		text := side + id + rapid.String().Draw(t, "text")
		notes, written = append(notes, api.Note{ID: id, Text: text}), append(written, text)
	}
	for _, note := range base {
		switch rapid.SampledFrom([]string{"keep", "delete", "rewrite"}).Draw(t, side) {
		case "keep":
			notes = append(notes, note)
		case "rewrite":
			write(note.ID)
		}
	}
	for _, id := range rapid.SliceOfNDistinct(rapid.StringMatching("[a-c]"), 0, 2, rapid.ID).Draw(t, "added") {
		write(id)
	}
	return notes, written
}

func TestAMergeHoldsExactlyWhatEitherWroteAndBothKept(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var base []api.Note
		for i := range rapid.IntRange(0, 5).Draw(t, "notes") {
			base = append(base, api.Note{ID: fmt.Sprint(i), Text: fmt.Sprint("old", i)})
		}
		ours, want := drawSide(t, "ours", base)
		theirs, theirTexts := drawSide(t, "theirs", base)
		want = append(want, theirTexts...)
		for _, note := range base {
			isIt := func(other api.Note) bool { return other.Text == note.Text }
			if slices.ContainsFunc(ours, isIt) && slices.ContainsFunc(theirs, isIt) {
				want = append(want, note.Text)
			}
		}

		merged := merge(documentWith(t, base), documentWith(t, ours), documentWith(t, theirs))
		reread, err := parseDocument("merged", merged.format())
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, note := range contentOf(reread).Notes {
			got = append(got, note.Text)
		}
		slices.Sort(got)
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Fatalf("merged to %q, want %q", got, want)
		}
	})
}

// FuzzDocument holds that what opens is written back the same, and that stating its content again changes none of it.
func FuzzDocument(f *testing.F) {
	f.Add([]byte(sample(f)), []byte{})
	f.Add([]byte(header+`,"x":[{},[1e9]],"view":{"settings":{"a":1},"name":null},"pins":[{"id":"\u0061"}]}`), []byte{})
	f.Fuzz(func(t *testing.T, data, swaps []byte) {
		data = fuzzkit.Swapped(data, swaps)
		fuzzkit.LimitMemory(t, len(data))
		document, err := parseDocument("fuzz", data)
		if fuzzkit.Refused(t, err) {
			return
		}
		again, err := parseDocument("fuzz", document.format())
		if err != nil || !equal(document, again) {
			t.Fatalf("it was written as %s: %v", document.format(), err)
		}
		stated, err := valueOf(contentOf(document))
		if err != nil {
			t.Fatal(err)
		}
		if restated := put(document, stated, nil); !equal(restated, document) {
			t.Fatalf("it became %s", restated.format())
		}
	})
}
