package align

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"tensormorph/internal/testkit"
)

func TestAMappingSurvivesEditors(t *testing.T) {
	want := Options{SharedRows: true, Overrides: []Override{{A: "é<*", B: "b.*", Transpose: true}, {B: "head"}}}
	path := filepath.Join(t.TempDir(), "mapping.json")
	testkit.Check(t, os.WriteFile(path, Marshal(want), 0o600))
	if got, err := ReadMapping(path); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("read back %+v (%v)", got, err)
	}
	clean := string(Marshal(want))
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, saved := range []string{"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), wide} {
		if got, err := ParseMapping("m", []byte(saved)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q reads as %+v (%v)", saved, got, err)
		}
	}
}

func TestBadMappingsAreExplained(t *testing.T) {
	for content, phrase := range map[string]string{
		"":                                  "is empty",
		"{\"version\": 1,\n\"overrides\"]":  "line 2 is not JSON",
		`{"a.weight": "b.weight"}`:          `lacks "version"`,
		`[]`:                                "array for the mapping",
		`{"version": 2, "new": true}`:       "upgrade tmorph",
		`{"version": 1, "override": []}`:    `unknown field "override"`,
		`{"version": 1, "overrides": [{}]}`: "override 1 names no tensor",
		`{"version": 1, "shared_rows": 1}`:  `number for "shared_rows"`,
	} {
		_, err := ParseMapping("m.json", []byte(content))
		testkit.WantError(t, err, "m.json", phrase)
	}
	_, err := ReadMapping(filepath.Join(t.TempDir(), "absent.json"))
	testkit.WantError(t, err, "absent.json")
}

func TestRulesMapManyTensors(t *testing.T) {
	a := shapes{"enc.0.weight": {2, 2}, "enc.1.weight": {2, 2}, "enc.0.bias": {2}, "extra": {3}, "more": {4}}
	b := shapes{"d_0/kernel": {2, 2}, "d_1/kernel": {2, 2}, "d_0/bias": {2}, "extra": {3}, "more": {4}}
	alignment := aligned(t, a.side(), b.side(),
		Override{A: "enc.*.weight", B: "d_*/kernel", Transpose: true}, Override{A: "enc.*.*", B: "d_*/*", Transpose: true},
		Override{A: "enc.1.weight", B: "d_1/kernel"}, Override{A: "extra"}, Override{B: "mo*"})
	wantValues(t, matchOf(t, alignment, "enc.0.weight").ValuesB, 0, 2, 1, 3)
	wantMatch(t, alignment, "enc.1.weight", "identical d_1/kernel: by the mapping")
	wantMatch(t, alignment, "enc.0.bias", "identical d_0/bias: by the mapping")
	wantMatch(t, alignment, "extra", "only_in_a : left unmatched by the mapping")
	wantCounts(t, alignment, map[Status]int{Identical: 3, OnlyInA: 2, OnlyInB: 2})
	if len(alignment.Proposals) > 0 {
		t.Errorf("proposes %v against the mapping", accepting(alignment))
	}
}

func TestAGroupMapsOntoAGroup(t *testing.T) {
	alignment := aligned(t, llama(3, 2, 2).side(), llama(2, 2, 2).side(), Override{A: "layer.2", B: "model.layers.1"})
	wantMatch(t, alignment, "model.layers.2.mlp.up_proj.weight", "identical model.layers.1.mlp.up_proj.weight: by the mapping")
	wantCounts(t, alignment, map[Status]int{Identical: 20, OnlyInA: 9})
}

func TestPartsCanBeMapped(t *testing.T) {
	const expert, names = "/layer/0/moe/expert/", "model.layers.0.mlp.experts."
	alignment := aligned(t, experts(2, true).side(), experts(2, false).side(),
		Override{A: expert + "0/*", B: expert + "1/*"}, Override{A: expert + "1/*", B: expert + "0/*"})
	wantMatch(t, alignment, names+"down_proj",
		"identical "+names+"1.down_proj.weight+"+names+"0.down_proj.weight: by the mapping; undone: separation of experts")
}

func TestOverridesThatCannotBeFollowedAreExplained(t *testing.T) {
	const norm = "model.norm.weight"
	side := llama(1, 2, 2).side()
	for _, c := range []struct {
		overrides []Override
		phrase    string
	}{
		{[]Override{{A: "model.nrom.weight", B: norm}}, "A (model) has no such tensor; try " + norm},
		{[]Override{{A: norm, B: "model.nrom.weight"}}, "B (model) has no such tensor; try " + norm},
		{[]Override{{A: "decoder.*", B: "model.*"}}, "decoder.*: the mapping names it, but A"},
		{[]Override{{A: "model.*", B: "decoder.*"}}, "decoder.embed_tokens.weight: the mapping names it, but B"},
		{[]Override{{A: "model.*", B: norm}}, "as many *"},
		{[]Override{{A: "layer.0", B: "layer.7"}}, "layer.7: the mapping names it, but B"},
		{[]Override{{A: norm + "[0]", B: norm}}, "name the whole tensor"},
		{[]Override{{A: norm, B: norm, Transpose: true}}, "no matrix"},
		{[]Override{{A: norm, B: norm}, {A: norm}}, "disagree"},
		{[]Override{{A: norm, B: norm}, {B: norm}}, "disagree"},
		{[]Override{{B: norm}, {A: norm, B: norm}}, "disagree"},
		{[]Override{{}}, "names no tensor"},
	} {
		_, err := Align(side, side, Options{Overrides: c.overrides})
		testkit.WantError(t, err, c.phrase)
	}
}
