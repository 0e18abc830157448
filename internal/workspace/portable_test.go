package workspace_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/align"
	"tensormorph/internal/portable"
	"tensormorph/internal/storage"
	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
	"tensormorph/internal/workspace"
)

const (
	firstShard, secondShard = "model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors"
	stackName               = "model.layers.0.mlp.experts.gate_up_proj"
)

// travellingModel has plain matrices in one shard, and a stack of fused experts in the other. Seeds give equal headers.
func travellingModel(seed uint64) map[string][]byte {
	return map[string][]byte{
		"config.json": []byte(`{"model_type": "qwen3_moe", "hidden_size": 64, "num_experts": 6, "moe_intermediate_size": 64}`),
		firstShard: testkit.Safetensors(
			normalMatrix("model.embed_tokens.weight", 1, 200, 64), normalMatrix("model.layers.0.self_attn.q_proj.weight", seed, 192, 64),
		),
		secondShard: testkit.Safetensors(testkit.F32(stackName, []int64{6, 128, 64}, testkit.Normal(seed+1, 6*128*64)...)),
	}
}

func allowAll(tql.Cost) error { return nil }

// elsewhere is another machine that reaches the same Hub.
func (m *machine) elsewhere() *machine {
	other := *m
	other.settings.CacheDir, other.settings.Hub.CacheDir = m.TempDir(), m.TempDir()
	return &other
}

// writeParts has each part made by a machine of its own, which opens what ref gives it. It returns their folder.
func (m *machine) writeParts(count int64, ref func() string) (folder string, read []int64) {
	m.Helper()
	folder = m.TempDir()
	for number := range count {
		done, err := m.elsewhere().open(ref()).WritePart(m.Context(), workspace.Part{Number: number + 1, Count: count}, folder, allowAll)
		testkit.Check(m, err)
		read = append(read, done.BytesRead)
	}
	return folder, read
}

func joinFrom(t *testing.T, m *workspace.Model, folder string) (workspace.Joined, error) {
	return m.Join(t.Context(), workspace.JoinRequest{Folder: folder, Command: func(part string) string { return "again " + part }})
}

func contentOf(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	testkit.Check(t, err)
	return content
}

// entriesOf is every frame and every record of a model's index, and the bytes of weights that it still took.
func entriesOf(t *testing.T, m *workspace.Model) (entries []byte, read int64) {
	t.Helper()
	done, err := m.Publish(t.Context(), t.TempDir(), allowAll)
	testkit.Check(t, err)
	content := contentOf(t, done.File)
	trailer := len(content) - 4
	return content[:trailer-int(binary.LittleEndian.Uint32(content[trailer:]))], done.BytesRead
}

func TestJoinedIndexIsOneMachinesBitForBit(t *testing.T) {
	machine, files := newMachine(t), travellingModel(2)
	copyOfModel := func() string { return testkit.Folder(t, files) }
	alone := machine.elsewhere().open(copyOfModel())
	want, total := entriesOf(t, alone)
	if len(node(t, alone, stackName).Children) == 0 {
		t.Fatal("the stack has no parts, so nothing here tests them")
	}
	for _, count := range []int64{3, 11} { // the latter leaves some without work
		folder, read := machine.writeParts(count, copyOfModel)
		var sum int64
		for _, bytes := range read {
			sum += bytes
		}
		if sum != total || slices.Max(read) > total/count+200*64*4 {
			t.Errorf("the parts read %v of %d bytes", read, total)
		}
		m := machine.elsewhere().open(copyOfModel())
		_, err := joinFrom(t, m, folder)
		testkit.Check(t, err)
		if got, read := entriesOf(t, m); read > 0 || !bytes.Equal(got, want) {
			t.Errorf("%d parts left %d bytes to read, or give another index", count, read)
		}
	}
}

func TestAWorkerDownloadsOnlyItsShare(t *testing.T) {
	machine := newMachine(t)
	machine.hub.Repo("org/model").Commit(travellingModel(2))
	m := machine.open("org/model")
	machine.hub.ClearLog()
	done, err := m.WritePart(t.Context(), workspace.Part{Number: 4, Count: 4}, t.TempDir(), allowAll)
	testkit.Check(t, err)
	const twoExperts, samples = 2 * 128 * 64 * 4, 10 << 10
	if done.BytesRead != twoExperts || machine.hub.BytesOf(firstShard) > 0 || machine.hub.BytesOf(secondShard) > twoExperts+samples {
		t.Errorf("it read %d bytes, by %v", done.BytesRead, machine.hub.Requests())
	}
}

