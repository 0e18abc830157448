package project

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/storage"
	"tensormorph/internal/testkit"
)

// The expected value is that of Python's hashlib, by the steps in docs/workbench/projects.md.
func TestIdentityNeverChanges(t *testing.T) {
	large := make([]byte, 3_000_000)
	for i := range large {
		large[i] = byte(i % 251)
	}
	files := []storage.File{storage.NewMemoryFile("a", large), storage.NewMemoryFile("b", []byte("small"))}
	for range 2 {
		identity, bytes, err := Identify(t.Context(), files)
		testkit.Check(t, err)
		if identity != "sampled-sha256:e2b5fac855f88b58c7dfd3239b0dd070" || bytes != 3_000_005 {
			t.Errorf("got %s, of %d bytes", identity, bytes)
		}
		slices.Reverse(files)
	}
}

func TestAReferenceSplitsIntoItsSources(t *testing.T) {
	folder := testkit.Folder(t, map[string][]byte{"c++/w": nil, "a+b": nil})
	plus, other := filepath.Join(folder, "c++", "w"), filepath.Join(folder, "a+b")
	hub := "org/model@" + strings.Repeat("0", 40) + ":x+y.gguf"
	shards := filepath.Join(folder, "m-*-of-00002.safetensors")
	for _, sources := range [][]string{{plus}, {hub}, {plus, other}, {hub, plus, hub}, {"demo:base", other}, {shards, plus}} {
		if got := SplitRef(strings.Join(sources, "+")); !slices.Equal(got, sources) {
			t.Errorf("%q split into %q", sources, got)
		}
	}
}
