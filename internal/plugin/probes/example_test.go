package probes_test

import (
	"compress/gzip"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/plugintest"
	"tensormorph/internal/testkit"
	"tensormorph/internal/trace/origin"
)

// llamaEval builds the example where there is a compiler for it, and otherwise takes the build in testdata.
func llamaEval(t *testing.T) *plugin.Plugin {
	for _, tool := range []string{"clang-19", "wasm-ld-19"} {
		if _, err := exec.LookPath(tool); err != nil {
			return plugintest.Load(t, "testdata/llama-eval.wasm")
		}
	}
	module := filepath.Join(t.TempDir(), "llama-eval.wasm")
	build := exec.CommandContext(t.Context(), "clang-19", "--target=wasm32", "-O1", "-mbulk-memory", "-nostdlib", "-Wl,--no-entry",
		"-o", module, testkit.InCheckout("sdk/plugin/examples/llama-eval/probe.c"))
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return plugintest.Load(t, module)
}

func recordedLog(t *testing.T, name string) string {
	file, err := os.Open(filepath.Join("testdata", name+".log.gz"))
	testkit.Check(t, err)
	defer file.Close()
	inflater, err := gzip.NewReader(file)
	testkit.Check(t, err)
	log, err := io.ReadAll(inflater)
	testkit.Check(t, err)
	return string(log)
}

// The logs are llama.cpp's, and the expected values those of transformers: see scripts/fixtures/llama_eval.py.
func TestTheExampleInC(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	probe, log := llamaEval(t), recordedLog(t, "sound")

	t.Run("agrees with transformers", func(t *testing.T) {
		var want struct {
			Tokens  []int64
			Modules map[string]struct {
				Shape []int64
				Edges []float64
				Sum   float64
			}
		}
		testkit.ReadJSON(t, "testdata/sound.json", &want)
		run := convert(t, probe, log+strings.ReplaceAll(log, "\n", "\r\n"))
		step := stepOf(t, run, 1)
		if !slices.Equal(step.Tokens.IDs[0], want.Tokens) || len(run.Steps()) != 2 || len(run.Findings()) > 0 {
			t.Errorf("the tokens are %v, the steps %v, and the end %+v", step.Tokens, run.Steps(), run.Done())
		}
		// llama.cpp rounds what it multiplies to F16.
		within := func(margin float64) func(a, b float64) bool {
			return func(a, b float64) bool { return math.Abs(a-b) < margin }
		}
		for name, module := range want.Modules {
			at := slices.IndexFunc(step.Captures, func(c tmrun.Capture) bool { return c.Module == name })
			edges, sum := valuesOf(t, step, &step.Captures[at]), valuesOf(t, step, &step.Captures[at+1])[0]
			if !slices.Equal(step.Captures[at].Shape, module.Shape) || !slices.EqualFunc(edges, module.Edges, within(0.005)) ||
				!within(0.1)(sum, module.Sum) {
				t.Errorf("%s has %v and the sum %v, and should have %+v", name, edges, sum, module)
			}
		}
	})
	t.Run("finds a NaN that no edge shows", func(t *testing.T) {
		run := convert(t, probe, recordedLog(t, "nan"))
		step := stepOf(t, run, 0)
		first := origin.Judge(run.Head(), step.Step).First
		if first == nil || first.Module != "blk.0.ffn_up" || step.Captures[first.Order].Part != "sum" {
			t.Errorf("the first NaN is %+v", first)
		}
	})
	t.Run("blames a log that is cut", func(t *testing.T) {
		run := convert(t, probe, log+log[:len(log)/2])
		if !stepOf(t, run, 1).Partial || !strings.Contains(run.Done().Broken, "ends before the pass") || probe.Problem() != nil {
			t.Errorf("it ends with %+v", run.Done())
		}
	})
	t.Run("passes the checks", func(t *testing.T) {
		if failed := failedChecks(t, probe, log); len(failed) > 0 {
			t.Errorf("it fails %q", failed)
		}
	})
}