func diffJSON(t *testing.T, m *workspace.Model, allow func(tql.Cost) error) string {
	t.Helper()
	diff, err := m.Diff(t.Context(), workspace.DiffRequest{Pictures: workspace.NoPictures}, allow)
	testkit.Check(t, err)
	encoded, err := json.Marshal(diff.Tensors)
	testkit.Check(t, err)
	return string(encoded)
}

func TestJoinedDiffNeedsNoWeights(t *testing.T) {
	machine, base := newMachine(t), travellingModel(2)
	tuned := maps.Clone(base)
	tuned[secondShard] = travellingModel(7)[secondShard] // on the Hub the first shards are one file, and in copies two
	rounded := make([]byte, 0, 2*200*64)
	for value := range slices.Chunk(normalMatrix("", 1, 200, 64).Data, 4) {
		rounded = binary.LittleEndian.AppendUint16(rounded, uint16((binary.LittleEndian.Uint32(value)+0x8000)>>16))
	}
	narrowed := maps.Clone(base)
	narrowed[firstShard] = testkit.Safetensors(testkit.Tensor{Name: "model.embed_tokens.weight", DType: "BF16", Shape: []int64{200, 64}, Data: rounded})
	quantised := maps.Clone(base)
	quantised["config.json"] = []byte(`{"quantization": {"group_size": 64, "bits": 8}}`)
	codes := normalMatrix("model.embed_tokens.weight", 3, 200, 16)
	codes.DType = "U32"
	quantised[firstShard] = testkit.Safetensors(codes,
		normalMatrix("model.embed_tokens.scales", 4, 200, 1), normalMatrix("model.embed_tokens.biases", 5, 200, 1))
	machine.hub.Repo("org/base").Commit(base)
	for name, other := range map[string]map[string][]byte{"tuned": tuned, "narrowed": narrowed, "quantised": quantised} {
		machine.hub.Repo("org/" + name).Commit(other)
		copies := func() string { return workspace.PairRef(testkit.Folder(t, base), testkit.Folder(t, other)) }
		want := diffJSON(t, machine.elsewhere().open(copies()), allowAll)
		if strings.Contains(want, "bits_per_weight") != (name == "quantised") {
			t.Errorf("%s: the errors of quantisation are missing, or out of place: %s", name, want)
		}
		folder, _ := machine.writeParts(2, copies)

		m := machine.elsewhere().open("org/base..org/" + name)
		_, err := joinFrom(t, m, folder)
		testkit.Check(t, err)
		machine.hub.ClearLog()
		if got := diffJSON(t, m, allowAll); got != want || machine.hub.BytesServed() > 0 {
			t.Errorf("%s: after %v the report is\n%s, want\n%s", name, machine.hub.Requests(), got, want)
		}
	}
}

// rewriteManifest makes a part without entries, as another build would.
func rewriteManifest(t *testing.T, path string, change func(*portable.Manifest)) {
	r, err := portable.Open(t.Context(), storage.NewMemoryFile(path, contentOf(t, path)))
	testkit.Check(t, err)
	change(&r.Manifest)
	testkit.Check(t, portable.Write(path, r.Manifest, func(*portable.Writer) error { return nil }))
}

func TestABadPartIsRefusedByNameAndNothingIsJoined(t *testing.T) {
	machine := newMachine(t)
	own, tuned := testkit.Folder(t, travellingModel(2)), testkit.Folder(t, travellingModel(7))
	good, _ := machine.writeParts(2, func() string { return own })
	ofTuned, _ := machine.writeParts(2, func() string { return tuned })
	ofShard, _ := machine.writeParts(2, func() string { return filepath.Join(own, firstShard) })
	const first, last = "index-00001-of-00002.tmpart", "index-00002-of-00002.tmpart"
	content := contentOf(t, filepath.Join(good, last))
	becomes := func(content []byte) func(string) { return func(path string) { testkit.Write(t, path, content) } }
	flipped := slices.Clone(content)
	flipped[100] ^= 1
	for phrase, spoil := range map[string]func(path string){
		"is missing":        func(path string) { testkit.Check(t, os.Remove(path)) },
		"cut short":         becomes(content[:len(content)-1]),
		"damaged":           becomes(flipped),
		"other weights":     becomes(contentOf(t, filepath.Join(ofTuned, last))),
		"other tensors":     becomes(contentOf(t, filepath.Join(ofShard, last))),
		"holds part 1/2":    becomes(contentOf(t, filepath.Join(good, first))),
		"another format":    becomes(bytes.Replace(content, []byte("TMINDEX 1"), []byte("TMINDEX 9"), 1)),
		"version of tmorph": func(path string) { rewriteManifest(t, path, func(m *portable.Manifest) { m.Figures = "TMIDX 99" }) },
		"lacks a tensor":    func(path string) { rewriteManifest(t, path, func(*portable.Manifest) {}) },
	} {
		folder := testkit.Folder(t, map[string][]byte{first: contentOf(t, filepath.Join(good, first)), last: content})
		spoil(filepath.Join(folder, last))
		m := machine.open(own)
		_, err := joinFrom(t, m, folder)
		testkit.WantError(t, err, last, phrase, "`again 2/2`")
		if all := m.Graph.Tensors(); len(m.Unindexed(all)) < len(all) {
			t.Fatalf("%s: some was joined", phrase)
		}
		worker := machine.elsewhere().open(own)
		done, err := worker.WritePart(t.Context(), workspace.Part{Number: 2, Count: 2}, folder, allowAll)
		testkit.Check(t, err)
		if _, err := joinFrom(t, worker, folder); done.WasThere || err != nil {
			t.Errorf("%s: the command does not mend it: %v", phrase, err)
		}
	}
	testkit.Write(t, filepath.Join(good, "index-00001-of-00003.tmpart"), content)
	_, err := joinFrom(t, machine.open(own), good)
	testkit.WantError(t, err, "index-00001-of-00003.tmpart", "one of 3 parts")
}

