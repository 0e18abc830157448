package validate_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/schedule"
	"tensormorph/internal/testkit"
	"tensormorph/internal/validate"
)

const (
	indexFile = "model.safetensors.index.json"
	first     = "model-00001-of-00002.safetensors"
	second    = "model-00002-of-00002.safetensors"
)

type files = map[string][]byte

func holding(name string) []byte { return testkit.Safetensors(testkit.F32(name, []int64{2}, 1, 2)) }

func indexOf(pairs ...string) []byte {
	var entries []string
	for i := 0; i < len(pairs); i += 2 {
		entries = append(entries, `"`+pairs[i]+`": "`+pairs[i+1]+`"`)
	}
	return []byte(`{"weight_map": {` + strings.Join(entries, ", ") + `}}`)
}

func TestFaultsOfFilesHaveTheirCodes(t *testing.T) {
	a, b := holding("a"), holding("b")
	whole := indexOf("a", first, "b", second)
	unknownType := testkit.WithHeader(`{"a": {"dtype": "F3", "shape": [8], "data_offsets": [0, 3]}}`, make([]byte, 3))
	cases := []struct {
		want  string
		files files
	}{
		{"error shard-missing", files{indexFile: whole, first: a}},
		{"error shard-missing", files{first: a}},
		{"error file-damaged", files{indexFile: whole, first: a, second: b[:len(b)-1]}},
		{"error file-damaged", files{indexFile: whole, first: a, second: []byte("<!DOCTYPE html>")}},
		{"error tensor-missing", files{indexFile: indexOf("a", first, "b", second, "c", second), first: a, second: b}},
		{"warning index-mismatch", files{indexFile: indexOf("a", second, "b", first), first: a, second: b}},
		{"warning file-irregular", files{"model.safetensors": append(holding("a"), 1, 2, 3)}},
		{"warning config-unreadable", files{"model.safetensors": a, "config.json": []byte("{")}},
		{"warning config-mismatch", files{"model.safetensors": healthy(2).file(), "config.json": []byte(`{"hidden_size": 64}`)}},
		{"warning undecodable", files{"model.safetensors": unknownType}},
	}
	for _, c := range cases {
		open(t, testkit.Folder(t, c.files)).indexAll().want(plain, c.want)
	}
	open(t, filepath.Join(testkit.Folder(t, files{first: a, second: b}), first)).want(plain, "warning shard-alone")
}

func TestACheckpointThatDoesNotOpenIsARuinOnlyIfItIsDamaged(t *testing.T) {
	folder := testkit.Folder(t, files{
		"cut.safetensors":          holding("a")[:20],
		"empty.gguf":               nil,
		"page.onnx":                []byte("<html>Sign in</html>"),
		"lfs/pytorch_model.bin":    []byte("version https://git-lfs.github.com/spec/v1\nsize 500\n"),
		"no-shards/" + indexFile:   indexOf("a", first),
		"cut-index/" + indexFile:   indexOf("a", first)[:9],
		"no-weights/config.json":   []byte("{}"),
		"no-weights/tokenizer.txt": []byte("some words"),
	})
	for ref, want := range map[string]string{
		"cut.safetensors": "file-damaged", "empty.gguf": "file-damaged", "page.onnx": "file-damaged", "lfs": "file-damaged",
		"no-shards": "shard-missing", "cut-index": "file-damaged",
		"absent.safetensors": "", "no-weights": "", "no-weights/config.json": "", "no-weights/tokenizer.txt": "",
	} {
		_, err := checkpoint.Opener{Scheduler: schedule.New(1, 1<<20)}.Open(t.Context(), filepath.Join(folder, ref))
		testkit.WantError(t, err)
		got := ""
		if ruin, damaged := errors.AsType[*checkpoint.Ruin](err); damaged {
			got = validate.OfRuin(ruin.Finding, plain).Findings[0].Code
		}
		if got != want {
			t.Errorf("%s has the code %q, want %q: %v", ref, got, want, err)
		}
	}
}

func TestTheManualListsEveryCodeWithItsSeverity(t *testing.T) {
	page, err := os.ReadFile("../../docs/inspect/validate.md")
	testkit.Check(t, err)
	for _, check := range validate.Checks() {
		if row := "| `" + check.Code + "` | " + string(check.Severity) + " |"; !strings.Contains(string(page), row) {
			t.Errorf("docs/inspect/validate.md lacks the row %s", row)
		}
	}
}
