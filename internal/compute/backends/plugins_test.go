package backends_test

import (
	"context"
	"crypto/ed25519"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/backends"
	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/native"
	"tensormorph/internal/plugin/plugintest"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

// installExample builds the example backend, and signs, trusts and adds it.
func installExample(t *testing.T) workspace.Settings {
	settings := workspace.Settings{ConfigDir: t.TempDir()}
	program := filepath.Join(settings.ConfigDir, "loops.exe")
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", program, ".")
	build.Dir = testkit.InCheckout("sdk/plugin/examples/backend")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	manifest, err := exec.Command(program, "manifest").Output()
	testkit.Check(t, err)
	built, err := native.ReadBuild(program)
	testkit.Check(t, err)
	public, private, _ := ed25519.GenerateKey(nil)
	signed, err := native.Sign(private, manifest, []native.Build{built})
	testkit.Check(t, err)
	testkit.Write(t, program+native.Suffix, signed)
	testkit.Check(t, settings.TrustedKeys().Trust("lab", public))
	_, _, err = settings.InstalledPlugins().Add(t.Context(), program+native.Suffix)
	testkit.Check(t, err)
	return workspace.Settings{ConfigDir: settings.ConfigDir}
}

// adopting is a finder in a new run of the program.
func adopting(t *testing.T, settings workspace.Settings, costs string) (*backends.Finder, *plugin.Plugin) {
	finder, installed := machine(t, costs, ""), settings.InstalledPlugins().Plugins()
	finder.Adopt(installed)
	return finder, installed[0]
}

func TestAPluginsBackend(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	settings, costs := installExample(t), t.TempDir()
	variables := []string{"TMORPH_CONFIG=" + settings.ConfigDir}

	t.Run("is listed and checked", func(t *testing.T) {
		var listed struct{ Backends []backends.Report }
		tmorph(t, variables, "backends", "--json").decode(t, 0, &listed)
		if last := listed.Backends[len(listed.Backends)-1]; last.Name != "loops" || !last.Available || last.Device != "Plain loops" {
			t.Errorf("%+v", last)
		}
		finder, _ := adopting(t, settings, costs)
		reports, err := finder.Survey(t.Context(), backends.Survey{Only: "loops", Check: true})
		testkit.Check(t, err)
		if checked := reports[1]; !*checked.Passed || checked.Cases < 40 || len(checked.Timings) != 3 {
			t.Errorf("%+v", checked)
		}
	})
	t.Run("is forced", func(t *testing.T) {
		model := weights(t)
		got, want := tmorph(t, variables, "stats", model, "--json", "--backend", "loops"), tmorph(t, nil, "stats", model, "--json")
		wantStats(t, got, want)
		// The last bits show that the plugin did the work.
		if got.stderr != "" || got.stdout == want.stdout {
			t.Errorf("the CPU did the work, or there was noise: %q", got.stderr)
		}
	})
	t.Run("is placed by cost", func(t *testing.T) {
		for delay, want := range map[time.Duration]bool{0: false, 200 * time.Millisecond: true} {
			finder, _ := adopting(t, settings, costs)
			if got := getsWork(t, finder.All(t.Context()), delay); got != want {
				t.Errorf("beside a CPU that waits %v, it gets work: %v", delay, got)
			}
		}
	})
	t.Run("ends at the first call after its key is revoked", func(t *testing.T) {
		finder, loops := adopting(t, settings, costs)
		running, err := finder.Start(t.Context(), "loops")
		testkit.Check(t, err)
		defer running.Close()
		block, err := running.Upload(zeros{}.block(1, 1))
		testkit.Check(t, err)
		_, err = settings.TrustedKeys().Revoke("lab")
		testkit.Check(t, err)
		testkit.WantError(t, running.Free(block), "you have revoked")
		testkit.WantError(t, loops.Problem(), "plugin loops", "you have revoked")
		if got := tmorph(t, variables, "stats", "demo:base", "--backend", "loops"); got.code != 2 || strings.Count(got.stderr, "revoked") != 1 {
			t.Errorf("%+v", got)
		}
	})
}

// getsWork summarises a matrix until a device takes over, or has had its chance.
func getsWork(t *testing.T, candidates []placement.Candidate, delay time.Duration) bool {
	const side, steps = 512, 4
	engine := placement.New(delayed{cpu.New(), delay}, placement.Options{Candidates: candidates})
	defer engine.Close()
	testkit.Check(t, engine.Start())
	out := compute.BlockStats{Tiles: make([]stats.Summary, 16), RowSquares: make([]float64, side), ColSquares: make([]float64, side)}
	for step := 0; step < steps && engine.Name() != "loops"; step++ {
		testkit.Check(t, engine.Summarise(t.Context(), placement.Piece{Source: zeros{}, Box: tensor.Box{Rows: side, Cols: side}}, out))
	}
	return engine.Name() == "loops"
}

type delayed struct {
	compute.Backend
	delay time.Duration
}

func (d delayed) Summarise(block compute.Block, out compute.BlockStats) {
	time.Sleep(d.delay)
	d.Backend.Summarise(block, out)
}

type zeros struct{}

func (zeros) Name() (none compute.Name) { return none }
func (zeros) DType() tensor.DType       { return tensor.BF16 }

func (z zeros) Lend(_ context.Context, box tensor.Box, use func(compute.Block) error) error {
	return use(z.block(int(box.Rows), int(box.Cols)))
}

func (zeros) block(rows, cols int) compute.Block {
	return compute.Block{DType: tensor.BF16, Data: make([]byte, 2*rows*cols), Rows: rows, Cols: cols, Pitch: 2 * cols}
}

// scripted is a native plugin that is a shell's command.
type scripted string

func (s scripted) Permit() error { return nil }

func (s scripted) Run(start func(*exec.Cmd) error, _ ...string) (func(), error) {
	return func() {}, start(exec.Command("sh", "-c", string(s)))
}

func TestAPluginsWordsAreTamedAndItsCrashIsAProblem(t *testing.T) {
	if os.PathSeparator != '/' {
		t.Skip("the plugin is a shell's command")
	}
	const hello = `{"version":1,"description":{"name":"../cuda","device":"a\u001bb","kernels":{"diff":["Q4_K","F32"],"later":["F32"]}}}`
	greeting := filepath.Join(t.TempDir(), "greeting")
	testkit.Write(t, greeting, slices.Concat([]byte{byte(len(hello))}, make([]byte, 15), []byte(hello)))
	odd := plugintest.New(t, plugin.Manifest{Name: "odd", Backend: []byte("{}")}, nil)
	odd.Program = func() (plugin.Program, error) {
		return scripted(`head -c 1 <&3; cat "` + greeting + `" >&4; exit 3`), nil
	}
	finder := machine(t, t.TempDir(), "")
	finder.Adopt([]*plugin.Plugin{odd})
	client, err := finder.Start(t.Context(), "odd")
	testkit.Check(t, err)
	defer client.Close()
	found := client.Describe()
	if found.Name != "odd" || strings.Contains(found.Device, "\x1b") || len(found.Kernels) != 1 || len(found.Kernels[accelerator.Diff]) != 1 {
		t.Errorf("%+v", found)
	}
	// Another build must not inherit this one's checks.
	if !strings.Contains(found.Driver, odd.Hash[:12]) {
		t.Errorf("its driver is %q", found.Driver)
	}
	if client.Free(1) == nil {
		t.Error("it answered after its end")
	}
	testkit.WantError(t, odd.Problem(), "plugin odd", "exit status 3")
}
