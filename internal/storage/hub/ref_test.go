package hub_test

import (
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/storage/hub"
)

func TestParseRef(t *testing.T) {
	const site = "https://huggingface.co/"
	for text, want := range map[string][3]string{
		"org/model":                     {"org/model", "", ""},
		" org/model/ ":                  {"org/model", "", ""},
		"gpt2":                          {"gpt2", "", ""},
		"timm/resnet18.a1_in1k@v1.0":    {"timm/resnet18.a1_in1k", "v1.0", ""},
		"org/model@refs/pr/4":           {"org/model", "refs/pr/4", ""},
		"org/model@refs%2Fpr%2F4":       {"org/model", "refs/pr/4", ""},
		"org/model:unet/":               {"org/model", "", "unet"},
		"org/model@dev:a b/c@2:3.bin":   {"org/model", "dev", "a b/c@2:3.bin"},
		"hf.co/org/model":               {"org/model", "", ""},
		"HTTP://WWW.HuggingFace.co/a/b": {"a/b", "", ""},

		site + "org/model.git":                           {"org/model", "", ""},
		site + "org/model?library=transformers#usage":    {"org/model", "", ""},
		site + "org/model/tree/main":                     {"org/model", "main", ""},
		site + "org/model/tree/v2/unet/":                 {"org/model", "v2", "unet"},
		site + "org/model/blob/main/a%20b/c.bin":         {"org/model", "main", "a b/c.bin"},
		site + "org/model/resolve/dev/c.bin?download=1":  {"org/model", "dev", "c.bin"},
		site + "org/model/resolve/refs%2Fpr%2F4/c.bin":   {"org/model", "refs/pr/4", "c.bin"},
		site + "org/model/tree/refs/pr/4/unet":           {"org/model", "refs/pr/4", "unet"},
		site + "org/model/commit/607a30d":                {"org/model", "607a30d", ""},
		site + "gpt2/blob/main/model.safetensors":        {"gpt2", "main", "model.safetensors"},
		site + "org/tree/blob/main/model.safetensors":    {"org/tree", "main", "model.safetensors"},
		site + "org/model/blob/main/tree/resolve/in.bin": {"org/model", "main", "tree/resolve/in.bin"},
	} {
		got, err := hub.ParseRef(text)
		if err != nil || got != (hub.Ref{Repo: want[0], Revision: want[1], Path: want[2]}) {
			t.Errorf("ParseRef(%q) = %#v, %v; want %q", text, got, err, want)
		}
	}
}

func TestParseRefExplainsWhatIsWrong(t *testing.T) {
	for text, cause := range map[string]string{
		"":                        "not the name of a Hub repository",
		"org/model/extra":         "not the name of a Hub repository",
		"../model":                "not the name of a Hub repository",
		"org/a--b":                "not the name of a Hub repository",
		"org/mo\x1b[2J\ndel":      "not the name of a Hub repository",
		"org/model@":              "nothing follows the @",
		"org/model@../../x":       "not the name of a revision",
		"org/model@..%2F..%2Fx":   "not the name of a revision",
		`org/model@a\b`:           "not the name of a revision",
		"org/model:../secret":     "not a path inside",
		"https://example.com/a/b": "not on huggingface.co",

		"https://huggingface.co":                            "not the address of a model",
		"https://huggingface.co/datasets/org/data":          "not the address of a model",
		"https://huggingface.co/a/b/settings?t=" + token:    "not the address of a model",
		"https://huggingface.co/a/b/blob/main/%2E%2E/x":     "not a path inside",
		"https://huggingface.co.example.com/a/b":            "not on huggingface.co",
		"https://me:" + token + "@huggingface.co/org/model": "holds a password",
	} {
		_, err := hub.ParseRef(text)
		wantFault(t, err, cause, " ")
	}
}

func TestRefReadsBackItsOwnText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := hub.Ref{
			Repo:     rapid.StringMatching(`(\w{1,5}/)?\w{1,4}([.-]\d)?`).Draw(t, "repo"),
			Revision: rapid.StringMatching(`(\w{1,4}([/.@-]\w{1,4}){0,2})?`).Draw(t, "revision"),
			Path:     rapid.StringMatching(`(\w([ /.@:%#é]\w{1,3}){0,4})?`).Draw(t, "path"),
		}
		if got, err := hub.ParseRef(want.String()); err != nil || got != want {
			t.Fatalf("%s reads back as %#v, %v", want, got, err)
		}
	})
}
