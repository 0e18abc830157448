package pytorch

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/format"
	"tensormorph/internal/format/numpy/ndarray/arraytest"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func fixture(t *testing.T, name string) *format.Contents {
	t.Helper()
	return arraytest.Open(t, Container, storage.NewMemoryFile("org/model@main:"+name, arraytest.Fixture(t, name)))
}

func namesOf(contents *format.Contents, chosen func(format.Named) bool) string {
	var names []string
	for _, named := range contents.Tensors {
		if chosen(named) {
			names = append(names, named.Name)
		}
	}
	return strings.Join(names, " ")
}

func isBuffer(named format.Named) bool { return named.Buffer }

func TestTensorsAreThoseThatTorchLoads(t *testing.T) {
	expected := arraytest.Expected(t)
	paths, err := filepath.Glob("testdata/*.pt")
	if err != nil || len(paths) < len(expected) {
		t.Fatalf("%d fixtures, %v", len(paths), err)
	}
	for _, path := range paths {
		name := filepath.Base(path)
		t.Run(name, func(t *testing.T) {
			data := arraytest.Fixture(t, name)
			if Container.Recognise(data[:min(len(data), format.HeadSize)]) == (name == "plain.pt") {
				t.Error("all but a plain pickle should be recognised")
			}
			kind, _, _ := strings.Cut(name, ".")
			contents := fixture(t, name)
			arraytest.Compare(t, contents, expected[kind])
			for _, finding := range contents.Findings {
				testkit.WantError(t, finding.Fault, "was not run")
			}
		})
	}
}

func TestRegionsEqualTheWhole(t *testing.T) {
	for _, name := range []string{"views.pt", "views.deflated.pt", "dtypes.pt", "big-endian.pt", "protocol.5.pt"} {
		arraytest.CheckRegions(t, fixture(t, name))
	}
}

func TestPlainDataNamesNoCode(t *testing.T) {
	for _, name := range []string{"views.pt", "views.legacy.pt", "dtypes.pt", "training.pt", "plain.pt"} {
		if findings := fixture(t, name).Findings; len(findings) > 0 {
			t.Error(findings[0].Fault)
		}
	}
}

func TestAnUnknownGlobalIsReportedAndNotRun(t *testing.T) {
	findings := fixture(t, "trap.pt").Findings
	if len(findings) != 1 || findings[0].Severity != format.Warning || strings.Count(findings[0].Fault.Cause, ".mkdir") != 1 {
		t.Fatalf("%+v", findings)
	}
	testkit.WantError(t, findings[0].Fault, "was not run")
	if _, err := os.Stat("was-run"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the folder that the pickle asks for: %v", err)
	}
}

func TestViewsSayWhatTheyAre(t *testing.T) {
	contents := fixture(t, "views.pt")
	for name, want := range map[string]string{
		"base":    "no: all of storage 0, in order",
		"stepped": "of storage 0 (24 values), from offset 6 with strides [12, 3]",
		"rows":    "of storage 0 (24 values), from offset 6 with strides [6, 1]",
	} {
		if got := arraytest.Find(t, contents, name).Notes[0]; got != (format.Note{Label: "View", Text: want}) {
			t.Errorf("%s: %v", name, got)
		}
	}
	want := "base, reshaped, transposed, rows, columns, stepped and 6 more"
	if got := arraytest.Find(t, contents, "again").Notes[1].Text; got != want {
		t.Errorf("it shares with %s", got)
	}
	plain := namesOf(contents, func(named format.Named) bool {
		_, stored := named.Tensor.(*tensor.Stored)
		return stored
	})
	if plain != "base again reshaped rows scalar empty nothing" {
		t.Errorf("on the fast path are %s", plain)
	}
	if tied := namesOf(contents, func(named format.Named) bool { return named.SameAs != "" }); tied != "again" {
		t.Errorf("tied are %s", tied)
	}
}

func TestAScalarKnowsWhereItIsStored(t *testing.T) {
	data := arraytest.Fixture(t, "views.pt")
	scalar, err := arraytest.Find(t, fixture(t, "views.pt"), "transposed").Tensor.Scalar(t.Context(), 5)
	testkit.Check(t, err)
	if want := testkit.F32("", nil, float32(scalar.Value)).Data; !slices.Equal(data[scalar.Offset:][:4], want) {
		t.Errorf("the bytes at %d are not those of %v", scalar.Offset, scalar.Value)
	}
}

func TestTheHeadIsTiedToTheEmbedding(t *testing.T) {
	for _, name := range []string{"module.pt", "module.legacy.pt", "module.script.pt"} {
		contents := fixture(t, name)
		if got := arraytest.Find(t, contents, "lm_head.weight").SameAs; got != "embed.weight" {
			t.Errorf("%s: the head is the same as %q", name, got)
		}
		if len(contents.Metadata) != 1 {
			t.Errorf("%s: the modules' attributes are in %v", name, contents.Metadata)
		}
	}
	want := "scaler.1.running_mean scaler.1.running_var scaler.1.num_batches_tracked"
	if got := namesOf(fixture(t, "module.pt"), isBuffer); got != want {
		t.Errorf("the buffers are %s", got)
	}
}

func TestATrainingCheckpointIsItsModel(t *testing.T) {
	contents := fixture(t, "training.pt")
	for _, named := range contents.Tensors {
		inner, inModel := strings.CutPrefix(named.Name, "model_state_dict.")
		if named.Buffer == inModel || (named.ReadAs == inner) != inModel {
			t.Errorf("%s: a buffer: %v, read as %q", named.Name, named.Buffer, named.ReadAs)
		}
	}
	if contents.Metadata["epoch"] != "3" || contents.Metadata["opt.param_groups.0.betas"] != "[0.9, 0.999]" {
		t.Error(contents.Metadata)
	}
}

func TestPlainValuesAreTheSameInEveryProtocol(t *testing.T) {
	want := map[string]string{
		"args.lr": "0.001", "args.betas": "[0.9, 0.95]", "args.name": "run", "args.resume": "None", "args.amp": "True",
		"args.tags": "[a]", "seed": "1180591620717411303424", "offset": "-1099511627776", "best": "0.1",
		"history": "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, … 100 in all]", "(saved as)": "zip",
	}
	for _, protocol := range "12345" {
		if got := fixture(t, "protocol."+string(protocol)+".pt").Metadata; !maps.Equal(got, want) {
			t.Errorf("protocol %c: %v", protocol, got)
		}
	}
}

func TestWhatIsNotDecodedSaysWhy(t *testing.T) {
	contents := fixture(t, "undecoded.pt")
	for name, reason := range map[string]string{
		"coo": "sparse", "csr": "sparse", "meta": "meta tensor", "quantised": "quantised",
		"negated": "sign", "bits": "no meaning", "wrapper": "subclass",
	} {
		testkit.WantError(t, tensor.WhyUnreadable(arraytest.Find(t, contents, name).Tensor), reason)
	}
}

func FuzzRead(f *testing.F) {
	seeds := [][]byte{[]byte(legacyFile(dictOf("a", vector(2)), 2))}
	for _, name := range []string{
		"bare.pt", "views.deflated.pt", "views.legacy.pt", "protocol.1.legacy.pt", "protocol.5.legacy.pt",
		"module.legacy.pt", "undecoded.pt",
	} {
		seeds = append(seeds, arraytest.Fixture(f, name))
	}
	arraytest.Fuzz(f, Container, seeds...)
}
