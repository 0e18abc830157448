package checkpoint_test

import (
	"path/filepath"
	"testing"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/testkit"
)

func TestTwoDotsDivideOnlyWhereTheyAreNoPartOfAPath(t *testing.T) {
	root := testkit.Folder(t, map[string][]byte{
		"a/x": nil, "b/x": nil, "lora/x": nil, "here/a/x": nil, "here/b/x": nil, "here/v1..v2/x": nil, "here/v1/x": nil, "here/v2/x": nil,
	})
	t.Chdir(filepath.Join(root, "here"))
	for ref, want := range map[string][2]string{
		"a..b":                   {"a", "b"},
		"a/..b/":                 {"a/", "b/"},
		"../a..../b":             {"../a", "../b"},
		"../a .. ../b":           {"../a", "../b"},
		"a..a+../lora":           {"a", "a+../lora"},
		"v1..v2..b":              {"v1..v2", "b"},
		"v1..v2 .. gone":         {"v1..v2", "gone"},
		"a..gone/away/x":         {"a", "gone/away/x"},
		"org/one..org/two@main":  {"org/one", "org/two@main"},
		"demo:base..demo:tuned":  {"demo:base", "demo:tuned"},
		`"a" .. "b"`:             {"a", "b"},
		"v1..v2":                 {},
		"../gone":                {},
		"../../gone":             {},
		"a/../gone":              {},
		"a+../lora":              {},
		"a..":                    {},
		"..b":                    {},
		"typo..safetensors.json": {},
	} {
		a, b, found := checkpoint.CutPair(ref)
		if [2]string{a, b} != want || found != (want[0] != "") {
			t.Errorf("%q divides into %q and %q, want %q", ref, a, b, want)
		}
	}
}
