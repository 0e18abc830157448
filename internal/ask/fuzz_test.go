package ask_test

import (
	"encoding/binary"
	"regexp"
	"slices"
	"testing"

	"tensormorph/internal/ask"
	"tensormorph/internal/testkit/fuzzkit"
)

func FuzzQuestion(f *testing.F) {
	page := fuzzkit.Seeds(f, "../../docs/inspect/questions.md")[0]
	for _, example := range regexp.MustCompile("(?m)^\\| ([^|]+) \\| `").FindAllSubmatch(page, -1) {
		f.Add(string(example[1]), []byte{})
	}
	// Changed bytes seldom make a word, so a question goes on with words that are chosen by their numbers.
	words := slices.Compact(slices.Sorted(slices.Values(regexp.MustCompile(`[a-z]+|[0-9]+`).FindAllString(string(page), -1))))
	m := open(f, "demo:base")
	outline := ask.OutlineOf(m.Graph)
	f.Fuzz(func(t *testing.T, question string, chosen []byte) {
		for ; len(chosen) >= 2; chosen = chosen[2:] {
			question += " " + words[int(binary.LittleEndian.Uint16(chosen))%len(words)]
		}
		fuzzkit.LimitMemory(t, len(question))
		answer := outline.Translate(question)
		if answer.Query == "" {
			if answer.Remark == "" {
				t.Fatalf("%q has neither a query nor a remark", question)
			}
			return
		}
		if _, err := m.CheckQuery(answer.Query); err != nil {
			t.Fatalf("%q reads as %s: %v", question, answer.Query, err)
		}
	})
}
