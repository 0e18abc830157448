package workspace_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tensormorph/internal/api"
	"tensormorph/internal/storage/object/objecttest"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

const besideName = "model-all-of-00002.safetensors.tmindex"

var longAgo = time.Date(2020, 1, 2, 3, 4, 5, 678, time.UTC)

func setTime(t *testing.T, path string, when time.Time) {
	t.Helper()
	testkit.Check(t, os.Chtimes(path, when, when))
}

// indexedBeside returns a model's folder, and its files with the index among them.
func (m *machine) indexedBeside(forUpload bool) (folder string, files map[string][]byte) {
	files = travellingModel(2)
	folder = testkit.Folder(m, files)
	setTime(m.T, filepath.Join(folder, firstShard), longAgo)
	setTime(m.T, filepath.Join(folder, secondShard), longAgo)
	into := ""
	if forUpload {
		into = folder
	}
	_, err := m.elsewhere().open(folder).Publish(m.Context(), into, allowAll)
	testkit.Check(m, err)
	files[besideName] = contentOf(m.T, filepath.Join(folder, besideName))
	return folder, files
}

// wantIndex checks how many of the three tensors a model lacks, and what its facts say of why.
func wantIndex(t *testing.T, m *workspace.Model, lacking int, phrases ...string) {
	t.Helper()
	facts := fmt.Sprint(m.Describe().Facts)
	if got := len(m.Unindexed(m.Graph.Tensors())); got != lacking {
		t.Errorf("%d tensors lack figures, want %d: %s", got, lacking, facts)
	}
	for _, phrase := range phrases {
		if !strings.Contains(facts, phrase) {
			t.Errorf("%q is not among %s", phrase, facts)
		}
	}
}

func TestAnIndexBesideAModelIsBelievedOnlyWithEvidence(t *testing.T) {
	machine := newMachine(t)
	original, files := machine.indexedBeside(false)
	copyAt := func(weights, index time.Time) string {
		folder := testkit.Folder(t, files)
		setTime(t, filepath.Join(folder, firstShard), weights)
		setTime(t, filepath.Join(folder, secondShard), weights)
		setTime(t, filepath.Join(folder, besideName), index)
		return folder
	}
	later := time.Now().Add(time.Hour)
	wantIndex(t, machine.open(original), 0, "these very files")
	wantIndex(t, machine.open(copyAt(longAgo, later)), 0, "samples and file times")
	wantIndex(t, machine.open(copyAt(longAgo.Truncate(time.Second), later)), 0)
	wantIndex(t, machine.open(copyAt(later, later.Add(time.Second))), 0)
	wantIndex(t, machine.open(copyAt(later.Add(time.Second), later)), 3, "--join")
	wantIndex(t, machine.open(copyAt(longAgo.Add(time.Hour), later)), 3, "--join") // some other old file

	tuned := copyAt(longAgo, later)
	testkit.Write(t, filepath.Join(tuned, secondShard), travellingModel(7)[secondShard])
	setTime(t, filepath.Join(tuned, secondShard), longAgo)
	wantIndex(t, machine.open(tuned), 1, "for 1 of 2 files", secondShard+", which changed")

	editOneValue(t, filepath.Join(original, secondShard))
	wantIndex(t, machine.open(original), 1, secondShard+", which changed")
	setTime(t, filepath.Join(original, secondShard), longAgo)
	wantIndex(t, machine.open(original), 1)
}

func TestAnotherConfigGetsNoFiguresOfOtherParts(t *testing.T) {
	machine := newMachine(t)
	const qkv, config = "gpt_neox.layers.0.attention.query_key_value.weight", `{"model_type": "gpt_neox", "hidden_size": 4, "num_attention_heads": %d}`
	folder := testkit.Folder(t, map[string][]byte{weightsFile: testkit.Safetensors(normalMatrix(qkv, 1, 12, 4))})
	lackingWith := func(heads int) int {
		testkit.Write(t, filepath.Join(folder, "config.json"), fmt.Appendf(nil, config, heads))
		m := machine.open(folder)
		return len(m.Unindexed(node(t, m, qkv).Children))
	}
	before := lackingWith(2)
	_, err := machine.elsewhere().open(folder).Publish(t.Context(), "", allowAll)
	testkit.Check(t, err)
	// With other heads, q, k and v have the same names and shapes, and other rows.
	if same, other := lackingWith(2), lackingWith(4); before != 3 || same != 0 || other != 3 {
		t.Errorf("%d parts lack figures at first, %d with the index, and %d under another config", before, same, other)
	}
}

func TestAnIndexInDoubtCanBeAdopted(t *testing.T) {
	machine := newMachine(t)
	original, files := machine.indexedBeside(false)
	want, _ := entriesOf(t, machine.elsewhere().open(original))
	machine.hub.Repo("org/model").Commit(files)
	m := machine.open("org/model")
	wantIndex(t, m, 3, "--join "+m.Ref)
	_, err := joinFrom(t, m, m.Ref)
	testkit.Check(t, err)
	m = machine.open("org/model")
	if got, read := entriesOf(t, m); read > 0 || !bytes.Equal(got, want) {
		t.Errorf("%d bytes were left to read, or the index is another", read)
	}
	if _, doubts := m.PublishedIndexes(); doubts != nil {
		t.Errorf("it still says %v", doubts)
	}
	_, err = joinFrom(t, machine.open(testkit.Folder(t, travellingModel(7))), original)
	testkit.WantError(t, err, besideName, "other weights")
}

