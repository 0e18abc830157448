package checkpoint_test

import (
	"slices"
	"testing"

	"tensormorph/internal/checkpoint"
)

// These tests only divide texts, and open nothing.

func TestAPlusInAnAddressDividesOnlyBeforeAModel(t *testing.T) {
	for ref, want := range map[string][]string{
		"s3://b/base+s3://b/lora":         {"s3://b/base", "s3://b/lora"},
		"s3://b/base/+org/lora":           {"s3://b/base/", "org/lora"},
		"s3://b/base+org/one+org/two":     {"s3://b/base", "org/one", "org/two"},
		"org/base+s3://b/c++/":            {"org/base", "s3://b/c++/"},
		"s3://b/a+b+s3://b/c+d":           {"s3://b/a+b", "s3://b/c+d"},
		"http://127.0.0.1/w?s=1+demo:q4":  {"http://127.0.0.1/w?s=1", "demo:q4"},
		"s3://b/llama+lora":               nil,
		"s3://b/llama+lora/v1/":           nil,
		"s3://b/a+b/model.safetensors":    nil,
		"http://127.0.0.1/w?sig=ab+cd/ef": nil,
	} {
		if want == nil {
			want = []string{ref}
		}
		if got := checkpoint.SplitAdapters(ref); !slices.Equal(got, want) {
			t.Errorf("%q divides into %q, want %q", ref, got, want)
		}
	}
}

func TestTwoDotsInAnAddressDivideOnlyBeforeAModel(t *testing.T) {
	for ref, want := range map[string][2]string{
		"s3://b/one..s3://b/two":                     {"s3://b/one", "s3://b/two"},
		"s3://b/one/..org/two":                       {"s3://b/one/", "org/two"},
		"gpt2..s3://b/two":                           {"gpt2", "s3://b/two"},
		"s3://b/v1..v2 .. gpt2":                      {"s3://b/v1..v2", "gpt2"},
		"http://127.0.0.1/a?s=1..http://127.0.0.1/b": {"http://127.0.0.1/a?s=1", "http://127.0.0.1/b"},
		"s3://b/v1..v2":                              {},
		"http://127.0.0.1/w?sig=ab..cd/ef":           {},
	} {
		if a, b, _ := checkpoint.CutPair(ref); [2]string{a, b} != want {
			t.Errorf("%q divides into %q and %q, want %q", ref, a, b, want)
		}
	}
}
