package text_test

import (
	"slices"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"tensormorph/internal/text"
)

func TestNaturalOrder(t *testing.T) {
	want := []string{"", "a", "a2", "a2b", "a10", "a99999999999999999999998", "a99999999999999999999999", "b1"}
	got := slices.Clone(want)
	slices.Reverse(got)
	if slices.SortFunc(got, text.CompareNaturally); !slices.Equal(got, want) {
		t.Errorf("sorted as %q", got)
	}
}

func TestGlob(t *testing.T) {
	for _, c := range []struct {
		pattern, name string
		want          bool
	}{
		{"*.q_proj.*", "model.layers.0.self_attn.q_proj.weight", true},
		{"/layer/*/weight", "/layer/3/attn/q/weight", true},
		{"q_proj", "q_proj.weight", false},
		{"h.?.x", "h.10.x", false},
		{"h.[0-3].x", "h.2.x", true},
		{"h.[!0-3].x", "h.2.x", false},
		{"h.[^0-3].x", "h.7.x", true},
		{"a.b", "aXb", false},
		{"a[(+", "a[(+", true},
		{"名*", "名前\n", true},
	} {
		pattern, err := text.Glob(c.pattern)
		if err != nil || pattern.MatchString(c.name) != c.want {
			t.Errorf("%q on %q: want %v (error %v)", c.pattern, c.name, c.want, err)
		}
	}
}

func TestPrintableLeavesNoControls(t *testing.T) {
	if got := text.Printable("naïve\x1b[2J\n\u202e名"); got != `naïve\x1b[2J\n\u202e名` {
		t.Errorf("got %s", got)
	}
	rapid.Check(t, func(t *rapid.T) {
		printed := text.Printable(string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")))
		if strings.ContainsFunc(printed, unicode.IsControl) {
			t.Fatalf("printed as %q", printed)
		}
	})
}

func TestToUTF8(t *testing.T) {
	for _, saved := range []string{"{é", "\xef\xbb\xbf{é", "\xff\xfe{\x00\xe9\x00", "{\x00\xe9\x00", "\xfe\xff\x00{\x00\xe9", "\x00{\x00\xe9"} {
		if got := string(text.ToUTF8([]byte(saved))); got != "{é" {
			t.Errorf("%q reads as %q", saved, got)
		}
	}
}

func TestGlobTakesManyOpenBracketsAsText(t *testing.T) {
	brackets := strings.Repeat("[", 50_000)
	if glob, err := text.Glob("[ab]" + brackets + "?"); err != nil || !glob.MatchString("b"+brackets+"c") {
		t.Errorf("no match: %v", err)
	}
}

func TestReplaceNonFiniteLeavesStringsAlone(t *testing.T) {
	saved := `[NaN,-Infinity,Infinity,-1,"NaN","\"NaN","\\",NaN]`
	want := `[<NaN>,<-Infinity>,<Infinity>,-1,"NaN","\"NaN","\\",<NaN>]`
	if got := text.ReplaceNonFinite([]byte(saved), func(word string) string { return "<" + word + ">" }); string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestHasMoreValuesCountsNothingInStrings(t *testing.T) {
	sixValues := []byte(`{"a,[{": [1, "\",,,"], "b": {"c": null}}`)
	if text.HasMoreValues(sixValues, 6) || !text.HasMoreValues(sixValues, 5) {
		t.Error("it does not count six")
	}
}
