package tmrun_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/format"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/format/tmrun/tmruntest"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

var shape = tensor.Shape{1, 2, 3}

func inMemory(ctx context.Context, data []byte) (*tmrun.File, error) {
	return tmrun.Open(ctx, storage.NewMemoryFile("run.tmrun", data))
}

func mustOpen(t *testing.T, data []byte) *tmrun.File {
	t.Helper()
	file, err := inMemory(t.Context(), data)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func addStep(w *tmruntest.Writer, number int64, from float32) *tmruntest.Writer {
	return w.Step(number, w.Full("", tmrun.Output, shape, tmruntest.Ramp(shape, from)))
}

func firstValue(ctx context.Context, step *tmrun.Recorded) (float64, error) {
	c := step.Captures[0]
	value, err := tensor.NewStored(step.Data, "", c.Values, c.DType, c.Shape).Scalar(ctx, 0)
	return value.Value, err
}

func TestAnyPrefixOpensAsItsWholeSteps(t *testing.T) {
	type written struct {
		number int64
		value  float32
		end    int
	}
	rapid.Check(t, func(r *rapid.T) {
		w := tmruntest.New(tmrun.Head{Probe: "test"})
		var steps []written
		var number int64
		for i := range rapid.IntRange(1, 6).Draw(r, "steps") {
			number += rapid.Int64Range(0, 3).Draw(r, "gap") // after none, it replaces the step before
			w.Frame("NEWS", make([]byte, rapid.IntRange(0, 40).Draw(r, "unknown")))
			capture := w.Full("", tmrun.Output, shape, tmruntest.Ramp(shape, float32(i)))
			start := len(w.Bytes())
			w.Step(number, capture)
			steps = append(steps, written{number, float32(i), start + 16 + int(binary.LittleEndian.Uint64(w.Bytes()[start+8:]))})
		}
		beforeDone := len(w.Bytes())
		whole := w.Done().Bytes()
		cut := rapid.IntRange(0, len(whole)).Draw(r, "cut")
		if rapid.Bool().Draw(r, "near an end") {
			cut = rapid.SampledFrom(steps).Draw(r, "step").end + rapid.IntRange(-1, 1).Draw(r, "beside")
		}
		want := map[int64]float32{}
		for _, step := range steps {
			if step.end <= cut {
				want[step.number] = step.value
			}
		}

		file, err := inMemory(t.Context(), whole[:cut])
		if len(want) == 0 {
			if err == nil {
				_, err = file.Step(t.Context(), 0)
			}
			if err == nil || !strings.Contains(err.Error(), "no whole step") {
				r.Fatalf("got %v for a run with no whole step", err)
			}
			return
		}
		if err != nil || len(file.Steps()) != len(want) {
			r.Fatalf("got %v, want the steps %v", err, want)
		}
		for _, number := range file.Steps() {
			step, err := file.Step(t.Context(), number)
			if err != nil {
				r.Fatal(err)
			}
			if value, err := firstValue(t.Context(), step); err != nil || value != float64(want[number]) {
				r.Fatalf("step %d begins with %v, %v; want %v", number, value, err, want[number])
			}
		}
		findings := file.Findings()
		if cut <= beforeDone && (len(findings) != 1 || findings[0].Code != format.RunUnfinished) || cut == len(whole) && len(findings) > 0 {
			r.Fatalf("cut at %d of %d, the findings are %v", cut, len(whole), findings)
		}
	})
}

func TestAChangedByteNeverGivesOtherRecords(t *testing.T) {
	w := tmruntest.New(tmrun.Head{})
	for number := range int64(5) {
		w.Step(number, tmruntest.Stats("", tmrun.Output, tensor.Shape{1}, []float32{float32(number)}))
	}
	whole := w.Done().Bytes()
	for at := range whole {
		data := slices.Clone(whole)
		data[at] ^= 1 << (at % 8)
		file, err := inMemory(t.Context(), data)
		if err != nil {
			continue
		}
		for _, number := range file.Steps() {
			if step, err := file.Step(t.Context(), number); err == nil && step.Captures[0].Summary().Max != float64(number) {
				t.Fatalf("with byte %d changed, step %d holds %+v", at, number, step.Captures[0].Summary())
			}
		}
	}
}

func TestWhatIsNoRunIsExplained(t *testing.T) {
	good := addStep(tmruntest.New(tmrun.Head{}), 0, 0).Bytes()
	with := func(at int, value byte) []byte { return slices.Concat(good[:at], []byte{value}, good[at+1:]) }
	impossible := tmrun.Head{Parameters: []tmrun.Parameter{{Name: "w", Shape: tensor.Shape{-1}}}}
	for want, data := range map[string][]byte{
		"not a runtime trace":                    bytes.Repeat([]byte("weights "), 9),
		"a Git LFS pointer":                      []byte("version https://git-lfs.github.com/spec/v1\n"),
		"version 2 of the format":                with(12, 2),
		"does not begin with a HEAD":             with(16, 'D'),
		"HEAD frame, at byte 16, is damaged":     with(40, good[40]+1),
		`"w" has an impossible shape`:            tmruntest.New(impossible).Bytes(),
		"ends before it has described its model": good[:40],
	} {
		_, err := inMemory(t.Context(), data)
		testkit.WantPhrases(t, err, want)
	}
}

func TestAMissingStepIsExplained(t *testing.T) {
	w := tmruntest.New(tmrun.Head{})
	_, err := mustOpen(t, w.Bytes()).Step(t.Context(), 0)
	testkit.WantPhrases(t, err, "killed during its first")

	file := mustOpen(t, addStep(addStep(w, 10, 0), 20, 0).Bytes())
	_, err = file.Step(t.Context(), 15)
	testkit.WantPhrases(t, err, "no step 15; open the one before, @10, or the one after, @20")
	_, err = file.Step(t.Context(), 21)
	testkit.WantPhrases(t, err, "open one from @10 to @20")

	failed := tmruntest.New(tmrun.Head{}).Record(tmrun.DoneFrame, tmrun.Done{Error: "out of memory"})
	_, err = mustOpen(t, failed.Bytes()).Step(t.Context(), 0)
	testkit.WantPhrases(t, err, `an exception ended it: "out of memory"`)
}

func TestAStepIsCheckedAgainstTheFile(t *testing.T) {
	for want, spoil := range map[string]func(*tmrun.Step){
		"has values at byte 1048576":        func(s *tmrun.Step) { s.Captures[0].Values = 1 << 20 },
		"has values at byte 8":              func(s *tmrun.Step) { s.Captures[0].Values = 8 },
		"has values at byte":                func(s *tmrun.Step) { s.Captures[0].DType = tensor.F64 },
		"has tiles at byte":                 func(s *tmrun.Step) { s.Captures[0].Tiles = s.Captures[0].Values },
		"has channels at byte -16":          func(s *tmrun.Step) { s.Captures[0].Channels = -16 },
		"has a name of over 4096 bytes":     func(s *tmrun.Step) { s.Captures[0].Module = strings.Repeat("a.", 3000) },
		"has an impossible shape":           func(s *tmrun.Step) { s.Captures[0].Shape = tensor.Shape{1 << 40, 1 << 40} },
		"are not those of 7 values":         func(s *tmrun.Step) { s.Captures[0].Shape = tensor.Shape{7} },
		"are not those of 1 × 2 × 3 values": func(s *tmrun.Step) { s.Captures[0].Stats = nil },
		"the counts of its tokens disagree": func(s *tmrun.Step) { s.Tokens = &tmrun.Tokens{Past: -1} },
	} {
		w := tmruntest.New(tmrun.Head{})
		step := tmrun.Step{Captures: []tmrun.Capture{w.Full("", tmrun.Output, shape, tmruntest.Ramp(shape, 0))}}
		spoil(&step)
		_, err := mustOpen(t, w.Record(tmrun.StepFrame, step).Bytes()).Step(t.Context(), 0)
		testkit.WantPhrases(t, err, want)
	}
}

func TestALastStepOfZerosIsLeftOut(t *testing.T) {
	w := tmruntest.New(tmrun.Head{})
	for number := range int64(4) {
		addStep(w, number, 0)
	}
	data := w.Bytes()
	clear(data[len(data)-24:])
	file := mustOpen(t, append(data, make([]byte, 64)...))
	if !slices.Equal(file.Steps(), []int64{0, 1, 2}) {
		t.Fatalf("the steps are %v", file.Steps())
	}
	testkit.WantPhrases(t, file.Findings()[0].Fault, "its checksum is wrong")
	testkit.WantPhrases(t, file.Findings()[1].Fault, "opens up to step 2")
}

func TestTheKeysOfAStepMayComeInAnyOrder(t *testing.T) {
	record := map[string]any{"captures": []any{}, "step": 7, "tokens": map[string]any{"ids": [][]int{{4, 5}}}, "unknown": true}
	file := mustOpen(t, tmruntest.New(tmrun.Head{}).Record(tmrun.StepFrame, record).Bytes())
	if tokens, err := file.Tokens(t.Context(), 7); err != nil || !slices.Equal(tokens.IDs[0], []int64{4, 5}) {
		t.Fatalf("got %v, %v", tokens, err)
	}
}

func TestARunGrowsAndIsOverwritten(t *testing.T) {
	ctx := t.Context()
	w := addStep(tmruntest.New(tmrun.Head{}), 0, 5)
	path := w.Save(t)
	local, err := storage.OpenGrowing(path)
	if err != nil {
		t.Fatal(err)
	}
	defer local.Close()
	file, err := tmrun.Open(ctx, local)
	if err != nil {
		t.Fatal(err)
	}
	first, _ := file.Step(ctx, 0)
	write := func(data []byte) {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
	}

	grown := addStep(w, 1, 9).Done().Bytes()
	for _, length := range []int{len(grown) - 100, len(grown)} {
		write(grown[:length])
		if err := file.Refresh(ctx); err != nil {
			t.Fatal(err)
		}
	}
	again, _ := mustOpen(t, grown).Step(ctx, 0)
	if value, err := firstValue(ctx, first); value != 5 || err != nil || again.Data.Identity() != first.Data.Identity() {
		t.Errorf("after growing, the first step has %v, %v, or another identity", value, err)
	}
	if len(file.Steps()) != 2 || file.Done() == nil || file.Stale() || len(file.Findings()) > 0 {
		t.Errorf("the steps are %v, and the findings %v", file.Steps(), file.Findings())
	}

	other := addStep(addStep(tmruntest.New(tmrun.Head{}), 0, 6), 1, 7).Done().Bytes()
	write(other)
	_, err = firstValue(ctx, first)
	testkit.WantPhrases(t, err, "another run has overwritten the trace")
	if again, _ = mustOpen(t, other).Step(ctx, 0); !file.Stale() || again.Data.Identity() == first.Data.Identity() {
		t.Error("another run with the same HEAD passes for the first")
	}
}

type countedFile struct {
	storage.File
	read atomic.Int64
}

func (f *countedFile) ReadAt(ctx context.Context, p []byte, offset int64) error {
	f.read.Add(int64(len(p)))
	return f.File.ReadAt(ctx, p, offset)
}

// longRun has steps as large as those of a small model at the level stats.
func longRun(steps int64, captures int) []byte {
	w := tmruntest.New(tmruntest.Llama(2))
	list := make([]tmrun.Capture, captures)
	for i := range list {
		list[i] = tmruntest.Stats("model.norm", tmrun.Output, shape, tmruntest.Ramp(shape, 1/float32(i+3)))
	}
	for number := range steps {
		w.Step(10*number, list...)
	}
	return w.Done().Bytes()
}

func TestOpeningReadsOnlyTheStartOfEachStep(t *testing.T) {
	counted := &countedFile{File: storage.NewMemoryFile("run", longRun(30, 500))}
	file, err := tmrun.Open(t.Context(), counted)
	if err != nil || len(file.Steps()) != 30 || file.Steps()[29] != 290 {
		t.Fatal(err)
	}
	if read := counted.read.Load(); read > counted.Size()/3 {
		t.Errorf("it read %d bytes of %d", read, counted.Size())
	}
}

func BenchmarkOpen100000Steps(b *testing.B) {
	path := b.TempDir() + "/long.tmrun"
	if err := os.WriteFile(path, longRun(100_000, 8), 0o600); err != nil {
		b.Fatal(err)
	}
	local, err := storage.OpenGrowing(path)
	if err != nil {
		b.Fatal(err)
	}
	defer local.Close()
	for b.Loop() {
		if file, err := tmrun.Open(b.Context(), local); err != nil || len(file.Steps()) != 100_000 {
			b.Fatal(err)
		}
	}
}