func TestAPublishedIndexServesAModelWhoseWeightsStayRemote(t *testing.T) {
	machine := newMachine(t)
	folder, files := machine.indexedBeside(true)
	testkit.Check(t, os.Remove(filepath.Join(folder, besideName)))
	local := machine.elsewhere().open(folder)
	machine.hub.Repo("org/model").Commit(files)
	m := machine.open("org/model")
	machine.hub.ClearLog()
	wantIndex(t, m, 0, "matched by SHA-256")

	see := func(m *workspace.Model) string {
		stack := node(t, m, stackName)
		figures, errFigures := m.Figures(t.Context(), stack.Children[4])
		patch, errPatch := m.Patch(t.Context(), stack, workspace.PatchPlace{Matrix: 4, RowLevel: 7, ColLevel: 7})
		norms, errNorms := m.Norms(t.Context(), stack, workspace.NormsRequest{Matrix: 4, Axis: "rows", Count: 128, Bins: 4})
		thumbnails, errThumbnails := m.Thumbnails(t.Context(), []api.ThumbnailQuery{{Address: stack.Address, MayRead: true}})
		testkit.Check(t, errors.Join(errFigures, errPatch, errNorms, errThumbnails))
		return fmt.Sprintf("%v %x %v %v %x", figureTexts(figures.Figures), patch, norms, thumbnails[0].State, thumbnails[0].Patch)
	}
	if got, want := see(m), see(local); got != want {
		t.Errorf("it shows\n%s, want\n%s", got, want)
	}
	if _, err := m.Patch(t.Context(), node(t, m, stackName), workspace.PatchPlace{RowLevel: 6, ColLevel: 7}); !errors.Is(err, workspace.ErrRemote) {
		t.Errorf("a finer level gives %v", err)
	}
	if weights := machine.hub.BytesOf(firstShard) + machine.hub.BytesOf(secondShard); weights > 0 {
		t.Errorf("%d bytes of weights were fetched", weights)
	}

	files[secondShard] = slices.Clone(files[secondShard])
	files[secondShard][len(files[secondShard])-4000] ^= 1
	machine.hub.Repo("org/edited").Commit(files)
	wantIndex(t, machine.open("org/edited"), 1, secondShard+", which changed")
}

func TestAnIndexOfObjectsHoldsUntilOneIsReplaced(t *testing.T) {
	server, machine := objecttest.New(t), newMachine(t)
	upload(t, server, "one", 1)
	done, err := machine.elsewhere().open("s3://models/one").Publish(t.Context(), t.TempDir(), allowAll)
	testkit.Check(t, err)
	server.Put("models/one/model.safetensors.tmindex", contentOf(t, done.File))
	wantIndex(t, machine.open("s3://models/one"), 0, "these very files")

	path := filepath.Join(upload(t, server, "one", 1), secondShard)
	editOneValue(t, path)
	server.Put("models/one/"+secondShard, contentOf(t, path))
	wantIndex(t, machine.open("s3://models/one"), 1, secondShard+", which changed")
}

func TestDamageToAPublishedIndexCostsOnlyTime(t *testing.T) {
	machine := newMachine(t)
	folder, files := machine.indexedBeside(true)
	see := func(m *workspace.Model) (string, error) {
		norms, err := m.Norms(t.Context(), node(t, m, stackName), workspace.NormsRequest{Matrix: 5, Axis: "rows", Count: 128, Bins: 4})
		figures, _ := m.Figures(t.Context(), node(t, m, stackName))
		return fmt.Sprint(norms.HighAt, figureTexts(figures.Figures)), err
	}
	want, err := see(machine.open(folder))
	testkit.Check(t, err)
	whole := files[besideName]
	entries, _ := entriesOf(t, machine.elsewhere().open(folder))
	const pageAtMost = 5000
	for _, at := range [][2]int{{len(whole) - 9, len(whole)}, {len(entries) - 50, len(entries)}, {0, 3}, {20, len(entries) - pageAtMost}} {
		files[besideName] = slices.Clone(whole)
		clear(files[besideName][at[0]:at[1]]) // in turn the manifest, the page, the version and the frames
		testkit.Write(t, filepath.Join(folder, besideName), files[besideName])
		if got, err := see(machine.elsewhere().open(folder)); got != want || err != nil {
			t.Errorf("damage at %d gives %s and %v, want %s", at, got, err, want)
		}
	}
	machine.hub.Repo("org/model").Commit(files)
	m := machine.open("org/model")
	machine.hub.ClearLog()
	if _, err := see(m); err == nil || machine.hub.BytesOf(secondShard) > 0 {
		t.Errorf("a damaged frame brought %d bytes of weights unasked, and %v", machine.hub.BytesOf(secondShard), err)
	}
}

func TestAnIndexIsUnderAHundredthOfASmallModel(t *testing.T) {
	var layer []testkit.Tensor // of SmolLM2-135M, whose narrow matrices have many norms for their size
	values := normalMatrix("", 1, 96, 96).Data
	var upperHalves []byte
	for value := range slices.Chunk(values, 4) {
		upperHalves = append(upperHalves, value[2:]...)
	}
	for i, rows := range []int64{576, 192, 192, 576, 1536, 1536, 1536} {
		data := bytes.Repeat(upperHalves, int(rows)*576*2/len(upperHalves))
		layer = append(layer, testkit.Tensor{Name: fmt.Sprint("w", i), DType: "BF16", Shape: []int64{rows, 576}, Data: data})
	}
	m := newMachine(t).openTensors(layer...)
	done, err := m.Publish(t.Context(), "", allowAll)
	testkit.Check(t, err)
	if size := int64(len(contentOf(t, done.File))); 100*size > m.Graph.Root.Bytes {
		t.Errorf("%d bytes for %d", size, m.Graph.Root.Bytes)
	}
}
