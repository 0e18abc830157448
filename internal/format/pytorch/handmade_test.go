package pytorch

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"tensormorph/internal/format"
	"tensormorph/internal/format/numpy/ndarray/arraytest"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// These write the opcodes of pickles that torch would not, or that are too large to keep.

func text(value string) string { return "U" + string([]byte{byte(len(value))}) + value }

func integers(values ...int64) (opcodes string) {
	for _, value := range values {
		opcodes += fmt.Sprintf("L%d\n", value)
	}
	return opcodes
}

func dictOf(pairs ...string) string {
	var opcodes strings.Builder
	for i := 0; i < len(pairs); i += 2 {
		opcodes.WriteString(text(pairs[i]) + pairs[i+1])
	}
	return "}(" + opcodes.String() + "u"
}

func view(key string, stored, offset int64, shape, strides []int64) string {
	id := "(" + text("storage") + "ctorch\nFloatStorage\n" + text(key) + text("cpu") + integers(stored) + "tQ"
	return "ctorch._utils\n_rebuild_tensor\n(" + id + integers(offset) + "(" + integers(shape...) + "t(" + integers(strides...) + "ttR"
}

func vector(count int64) string { return view("0", count, 0, []int64{count}, []int64{1}) }

// legacyFile has one storage of zeros, under the key "0".
func legacyFile(object string, count int) string {
	length := binary.LittleEndian.AppendUint64(nil, uint64(count))
	return "\x80\x02" + binaryMagic + ".M\xe9\x03.}." + object + ".(" + text("0") + "l." + string(length) + string(make([]byte, 4*count))
}

func memory(data string) storage.File { return storage.NewMemoryFile("made.pt", []byte(data)) }

func TestRoles(t *testing.T) {
	one, scalar := dictOf("w", vector(2)), view("0", 2, 0, nil, nil)
	for _, c := range []struct{ object, unwrapped, buffers string }{
		{dictOf("w", vector(2), "scale", scalar), "", ""},
		{dictOf("encoder", one), "", ""},
		{dictOf("G", one, "optim", one), "G.w", "optim.w"},
		{dictOf("G", one, "D", one, "optimizer_G", one, "seed", vector(2)), "", "optimizer_G.w seed"},
		{dictOf("netStateDict", dictOf("module", one), "losses", "("+scalar+"l"), "netStateDict.module.w", "losses.0"},
		{dictOf("params", one, "params_ema", one), "params.w", "params_ema.w"},
		{dictOf("model", "N", "ema", one, "step", scalar), "ema.w", "step"},
		{dictOf("state_dict", dictOf("w", vector(2), "model_ema.w", vector(2))), "state_dict.w", "state_dict.model_ema.w"},
	} {
		contents := arraytest.Open(t, Container, memory(legacyFile(c.object, 2)))
		unwrapped := namesOf(contents, func(named format.Named) bool { return named.ReadAs == "w" })
		if buffers := namesOf(contents, isBuffer); unwrapped != c.unwrapped || buffers != c.buffers {
			t.Errorf("%q are read as w and %q are buffers, want %q and %q", unwrapped, buffers, c.unwrapped, c.buffers)
		}
	}
}

func TestNamesThatCollideAreKeptApart(t *testing.T) {
	contents := arraytest.Open(t, Container, memory(legacyFile(dictOf("a.b#2", vector(2), "a.b", vector(2), "a", dictOf("b", vector(2))), 2)))
	if got := namesOf(contents, func(format.Named) bool { return true }); got != "a.b#2 a.b a.b#3" {
		t.Error(got)
	}
}

func TestShallowSettingsOutliveDeepOnes(t *testing.T) {
	steps := "(" + strings.Repeat(dictOf("step", "K\x01"), 2*mostSettings) + "l"
	metadata := arraytest.Open(t, Container, memory(legacyFile(dictOf("w", vector(2), "state", steps, "epoch", "K\x07"), 2))).Metadata
	if metadata["epoch"] != "7" || metadata["(left out)"] != "1001 more values" {
		t.Errorf("the epoch is %q, and left out are %q", metadata["epoch"], metadata["(left out)"])
	}
}

// doubled is a list of two of a list of two of… the leaf.
func doubled(leaf string, times int) string { return leaf + strings.Repeat("2\x86", times) }

func TestSharedReferencesWithoutTensorsAreHarmless(t *testing.T) {
	if contents := arraytest.Open(t, Container, memory(legacyFile(dictOf("bomb", doubled("}", 100), "w", vector(2)), 2))); len(contents.Tensors) != 1 {
		t.Errorf("%d tensors", len(contents.Tensors))
	}
}

func TestBadFilesAreExplained(t *testing.T) {
	zipOf := func(name, content string) string {
		return string(arraytest.Zip(t, zip.Deflate, map[string][]byte{name: []byte(content)}))
	}
	for data, phrase := range map[string]string{
		"":                                       "empty",
		"some text":                              "not a PyTorch checkpoint",
		strings.Repeat("x", 257) + "ustar":       "tar archive",
		zipOf("notes.txt", ""):                   `no data.pkl, and holds "notes.txt"`,
		zipOf("m/data.pkl", "\xff"):              "the pickle is damaged at byte 0",
		zipOf("data.pkl", "}."):                  "holds no tensors",
		string(arraytest.Zip(t, zip.Store, nil)): "an empty zip archive",
		string(arraytest.Fixture(t, "views.pt")[:300]):        "cut off before its zip directory",
		string(arraytest.Fixture(t, "views.legacy.pt")[:300]): "the pickle is cut off",
		"\x80\x02cmodule\nfunction\n)R.":                      `names code that was not run: "module.function"`,
		legacyFile(doubled(vector(2), 60), 2):                 "shared references that expand beyond the limit",
		legacyFile(vector(2)+strings.Repeat("\x85", 1e5), 2):  "deeper than the limit of 1,000 levels",
	} {
		_, err := arraytest.Read(t, Container, memory(data))
		testkit.WantError(t, err, "made.pt", phrase)
	}
}