func TestPartsOfAnotherMappingOrOfWeightsSinceEditedAreRefused(t *testing.T) {
	machine := newMachine(t)
	a, b := testkit.Folder(t, travellingModel(2)), testkit.Folder(t, travellingModel(7))
	folder, _ := machine.writeParts(1, func() string { return workspace.PairRef(a, b) })
	m, err := machine.launch().Compare(t.Context(), a, b, align.Options{SharedRows: true})
	testkit.Check(t, err)
	_, err = joinFrom(t, m, folder)
	testkit.WantError(t, err, "another --mapping")

	editOneValue(t, filepath.Join(b, secondShard))
	_, err = joinFrom(t, machine.open(workspace.PairRef(a, b)), folder)
	testkit.WantError(t, err, secondShard, "has changed since")
}

// editOneValue makes a NaN in place, where no sample lies.
func editOneValue(t *testing.T, path string) {
	content := contentOf(t, path)
	copy(content[len(content)-4000:], "\xff\xff\xff\xff")
	testkit.Write(t, path, content)
}

func TestPartsOfDifferentKernelsAreJoinedWithAWarning(t *testing.T) {
	machine := newMachine(t)
	ref := testkit.Folder(t, map[string][]byte{weightsFile: testkit.Safetensors(normalMatrix("a", 1, 4, 4))})
	folder, _ := machine.writeParts(2, func() string { return ref })
	rewriteManifest(t, filepath.Join(folder, "index-00001-of-00002.tmpart"), func(m *portable.Manifest) { m.Kernel = "abacus" })
	joined, err := joinFrom(t, machine.open(ref), folder)
	if err != nil || !strings.Contains(fmt.Sprint(joined.Warnings), "different kernels (abacus, cpu") {
		t.Errorf("%+v, %v", joined, err)
	}
}

func TestWeightsThatChangeUnderTheWorkAreAnErrorAndLeaveNothingWrong(t *testing.T) {
	for how, change := range map[string]func(path string){
		"shrinks":  func(path string) { testkit.Check(t, os.Truncate(path, 1000)) },
		"changes":  func(path string) { testkit.Write(t, path, travellingModel(7)[secondShard]) },
		"vanishes": func(path string) { testkit.Check(t, os.Remove(path)) },
	} {
		machine, folder, out := newMachine(t), testkit.Folder(t, travellingModel(2)), t.TempDir()
		setTime(t, filepath.Join(folder, secondShard), longAgo)
		m := machine.open(folder)
		_, err := m.WritePart(t.Context(), workspace.Part{Number: 1, Count: 1}, out, func(tql.Cost) error {
			change(filepath.Join(folder, secondShard))
			return nil
		})
		testkit.WantError(t, err, secondShard, "changed")
		_, err = m.Publish(t.Context(), out, allowAll)
		testkit.WantError(t, err, secondShard, "changed")
		if left, _ := fs.Glob(os.DirFS(out), "*"); len(left) > 0 {
			t.Errorf("a file that %s leaves %v", how, left)
		}
		testkit.Write(t, filepath.Join(folder, secondShard), travellingModel(7)[secondShard])
		got, _ := entriesOf(t, machine.open(folder))
		if want, _ := entriesOf(t, machine.elsewhere().open(folder)); !bytes.Equal(got, want) {
			t.Errorf("a file that %s leaves a wrong index", how)
		}
	}
}
