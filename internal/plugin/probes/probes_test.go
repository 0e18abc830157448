package probes_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/plugintest"
	"tensormorph/internal/plugin/probes"
	"tensormorph/internal/progress"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/trace"
)

var (
	values  = plugintest.Values
	endStep = plugintest.Event(plugintest.StepEvent, "")
	oneStep = capture(`{"module":"mlp","shape":[2]}`) + values(1, -2) + endStep
)

func capture(record string) string { return plugintest.Event(plugintest.CaptureEvent, record) }

func newLibrary(t *testing.T, folder string, follow bool) *probes.Library {
	library := probes.NewLibrary(probes.Options{Board: new(progress.Board), FileRuns: folder, StreamRuns: folder, Follow: follow})
	t.Cleanup(library.Close)
	return library
}

func sourceFile(t *testing.T, content string) string {
	path := filepath.Join(t.TempDir(), "source")
	testkit.Write(t, path, []byte(content))
	return path
}

func openIn(t *testing.T, folder string, probe *plugin.Plugin, path string) (*tmrun.File, error) {
	file, err := newLibrary(t, folder, false).OpenFile(t.Context(), "the source", probe, path)
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { _ = file.Close() })
	return tmrun.Open(t.Context(), file)
}

func convert(t *testing.T, probe *plugin.Plugin, source string) *tmrun.File {
	t.Helper()
	run, err := openIn(t, t.TempDir(), probe, sourceFile(t, source))
	testkit.Check(t, err)
	return run
}

func stepOf(t *testing.T, run *tmrun.File, number int64) *tmrun.Recorded {
	t.Helper()
	step, err := run.Step(t.Context(), number)
	testkit.Check(t, err)
	return step
}

func valuesOf(t *testing.T, step *tmrun.Recorded, c *tmrun.Capture) []float64 {
	t.Helper()
	read := make([]float64, c.Shape.Count())
	testkit.Check(t, trace.TensorOf(step, c).Read64(t.Context(), tensor.Run(0, c.Shape.Count()), read))
	return read
}

func TestEventsBecomeARun(t *testing.T) {
	nan, inf := float32(math.NaN()), float32(math.Inf(-1))
	run := convert(t, plugintest.Echo(t), strings.Join([]string{
		plugintest.Event(plugintest.HeadEvent, `{"runtime":"mine","parameters":[{"name":"a.weight","shape":[2]}],"later":1}`),
		plugintest.Event(plugintest.TokensEvent, `{"ids":[[7,8]]}`),
		capture(`{"module":"a","shape":[2,3]}`), values(3, nan), plugintest.Event(200, "of a later release"), values(0, inf, -2, 1),
		plugintest.Event(plugintest.HeadEvent, `{"parameters":[{"name":"b.weight","shape":[2]}]}`),
		// The BF16 of 1 and -3, cut within each. An offset is not the plugin's to give.
		capture(`{"module":"a","dtype":"BF16","shape":[2],"tiles":16}`),
		plugintest.Event(plugintest.ValuesEvent, "\x80"), plugintest.Event(plugintest.ValuesEvent, "\x3f\x40"),
		plugintest.Event(plugintest.ValuesEvent, "\xc0"),
		capture(`{"module":"b","kind":"input","shape":[2],"stats":[2,0,0,0,1,2,3,3,5,17]}`), capture(`{"shape":[0]}`),
		plugintest.Event(plugintest.NoteEvent, "mind\x1b[0m"), plugintest.Event(plugintest.StepEvent, `{"step":10}`), endStep, oneStep,
	}, ""))

	if head := run.Head(); head.Runtime != "mine" || len(head.Parameters) != 2 || len(head.Modules) != 3 {
		t.Errorf("the head is %+v", head)
	}
	if !slices.Equal(run.Steps(), []int64{10, 11}) || len(run.Findings()) > 0 {
		t.Fatalf("the steps are %v, with %v", run.Steps(), run.Findings())
	}
	step := stepOf(t, run, 10)
	for i, want := range []stats.Summary{
		{Finite: 4, NaN: 1, Inf: 1, Zero: 1, Min: -2, Max: 3, Sum: 2, SumAbs: 6, SumSquares: 14, SumFourths: 98},
		{Finite: 2, Min: -3, Max: 1, Sum: -2, SumAbs: 4, SumSquares: 10, SumFourths: 82},
		{Finite: 2, Min: 1, Max: 2, Sum: 3, SumAbs: 3, SumSquares: 5, SumFourths: 17},
		{},
	} {
		if got := step.Captures[i].Summary(); got != want {
			t.Errorf("capture %d has %+v", i, got)
		}
	}
	second := &step.Captures[1]
	if got := valuesOf(t, step, second); !slices.Equal(got, []float64{1, -3}) || second.Call != 1 || second.Tiles != 0 {
		t.Errorf("the second call is %+v, with %v", second, got)
	}
	if step.Tokens.IDs[0][1] != 8 || len(step.Notes) != 1 || strings.Contains(step.Notes[0], "\x1b") {
		t.Errorf("the step has %+v and %q", step.Tokens, step.Notes)
	}
	if next := stepOf(t, run, 11); !slices.Equal(valuesOf(t, next, &next.Captures[0]), []float64{1, -2}) {
		t.Error("the second step has other values")
	}
}

