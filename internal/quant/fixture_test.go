package quant

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/format"
	"tensormorph/internal/format/safetensors"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

// fixture is a checkpoint that a scheme's own library wrote, with the weights that it decoded from it.
type fixture struct {
	stored   []format.Named
	settings Settings
	expected map[string]tensor.Tensor
}

func fixtureNames() (names []string) {
	for _, path := range testkit.Must(filepath.Glob("testdata/*.safetensors")) {
		names = append(names, strings.TrimSuffix(filepath.Base(path), ".safetensors"))
	}
	return names
}

func fixtureFile(name string) storage.File {
	return storage.NewMemoryFile(name, testkit.Must(os.ReadFile("testdata/"+name+".safetensors")))
}

func load(t testing.TB, name string) *fixture { return loadFile(t, fixtureFile(name)) }

func loadFile(t testing.TB, file storage.File) *fixture {
	contents := testkit.Must(safetensors.Read(t.Context(), file))
	f := &fixture{expected: map[string]tensor.Tensor{}, settings: Settings{Metadata: contents.Metadata}}
	if config, found := contents.Metadata["config"]; found {
		f.configure(config)
	}
	for _, named := range contents.Tensors {
		if name, found := strings.CutPrefix(named.Name, "expected/"); found {
			f.expected[name] = named.Tensor
		} else {
			f.stored = append(f.stored, named)
		}
	}
	return f
}

func made(t testing.TB, config string, tensors ...testkit.Tensor) *fixture {
	return loadFile(t, storage.NewMemoryFile("made", testkit.Safetensors(tensors...))).configure(config)
}

// zeros is a tensor for tests of recognition.
func zeros(name string, dtype tensor.DType, shape ...int64) testkit.Tensor {
	size := tensor.Shape(shape).Count() * int64(dtype.Bits()) / 8
	return testkit.Tensor{Name: name, DType: string(dtype), Shape: shape, Data: make([]byte, size)}
}

func (f *fixture) configure(config string) *fixture {
	f.settings.Config = nil
	if config != "" {
		testkit.Must(0, json.Unmarshal([]byte(config), &f.settings.Config))
	}
	return f
}

func (f *fixture) without(suffix string) *fixture {
	f.stored = slices.DeleteFunc(f.stored, func(named format.Named) bool { return strings.HasSuffix(named.Name, suffix) })
	return f
}

func (f *fixture) entry(name string) *format.Named {
	return &f.stored[slices.IndexFunc(f.stored, func(named format.Named) bool { return named.Name == name })]
}

func (f *fixture) fold(t testing.TB) (map[string]format.Named, []format.Finding) {
	t.Helper()
	entries, findings, err := Fold(t.Context(), f.stored, f.settings)
	testkit.Check(t, err)
	byName := map[string]format.Named{}
	for _, named := range entries {
		byName[named.Name] = named
	}
	if len(byName) != len(entries) {
		t.Errorf("%d tensors have %d names", len(entries), len(byName))
	}
	if got, want := bytesOf(entries), bytesOf(f.stored); got != want {
		t.Errorf("%d bytes are counted, and %d stored", got, want)
	}
	return byName, findings
}

func bytesOf(entries []format.Named) (total int64) {
	for _, named := range entries {
		total += named.Tensor.Cost().Bytes
	}
	return total
}

// wantValues allows for the library's own rounding: a few float32 steps, or two of BF16 where it computes in that.
func wantValues(t testing.TB, name string, got, want tensor.Tensor) {
	t.Helper()
	if got == nil || !slices.Equal(got.Shape(), want.Shape()) {
		t.Fatalf("%s is absent, or is not %v", name, want.Shape())
	}
	tolerance := 4e-7
	if want.DType() == tensor.BF16 {
		tolerance = 1.0 / 128
	}
	expected := tensortest.Float32s(t, want)
	if slices.Min(expected) == slices.Max(expected) {
		t.Fatalf("all of %s is expected to be %v", name, expected[0])
	}
	for i, value := range tensortest.Float32s(t, got) {
		if !(math.Abs(float64(value-expected[i])) <= tolerance*math.Abs(float64(expected[i]))) {
			t.Fatalf("%s%v is %v, want %v", name, want.Shape().Coordinates(int64(i)), value, expected[i])
		}
	}
}

func planeOf(of tensor.Tensor, role string) tensor.Tensor {
	for _, plane := range tensor.PlanesOf(of) {
		if plane.Role == role {
			return plane.Tensor
		}
	}
	return nil
}

// eachWeight folds every fixture, and visits its weights with those that the library decoded.
func eachWeight(t *testing.T, visit func(t *testing.T, got format.Named, want tensor.Tensor)) {
	if len(fixtureNames()) < 17 {
		t.Fatalf("only the fixtures %v are there", fixtureNames())
	}
	for _, name := range fixtureNames() {
		t.Run(name, func(t *testing.T) {
			f := load(t, name)
			folded, findings := f.fold(t)
			if len(findings) > 0 || len(folded) != len(f.expected) {
				t.Fatalf("%d tensors, want %d; findings: %v", len(folded), len(f.expected), faultsOf(findings))
			}
			for name, want := range f.expected {
				t.Run(name, func(t *testing.T) { visit(t, folded[name], want) })
			}
		})
	}
}

func faultsOf(findings []format.Finding) (faults []error) {
	for _, finding := range findings {
		faults = append(faults, finding.Fault)
	}
	return faults
}

func wantWarning(t *testing.T, findings []format.Finding, phrases ...string) {
	t.Helper()
	if len(findings) != 1 || findings[0].Severity != format.Warning {
		t.Fatalf("findings are %v, want one warning", faultsOf(findings))
	}
	testkit.WantError(t, findings[0].Fault, phrases...)
}