func TestDamageCostsOneTensor(t *testing.T) {
	for bad, phrase := range map[string]string{
		view("0", 4, 1, []int64{4}, []int64{1}):                   "reaches beyond the 4 values",
		view("0", 4, 0, []int64{3, 3}, []int64{1 << 62, 1 << 62}): "reaches beyond",
		view("0", 4, 3, []int64{2}, []int64{-1}):                  "negative",
		view("0", 4, 0, []int64{1 << 40, 1 << 40}, []int64{0, 0}): "impossible shape",
		view("0", 4, 0, []int64{2, 2}, []int64{1}):                "impossible shape",
		view("0", 4, 0, []int64{1 << 40}, []int64{0}):             "repeats its values",
		view("other", 4, 0, []int64{4}, []int64{1}):               `"other" cannot be found`,
		"ctorch._utils\n_rebuild_tensor_v2\n)R":                   "arguments",
	} {
		contents := arraytest.Open(t, Container, memory(legacyFile(dictOf("bad", bad, "good", vector(4)), 4)))
		arraytest.CompareOne(t, contents.Tensors[1], arraytest.Array{Shape: tensor.Shape{4}, Values: make([]float64, 4)})
		if len(contents.Findings) != 1 || contents.Findings[0].Severity != format.Damage || contents.Findings[0].Tensor != "bad" {
			t.Fatalf("%s: %+v", phrase, contents.Findings)
		}
		testkit.WantError(t, contents.Findings[0].Fault, phrase)
		testkit.WantError(t, tensor.WhyUnreadable(contents.Tensors[0].Tensor), phrase)
	}
	longer := arraytest.Open(t, Container, memory(legacyFile(vector(4), 5)))
	testkit.WantError(t, tensor.WhyUnreadable(longer.Tensors[0].Tensor), "has not the length")
}

func TestACutOffFileKeepsItsWholeTensors(t *testing.T) {
	for name, kind := range map[string]string{"dtypes.pt": "dtypes", "views.legacy.pt": "views", "views.deflated.pt": "views"} {
		data, want := arraytest.Fixture(t, name), arraytest.Expected(t)[kind]
		counts := map[int]bool{}
		for length := 1; length < len(data); length += 7 {
			contents, err := arraytest.Read(t, Container, storage.NewMemoryFile(name, data[:length]))
			if err != nil {
				continue
			}
			whole := 0
			for _, named := range contents.Tensors {
				if tensor.WhyUnreadable(named.Tensor) == nil {
					arraytest.CompareOne(t, named, want[named.Name])
					whole++
				}
			}
			counts[whole] = true
			if len(contents.Findings) != 1 || (contents.Findings[0].Severity == format.Damage) != (whole < len(want)) {
				t.Fatalf("%s cut at %d has %d whole tensors, and %+v", name, length, whole, contents.Findings)
			}
			testkit.WantError(t, contents.Findings[0].Fault, "cut off")
		}
		if len(counts) < 3 {
			t.Errorf("%s: the numbers of whole tensors were only %v", name, counts)
		}
	}
}

func TestARemoteZipListsInFourRequests(t *testing.T) {
	const tensors, values = 200, 5000
	files := map[string][]byte{"m/byteorder": []byte("little")}
	var pairs []string
	for i := range tensors {
		key := fmt.Sprint(i)
		files["m/data/"+key] = testkit.F32("", nil, testkit.Normal(uint64(i), values)...).Data
		pairs = append(pairs, key, view(key, values, 0, []int64{values}, []int64{1}))
	}
	files["m/data.pkl"] = []byte(dictOf(pairs...) + ".")
	remote := arraytest.NewRemote("remote.pt", arraytest.Zip(t, zip.Store, files))
	contents := arraytest.Open(t, Container, remote)
	listing, bytes := remote.Traffic()
	if listing > 4 || bytes > 100<<10 {
		t.Errorf("%d requests for %d bytes", listing, bytes)
	}
	one := arraytest.Find(t, contents, "123").Tensor
	if one.Cost().Remote < 4*values {
		t.Errorf("%d bytes are remote", one.Cost().Remote)
	}
	testkit.Check(t, one.Fetch(t.Context()))
	scalar, err := one.Scalar(t.Context(), 7)
	requests, _ := remote.Traffic()
	if err != nil || scalar.Value != float64(testkit.Normal(123, values)[7]) || requests != listing+1 || one.Cost().Remote != 0 {
		t.Errorf("%v, %v after %d more requests", scalar.Value, err, requests-listing)
	}
}

func TestARemoteLegacyFileListsFromItsStart(t *testing.T) {
	remote := arraytest.NewRemote("remote.pt", []byte(legacyFile(vector(1e5), 1e5)))
	arraytest.Open(t, Container, remote)
	if requests, bytes := remote.Traffic(); requests > 2 || bytes > 8<<10 {
		t.Errorf("%d requests for %d bytes", requests, bytes)
	}
}
