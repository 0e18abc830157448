package acceptance

import (
	"bytes"
	"testing"

	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/testkit"
)

func TestFilesOfANewerVersionAreRefusedAndLeftAlone(t *testing.T) {
	k := copyOfRelease(t, testkit.InCheckout("testdata/releases/1.0"))
	newer := func(name, from, to string) []byte { return bytes.Replace(k.read(name), []byte(from), []byte(to), 1) }
	files := map[string][]byte{
		"study.tmproj": newer("study.tmproj", `"version": 1`, `"version": 99, "novel": true`),
		"recipe.json":  newer("recipe.json", `"version": 1`, `"version": 99, "novel": true`),
		"run.tmrun":    newer("run.tmrun", tmrun.Magic+"\x01", tmrun.Magic+"\x63"),
	}
	for name, content := range files {
		testkit.Write(t, k.file(name), content)
		k.fail([]string{"open", name, "--listen", "127.0.0.1:0", "--no-browser"}, name, "version 99", "reads up to")
	}
	k.fail([]string{"morph", "lora.json", "-o", "recipe.json", "--force"}, "newer version")
	for name, content := range files {
		if !bytes.Equal(k.read(name), content) {
			t.Errorf("%s was written to", name)
		}
	}
}
