package text_test

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/text"
)

func joined(words ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(words), 0, 6), func(chosen []string) string { return strings.Join(chosen, "") })
}

func TestACorpusMatchesAsEachThingAloneWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		form := joined("layer.", "Up", "#", "#.", "_", "é").Draw(t, "form")
		var things [][3]string
		for _, a := range []string{"1", "2", "12", "21", "120", "01"} {
			for _, b := range []string{"1", "12", "3"} {
				things = append(things, [3]string{"layer." + a + ".up", strings.ReplaceAll(form, "#", b), "role"})
			}
		}
		query := joined("layer", "l", "up", "1", "2", "12", " ", "*", ".").Draw(t, "query")
		want := map[int]int{}
		for i, texts := range things {
			if cost, matches := text.NewFuzzy(query).Match(texts[:]...); matches {
				want[i] = cost
			}
		}
		corpus := text.NewCorpus(len(things), func(i int) [3]string { return things[i] })
		if got := maps.Collect(corpus.Matches(query)); !maps.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestACorpusLooksAtFewOfManyNumberedNames(t *testing.T) {
	looks := 0
	corpus := text.NewCorpus(20_000, func(i int) [3]string {
		looks++
		return [3]string{fmt.Sprintf("layer.%d.expert.%d.up", i/1000, i%1000)}
	})
	looks = 0
	if found := maps.Collect(corpus.Matches("layer 13 expert 999")); found[13_999] != 0 || len(found) != 1 || looks > 20 {
		t.Errorf("it found %v, and looked at %d names", found, looks)
	}
}

func TestATableHoldsWhatAMapWould(t *testing.T) {
	table, want := text.NewTable[int](0), map[string]int{}
	for i := range 3000 {
		name := strings.Repeat("x", i%3) + fmt.Sprint(i%700)
		count, found := table.At(name)
		if found != (want[name] > 0) {
			t.Fatalf("%s is found: %t", name, found)
		}
		*count++
		want[name]++
	}
	count, _ := table.Get("x1")
	if _, found := table.Get(""); found || count != want["x1"] || !maps.Equal(maps.Collect(table.All()), want) {
		t.Error("the table differs from the map")
	}
}

func TestIsPlainSeesEveryByteInEveryPlace(t *testing.T) {
	for length := range 18 {
		for at := range length {
			for b := range 256 {
				changed := []byte(strings.Repeat("~ ", length)[:length])
				changed[at] = byte(b)
				if want := b >= 32 && b < 127 && b != '"' && b != '\\'; text.IsPlain(string(changed)) != want {
					t.Fatalf("%q should be plain: %t", changed, want)
				}
			}
		}
	}
}
