package backends_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/compute/backends"
	"tensormorph/internal/compute/gpu/shimtest"
	"tensormorph/internal/compute/wgpu"
	"tensormorph/internal/compute/wgpu/wgputest"
	"tensormorph/internal/testkit"
)

// outcome is what a run of the whole program left.
type outcome struct {
	code           int
	stdout, stderr string
	// children are the names of the backends that it started.
	children []string
}

func tmorph(t *testing.T, variables []string, args ...string) outcome {
	folder := t.TempDir()
	log := filepath.Join(folder, "children")
	command := exec.CommandContext(t.Context(), os.Args[0], args...)
	own := []string{programVariable + "=1", logVariable + "=" + log, "TMORPH_BACKEND=", "TMORPH_CACHE=" + folder, "TMORPH_CONFIG=" + folder}
	command.Env = slices.Concat(os.Environ(), own, variables)
	var stdout, stderr strings.Builder
	command.Stdout, command.Stderr = &stdout, &stderr
	_ = command.Run()
	started, _ := os.ReadFile(log)
	return outcome{command.ProcessState.ExitCode(), stdout.String(), stderr.String(), strings.Fields(string(started))}
}

func (o outcome) decode(t *testing.T, code int, into any) {
	t.Helper()
	if err := json.Unmarshal([]byte(o.stdout), into); err != nil || o.code != code {
		t.Fatalf("exit %d (%v): %s%s", o.code, err, o.stdout, o.stderr)
	}
}

func weights(t *testing.T) string {
	var tensors []testkit.Tensor
	for i := range 6 {
		values := testkit.Normal(uint64(i), 130*140)
		values[i], values[200] = float32(math.NaN()), 0
		tensors = append(tensors, testkit.F32(fmt.Sprintf("layers.%d.weight", i), []int64{130, 140}, values...))
	}
	return testkit.Folder(t, map[string][]byte{"model.safetensors": testkit.Safetensors(tensors...)})
}

// wantStats compares two runs of stats, whose sums may differ in their last bits.
func wantStats(t *testing.T, got, want outcome) {
	t.Helper()
	var gotReport, wantReport struct{ Tensors []map[string]any }
	got.decode(t, 0, &gotReport)
	want.decode(t, 0, &wantReport)
	if len(gotReport.Tensors) != 6 {
		t.Fatal(got.stdout)
	}
	for i, figures := range wantReport.Tensors {
		for id, figure := range figures {
			number, isNumber := figure.(float64)
			if other, _ := gotReport.Tensors[i][id].(float64); isNumber && math.Abs(other-number) > 1e-5*max(math.Abs(number), 0.1) {
				t.Errorf("%s of tensor %d is %v, and on the CPU %v", id, i, other, number)
			}
		}
	}
}

func TestForcedBackendsGiveTheCPUsAnswer(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	model := weights(t)
	want := tmorph(t, nil, "stats", model, "--json", "--backend", "cpu")
	for name, variables := range map[string]func(t testing.TB) []string{
		"cuda": shimtest.Environment,
		"rocm": shimtest.Environment,
		"wgpu": func(t testing.TB) []string {
			wgputest.Open(t) // It skips where there is no device.
			return []string{wgpu.LibraryVariable + "=" + wgputest.Library()}
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := tmorph(t, append(variables(t), "TMORPH_BACKEND="+name), "stats", model, "--json")
			wantStats(t, got, want)
			// The last bits show that the device did the work.
			if got.stderr != "" || got.stdout == want.stdout || !slices.Equal(got.children, []string{name}) {
				t.Errorf("the CPU did the work, or there was noise: %q from %v", got.stderr, got.children)
			}
		})
	}
}