func TestFaultsKeepTheStepsSoFar(t *testing.T) {
	waiting := capture(`{"module":"m","shape":[3]}`) + values(1)
	for _, c := range []struct {
		events, says string
		stops        bool
	}{
		{plugintest.Event(plugintest.FailureEvent, "line 9 is torn") + oneStep, "line 9 is torn", false},
		{waiting, `ends in the middle of the output of "m"`, false},
		{capture(`{"shape":[0]}`) + plugintest.Event(plugintest.StepEvent, `{"step":0}`), "must rise", false},
		{capture(`{"shape":[100000,100000]}`), "past 32 GiB", false},
		{"\x02\x00\x00", "middle of an event's header", true},
		{"what a plugin might print", "no kind", true},
		{oneStep[:20], "had 12 left", true},
		{capture(`{"shape":`), "not a JSON object", true},
		{capture(`{"shape":"2x3"}`), `"Shape" cannot hold`, true},
		{capture(`{"module":"m"}`), "without a shape", true},
		{capture(`{"shape":[-1]}`), "impossible shape", true},
		{capture(`{"shape":[2],"dtype":"Q4_K"}`), "cannot be sent", true},
		{capture(`{"shape":[2],"stats":[5,0,0,0,1,2,3,3,5,17]}`), "statistics that are not those", true},
		{values(1), "no capture was waiting", true},
		{waiting + values(2, 3, 4), "4 bytes too many", true},
		{waiting + endStep, "the last 8 B", true},
		{plugintest.Event(plugintest.HeadEvent, `{}`), "after its first step", true},
		{plugintest.Event(plugintest.TokensEvent, `{"ids":[[1]],"texts":[[]]}`), "disagree", true},
	} {
		probe := plugintest.Echo(t)
		run := convert(t, probe, oneStep+c.events)
		findings := run.Findings()
		if len(findings) != 1 || !strings.Contains(strings.ToLower(findings[0].Fault.Cause), strings.ToLower(c.says)) {
			t.Errorf("for %q the run ends with %+v", c.says, run.Done())
		}
		if step := stepOf(t, run, 0); len(run.Steps()) != 1 || valuesOf(t, step, &step.Captures[0])[1] != -2 {
			t.Errorf("for %q the steps are %v", c.says, run.Steps())
		}
		if isStopped := probe.Problem() != nil; isStopped != c.stops {
			t.Errorf("for %q the plugin's problem is %v", c.says, probe.Problem())
		}
	}
}

func TestAFirstStepThatIsCutKeepsItsWholeCaptures(t *testing.T) {
	run := convert(t, plugintest.Echo(t), strings.TrimSuffix(oneStep, endStep)+capture(`{"shape":[9]}`)+values(5))
	if step := stepOf(t, run, 0); !step.Partial || len(step.Captures) != 1 || valuesOf(t, step, &step.Captures[0])[1] != -2 {
		t.Errorf("the step is %+v", step.Step)
	}
}

func probeOf(t *testing.T, handler plugintest.Handler) *plugin.Plugin {
	return plugintest.New(t, plugin.Manifest{Probe: []byte("{}")}, handler)
}

