package text_test

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"tensormorph/internal/testkit/fuzzkit"
	"tensormorph/internal/text"
)

func FuzzText(f *testing.F) {
	f.Add("*.[!0-3].*proj?weight", "model.layers.7.q_proj.weight")
	f.Add("a*b*", "\xff\xfea\x00\x3d\xd8")
	f.Add("lyr 12 é", "\ufefflayer.012\x1b[2J\u202e")
	f.Fuzz(func(t *testing.T, pattern, name string) {
		fuzzkit.LimitMemory(t, len(pattern)+len(name))
		text.ToUTF8([]byte(name))
		if shown := text.Printable(name); strings.ContainsFunc(shown, unicode.IsControl) || !utf8.ValidString(shown) {
			t.Fatalf("a terminal would be sent %q", shown)
		}
		if text.CompareNaturally(pattern, name) != -text.CompareNaturally(name, pattern) {
			t.Fatal("the order depends on which comes first")
		}
		text.NewFuzzy(pattern).Match(name)
		matches, err := text.Matcher(pattern)
		if err != nil || !utf8.ValidString(pattern+" "+name) || strings.ContainsRune(pattern, utf8.RuneError) {
			return
		}
		if expression, err := text.Glob(pattern); err != nil || expression.MatchString(name) != matches(name) {
			t.Fatalf("the matcher says %v, and the glob is %v (%v)", matches(name), expression, err)
		}
		checkEncodings(t, "{"+strings.ReplaceAll("\n"+name, "\x00", ""))
	})
}

func checkEncodings(t *testing.T, want string) {
	for _, order := range []binary.AppendByteOrder{binary.LittleEndian, binary.BigEndian} {
		for _, mark := range []string{"", "\ufeff"} {
			var saved []byte
			for _, unit := range utf16.Encode([]rune(mark + want)) {
				saved = order.AppendUint16(saved, unit)
			}
			if got := text.ToUTF8(saved); string(got) != want {
				t.Fatalf("%q is decoded as %q", saved, got)
			}
		}
	}
}
