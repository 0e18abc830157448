package align

import (
	"slices"
	"testing"

	"tensormorph/internal/testkit/fuzzkit"
)

func FuzzMapping(f *testing.F) {
	f.Add([]byte(`{"version": 1, "shared_rows": true, "overrides": [{"a": "model.layers.*.mlp.*", "b": "net.model.layers.*.mlp.*"}]}`), []byte{})
	f.Add([]byte(`{"version": 1, "overrides": [{"a": "/layer/0/mlp/up", "b": "layer.1.mlp.down_proj.weight", "transpose": true},
		{"a": "/layer/1", "b": "/layer/0"}, {"a": "model.norm.weight"}, {"b": "*embed*"}]}`), []byte{})
	a, b := llama(2, 4, 8).side(), llama(2, 4, 9).under("net.").side()
	f.Fuzz(func(t *testing.T, data, swaps []byte) {
		data = fuzzkit.Swapped(data, swaps)
		fuzzkit.LimitMemory(t, len(data))
		options, err := ParseMapping("mapping.json", data)
		if fuzzkit.Refused(t, err) {
			return
		}
		if again, err := ParseMapping("again.json", Marshal(options)); err != nil || !slices.Equal(again.Overrides, options.Overrides) {
			t.Fatalf("it was written as %s: %v", Marshal(options), err)
		}
		alignment, err := Align(a, b, options)
		if fuzzkit.Refused(t, err) {
			return
		}
		for _, match := range alignment.Matches {
			if match.How(); match.ValuesA == nil {
				continue
			}
			if !slices.Equal(match.ValuesA.Shape(), match.ValuesB.Shape()) {
				t.Fatalf("%s compares %v with %v", match.NameA(), match.ValuesA.Shape(), match.ValuesB.Shape())
			}
			fuzzkit.ReadEnds(t, match.ValuesB)
		}
	})
}
