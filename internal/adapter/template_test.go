package adapter

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"regexp"
	"testing"

	"tensormorph/internal/model"
)

func TestATemplatePlacesANameAsCuttingItUpWould(t *testing.T) {
	digits, rng := regexp.MustCompile(`\d+`), rand.New(rand.NewPCG(1, 2))
	renumber := func(string) string { return pick(rng, []string{"0", "7", "12", "012", "1234567890"}) }
	for range 300 {
		form := pick(rng, []string{"", "model.layers.1.mlp.experts.1.", "h1_expert_1_", "layer1.1."}) + randomName(rng)
		f := &fixture{}
		for range 12 {
			f = f.with(floats(digits.ReplaceAllStringFunc(form, renumber), 4, pick(rng, []int64{4, 4, 6})))
		}
		entries := f.withoutDuplicates().inventory().Entries
		patterns, templateOf := classify(entries, nil)
		surveyOf(patterns, nil, false, nil)
		places := newPlacer()
		for i := range entries {
			entry, p := &entries[i], templateOf[i].pattern
			words := (*lists)(nil).splitName(nil, entry.Name)
			expect(t, entry.Name, p.text, patternFor(map[string]*pattern{}, words, entry, nil).text)
			want := p.place(*entry, words[len(words)-1], p.appendLevels(nil, entry.Name, words))
			if got := places.place(templateOf[i], entry); !reflect.DeepEqual(got, want) {
				t.Fatalf("%s is placed at %+v, want %+v", entry.Name, got.Levels, want.Levels)
			}
		}
	}
}

func TestBuildersThatShareTheWorkMakeTheSameGraph(t *testing.T) {
	f := &fixture{}
	for i := range 120 {
		f = f.with(floats(fmt.Sprintf("layers.%d.experts.%d.w%d.weight", i%2, i%24/2, i/24), 2, 2))
	}
	entries := f.inventory().Entries
	patterns, templateOf := classify(entries, nil)
	surveyOf(patterns, nil, false, nil)
	buildIn := func(share int) []string {
		whole := model.NewBuilder("", 0)
		for first := 0; first < len(entries); first += share {
			part := model.NewBuilder("", 0)
			placeAll(part, entries[first:first+share], templateOf[first:], func(name string) string { return name })
			whole.Absorb(part)
		}
		return outline(whole.Finish(model.Architecture{}, nil, nil))
	}
	for _, share := range []int{1, 20, 60} {
		expectLines(t, buildIn(share), buildIn(len(entries)))
	}
}