func TestTheCPUFinishesWhatADeviceCannot(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	model := weights(t)
	want := tmorph(t, nil, "stats", model, "--json")
	for _, one := range []struct{ backend, fault, deadline, note string }{
		{"cuda", "crash@5", "", "cuda failed, so the CPU does its work from now on: its process ended"},
		{"rocm", "fail@5", "", "hipErrorIllegalAddress"},
		{"rocm", "full@6", "", "rocm ran out of memory"},
		{"cuda", "hang@5", "2s", "it gave no answer in 2s"},
	} {
		t.Run(one.fault, func(t *testing.T) {
			variables := append(shimtest.Environment(t), shimtest.FaultVariable+"="+one.fault, "TMORPH_BACKEND_TIMEOUT="+one.deadline)
			got := tmorph(t, variables, "stats", model, "--json", "--backend", one.backend)
			wantStats(t, got, want)
			if !strings.Contains(got.stderr, one.note) || strings.Count(got.stderr, "\n") != 1 {
				t.Errorf("got %q, want one line with %q", got.stderr, one.note)
			}
		})
	}
}

func TestAForcedBackendThatHadNoWorkSaysSo(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	model, variables := weights(t), append(shimtest.Environment(t), "TMORPH_CACHE="+t.TempDir())
	tmorph(t, variables, "stats", model)
	if got := tmorph(t, variables, "stats", model, "--backend", "cuda"); got.code != 0 || !strings.Contains(got.stderr, "cuda had no work") {
		t.Errorf("%+v", got)
	}
}

func TestPlainCommandsStartNoChild(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	model := weights(t)
	for _, command := range []string{"info", "index"} {
		if got := tmorph(t, nil, command, model); got.code != 0 || len(got.children) > 0 {
			t.Errorf("%s: %+v", command, got)
		}
	}
}

func TestAbsentOrUnknownBackendIsRefused(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	nowhere := []string{wgpu.LibraryVariable + "=" + filepath.Join(t.TempDir(), "nowhere")}
	refusals := map[string]string{"tpu": "there is no such backend; choose one of cpu, cuda, rocm, wgpu, metal", "wgpu": "; ", "metal": "; "}
	if runtime.GOOS != "darwin" {
		refusals["metal"] = "only macOS has Metal; use wgpu"
	}
	for name, phrase := range refusals {
		got := tmorph(t, nowhere, "info", "demo:base", "--backend", name)
		if got.code != 2 || got.stdout != "" || !strings.HasPrefix(got.stderr, "tmorph: "+name+": ") || !strings.Contains(got.stderr, phrase) {
			t.Errorf("%s: %+v", name, got)
		}
	}
	if got := tmorph(t, []string{"TMORPH_BACKEND=tpu"}, "info", "demo:base"); got.code != 2 || !strings.Contains(got.stderr, "TMORPH_BACKEND") {
		t.Errorf("the variable is not blamed: %+v", got)
	}
	// The list must work even while the variable names an absent backend.
	var listed struct{ Backends []backends.Report }
	tmorph(t, append(nowhere, "TMORPH_BACKEND=wgpu"), "backends", "--json").decode(t, 0, &listed)
	for i, name := range backends.Names() {
		one := listed.Backends[i]
		if one.Name != name || one.Passed != nil || one.Available != (one.Cure == "") || (name == "wgpu" && one.Available) || (i == 0 && !one.Available) {
			t.Errorf("%s: %+v", name, one)
		}
	}
}

func TestCheckExitsWithOneIfABackendFails(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	var checked struct{ Backends []backends.Report }
	variables := append(shimtest.Environment(t), shimtest.FaultVariable+"=crash@1")
	tmorph(t, variables, "backends", "--check", "--size", "1MiB", "--backend", "cuda", "--json").decode(t, 1, &checked)
	cpu, cuda := checked.Backends[0], checked.Backends[1]
	if !*cpu.Passed || cpu.Cases == 0 || len(cpu.Timings) != 6 || cpu.Timings[0].Rows*cpu.Timings[0].Cols != 1<<19 {
		t.Errorf("%+v", cpu)
	}
	if *cuda.Passed || !cuda.Available || len(cuda.Timings) > 0 || !strings.Contains(cuda.Failures[0], "its process ended") {
		t.Errorf("%+v", cuda)
	}
}