func TestASourceWithoutStepsIsAnError(t *testing.T) {
	flood := []byte(plugintest.Event(99, strings.Repeat("x", 33<<20)))
	for says, handler := range map[string]plugintest.Handler{
		"found no step":  func(plugin.Method, []byte) ([]byte, error) { return nil, nil },
		"not my format":  func(plugin.Method, []byte) ([]byte, error) { return nil, errors.New("not my format") },
		"does not know":  func(plugin.Method, []byte) ([]byte, error) { return nil, plugin.ErrNoMethod },
		"of events from": func(plugin.Method, []byte) ([]byte, error) { return flood, nil },
	} {
		folder, probe := t.TempDir(), probeOf(t, handler)
		_, err := openIn(t, folder, probe, sourceFile(t, "x"))
		testkit.WantError(t, err, says)
		if left, _ := os.ReadDir(folder); len(left) > 0 {
			t.Errorf("%q leaves %v", says, left)
		}
		if stops := says == "does not know" || says == "of events from"; stops != (probe.Problem() != nil) {
			t.Errorf("for %q the plugin's problem is %v", says, probe.Problem())
		}
	}
}

func TestARunIsCachedByThePluginAndTheFile(t *testing.T) {
	folder, path, fed := t.TempDir(), sourceFile(t, oneStep), 0
	open := func(hash string, wantFed int) *tmrun.File {
		t.Helper()
		probe := probeOf(t, func(_ plugin.Method, chunk []byte) ([]byte, error) {
			fed += min(1, len(chunk))
			return chunk, nil
		})
		probe.Hash = hash
		run, err := openIn(t, folder, probe, path)
		if testkit.Check(t, err); fed != wantFed {
			t.Fatalf("it was converted %d times, not %d", fed, wantFed)
		}
		return run
	}
	open("a", 1)
	open("a", 1)
	before := open("b", 2)
	testkit.Write(t, path, []byte(oneStep+oneStep))
	if after := open("b", 3); !before.Stale() || after.Stale() || after.Identity() == before.Identity() || len(after.Steps()) != 2 {
		t.Error("the changed file has the run of the old")
	}
	// A stop may be the machine's doing, as a missed deadline is, so the next launch tries again.
	testkit.Write(t, path, []byte(oneStep+"junk"))
	open("b", 4)
	open("b", 5)
}

func failedChecks(t *testing.T, probe *plugin.Plugin, sample string) (names []string) {
	for _, one := range slices.Concat(probes.Checks(probe), probes.SampleChecks([]byte(sample))(probe)) {
		if err := one.Run(t.Context()); err != nil {
			t.Log(err)
			names = append(names, one.Name)
		}
	}
	return names
}

func TestChecksCatchAProbeThatMindsTheCuts(t *testing.T) {
	stepAtEach := func(mark string) *plugin.Plugin {
		return probeOf(t, func(_ plugin.Method, chunk []byte) ([]byte, error) {
			return []byte(strings.Repeat(oneStep, min(3, strings.Count(string(chunk), mark)))), nil
		})
	}
	if failed := failedChecks(t, stepAtEach("a"), "ab ab"); len(failed) > 0 {
		t.Errorf("a sound probe fails %q", failed)
	}
	if failed := failedChecks(t, stepAtEach("ab"), "ab ab"); len(failed) != 1 || !strings.Contains(failed[0], "are cut") {
		t.Errorf("one that loses what is cut fails %q", failed)
	}
	if failed := failedChecks(t, stepAtEach("z"), "ab ab"); len(failed) != 1 || !strings.Contains(failed[0], "makes a run") {
		t.Errorf("one that finds nothing fails %q", failed)
	}
}

func TestARevokedProbesRunIsNotTakenFromTheCache(t *testing.T) {
	folder, path := t.TempDir(), sourceFile(t, oneStep)
	echo := func(_ plugin.Method, chunk []byte) ([]byte, error) { return chunk, nil }
	_, err := openIn(t, folder, probeOf(t, echo), path)
	testkit.Check(t, err)

	revoked := probeOf(t, echo)
	revoked.Native, revoked.Program = true, func() (plugin.Program, error) { return nil, errors.New("its key is revoked") }
	if _, err := openIn(t, folder, revoked, path); err == nil || !strings.Contains(err.Error(), "revoked") {
		t.Errorf("opening it gave %v", err)
	}
}
