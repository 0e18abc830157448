package backends_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"tensormorph/internal/cli"
	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/backends"
	"tensormorph/internal/compute/child"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/fault"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

const (
	// programVariable makes this program tmorph. Otherwise its children are stand-ins.
	programVariable = "TMORPH_TEST_AS_PROGRAM"
	// machineVariable lists the stand-ins as BACKEND=DEVICE/DRIVER.
	machineVariable = "TMORPH_TEST_MACHINE"
	// logVariable names a file that gets the name of each child that starts.
	logVariable = "TMORPH_TEST_LOG"
)

func TestMain(m *testing.M) {
	isChild := len(os.Args) == 3 && os.Args[1] == backends.ChildCommand
	if log, err := os.OpenFile(os.Getenv(logVariable), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil && isChild {
		fmt.Fprintln(log, os.Args[2])
	}
	switch {
	case os.Getenv(programVariable) != "":
		os.Exit(cli.Main())
	case isChild:
		_ = child.Serve(func() (accelerator.Backend, error) { return openStandIn(os.Args[2]) })
	default:
		m.Run()
	}
}

// standIn is the CPU with one kernel, which is slow, and on the device "wrong" also wrong.
type standIn struct {
	accelerator.Backend
	name, device, driver string
}

func openStandIn(name string) (accelerator.Backend, error) {
	for one := range strings.FieldsSeq(os.Getenv(machineVariable)) {
		if rest, found := strings.CutPrefix(one, name+"="); found {
			device, driver, _ := strings.Cut(rest, "/")
			return standIn{backends.OnCPU(), name, device, driver}, nil
		}
	}
	return nil, fault.New(name, "no GPU").WithCure("buy one")
}

func (s standIn) Describe() accelerator.Description {
	return accelerator.Description{
		Name: s.name, Device: s.device, Driver: s.driver, Software: s.device == "software", Memory: 1 << 30, LargestBlock: 1 << 20,
		Kernels: map[accelerator.Operation][]tensor.DType{accelerator.Pyramid: {tensor.BF16}},
	}
}

func (s standIn) Summarise(view accelerator.View, level int, out compute.BlockStats) error {
	time.Sleep(time.Duration(view.Rows*view.Cols) * 30 * time.Nanosecond)
	err := s.Backend.Summarise(view, level, out)
	if s.device == "wrong" {
		out.Tiles[0].Zero++
	}
	return err
}

// machine gives a finder some stand-ins.
func machine(t *testing.T, folder, standIns string) *backends.Finder {
	t.Setenv(machineVariable, standIns)
	finder, err := backends.NewFinder(folder, os.Getenv)
	testkit.Check(t, err)
	return finder
}

// startAll starts the least preferred first, and returns each one's description or error.
func startAll(t *testing.T, candidates []placement.Candidate) (found map[string]accelerator.Description, absent map[string]error) {
	found, absent = map[string]accelerator.Description{}, map[string]error{}
	for i := len(candidates) - 1; i >= 0; i-- {
		backend, err := candidates[i].Start(t.Context())
		if absent[candidates[i].Name] = err; err == nil {
			found[candidates[i].Name] = backend.Describe()
			defer backend.Close()
		}
	}
	return found, absent
}

// editRecord changes the one record in a folder.
func editRecord(t *testing.T, folder string, edit func(record map[string]any)) {
	paths, _ := filepath.Glob(filepath.Join(folder, "*"))
	if len(paths) != 1 {
		t.Fatalf("the records are %v", paths)
	}
	var record map[string]any
	testkit.ReadJSON(t, paths[0], &record)
	edit(record)
	content, err := json.Marshal(record)
	testkit.Check(t, err)
	testkit.Write(t, paths[0], content)
}

func TestCostsAreMeasuredOnceForADriverAndKernels(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	const invented = 1e-15
	folder := t.TempDir()
	perUnit := func(standIns string) float64 {
		found, absent := startAll(t, machine(t, folder, standIns).All(t.Context()))
		testkit.Check(t, absent["cuda"])
		return found["cuda"].Costs.Operations[accelerator.Pyramid].PerUnit
	}
	invent := func(record map[string]any) {
		record["Costs"] = accelerator.Costs{Operations: map[accelerator.Operation]accelerator.Cost{accelerator.Pyramid: {PerUnit: invented}}}
	}
	promising := func() int { return len(machine(t, folder, "").Promising(t.Context())) }

	if got := perUnit("cuda=A/1"); got < 3e-9 || got > 3e-6 || promising() != 0 {
		t.Errorf("a value that takes 30 ns costs %g s, and %d backends promise", got, promising())
	}
	editRecord(t, folder, invent)
	if got := perUnit("cuda=A/1"); got != invented || promising() != 1 {
		t.Errorf("it forgot its costs, and has %g; %d backends promise", got, promising())
	}
	if perUnit("cuda=A/2") == invented {
		t.Error("a new driver has the old costs")
	}
	editRecord(t, folder, func(record map[string]any) {
		invent(record)
		record["Kernels"] = "older"
	})
	if perUnit("cuda=A/2") == invented {
		t.Error("new kernels have the old costs")
	}
}

func TestWrongDeviceGetsNoWorkUnasked(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	finder := machine(t, t.TempDir(), "rocm=wrong wgpu=software")
	found, absent := startAll(t, finder.All(t.Context()))
	testkit.WantError(t, absent["rocm"], "failed a check", "the count of zeros")
	testkit.WantError(t, absent["cuda"], "cuda: no GPU; buy one")
	if software, isFound := found["wgpu"]; !isFound || len(software.Costs.Operations) > 0 || len(finder.Promising(t.Context())) > 0 {
		t.Errorf("found %+v", found)
	}
}

func TestOneGPUGoesToOneBackend(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	_, absent := startAll(t, machine(t, t.TempDir(), "rocm=Radeon wgpu=Radeon(RADV)").All(t.Context()))
	testkit.Check(t, absent["rocm"])
	testkit.WantError(t, absent["wgpu"], "rocm drives the same GPU")
}

func TestFitIsALineThatNoiseCannotTiltBackwards(t *testing.T) {
	timing := func(rows int, seconds float64) backends.Timing {
		return backends.Timing{Operation: accelerator.Diff, Rows: rows, Cols: 1, Seconds: seconds}
	}
	for small, want := range map[float64]accelerator.Cost{
		3:   {PerCall: 2, PerUnit: 0.1},
		20:  {PerCall: 10.8, PerUnit: 0.012},
		0.1: {PerCall: 0, PerUnit: 0.12},
	} {
		got := backends.Fit(timing(10, small), timing(100, 12))
		if math.Abs(got.PerCall-want.PerCall) > 1e-9 || math.Abs(got.PerUnit-want.PerUnit) > 1e-9 {
			t.Errorf("from %g s: got %+v, want %+v", small, got, want)
		}
	}
}
