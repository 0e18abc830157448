package checkpoint_test

import (
	"reflect"
	"strings"
	"testing"

	"tensormorph/internal/testkit"
)

func TestModelCardAsPeopleWriteIt(t *testing.T) {
	const card = "---\nlicense: apache-2.0 # see LICENSE\nbroken: [\nbase_model:\n- org/a\n\n- 'org/b'\nlanguage: [en, no]\n" +
		"model-index:\n  license: other\nlicense_name: 1.10\n---\n# Title\n---\ntags: [body]\n---\n"
	want := map[string][]string{
		"license": {"apache-2.0"}, "base_model": {"org/a", "org/b"}, "language": {"en", "no"}, "license_name": {"1.10"},
	}
	for readme, want := range map[string]map[string][]string{
		card: want,
		"\xef\xbb\xbf" + strings.ReplaceAll(card, "\n", "\r\n"): want,
		"# Title\n---\nlicense: mit\n---\n":                     nil,
		"":                                                      nil,
	} {
		opened := newFixture(t).open(testkit.Folder(t, files{"model.safetensors": weights("w"), "README.md": []byte(readme)}))
		if !reflect.DeepEqual(opened.Card, want) || len(opened.Findings) > 0 {
			t.Errorf("%q reads as %q, with %v", readme, opened.Card, opened.Findings)
		}
	}
}
