package probes

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tensormorph/internal/format"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/plugin/plugintest"
	"tensormorph/internal/storage"
	"tensormorph/internal/testkit"
	"tensormorph/internal/testkit/fuzzkit"
	"tensormorph/internal/trace"
)

// FuzzEvents takes one event to a line, its kind in the first byte, and then raw bytes. Whatever a plugin says, the
// run that is made of it must be sound.
func FuzzEvents(f *testing.F) {
	f.Add(`1{"runtime":"mine","config":{"model_type":"llama"},"modules":[{"name":"a"}],"parameters":[{"name":"a.weight","shape":[2]}]}
4{"ids":[[7,8]],"texts":[["a","b"]],"past":1}
2{"module":"a","shape":[2,1]}
3abcdefgh
2{"module":"a","dtype":"BF16","shape":[2],"call":1,"strides":[1]}
3abc
3d
2{"module":"b","kind":"input","part":"0","shape":[2],"stats":[2,0,0,0,1,2,3,3,5,17]}
6a note
5{"step":10,"seconds":0.5}
2{"dtype":"I64","kind":"choices","shape":[3]}
3abcdefgh
7it broke`, []byte{}, []byte{})
	path := filepath.Join(f.TempDir(), "run.tmrun")
	f.Fuzz(func(t *testing.T, lines string, raw, swaps []byte) {
		lines = fuzzkit.Swapped(lines, swaps)
		fuzzkit.LimitMemory(t, len(lines)+len(raw))
		var reply []byte
		for line := range strings.SplitSeq(lines, "\n") {
			if line != "" {
				reply = append(reply, plugintest.Event(uint32(line[0]-'0'), line[1:])...)
			}
		}
		run, err := tmrun.Open(t.Context(), recordEvents(t, path, append(reply, raw...)))
		testkit.Check(t, err)
		for _, finding := range run.Findings() {
			if finding.Code == format.FileDamaged {
				t.Fatal(finding.Fault)
			}
		}
		for _, number := range run.Steps() {
			step, err := run.Step(t.Context(), number)
			testkit.Check(t, err)
			for i := range step.Captures {
				fuzzkit.ReadEnds(t, trace.TensorOf(step, &step.Captures[i]))
			}
		}
	})
}

func recordEvents(t *testing.T, path string, reply []byte) storage.File {
	to, err := os.Create(path)
	testkit.Check(t, err)
	defer to.Close()
	file, err := newRunFile(to)
	testkit.Check(t, err)
	defer file.close()
	r := recorder{file: file}
	if err := eachEvent(reply, r.take); err != nil && !errors.As(err, new(nonsense)) && !errors.As(err, new(badSource)) {
		t.Fatalf("the fault of neither the plugin nor its source: %v", err)
	}
	testkit.Check(t, r.finish(""))
	content, err := os.ReadFile(path)
	testkit.Check(t, err)
	return storage.NewMemoryFile(path, content)
}
