package workspace_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/storage/object"
	"tensormorph/internal/storage/object/objecttest"
	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
	"tensormorph/internal/workspace"
)

// upload puts a model of two shards at s3://models/NAME, and returns a folder with the same files.
func upload(t *testing.T, server *objecttest.Server, name string, seed uint64) (folder string) {
	const shard = "model-0000%d-of-00002.safetensors"
	files := map[string][]byte{
		fmt.Sprintf(shard, 1): testkit.Safetensors(normalMatrix("a", seed, 300, 300), normalMatrix("b", seed+1, 300, 300)),
		fmt.Sprintf(shard, 2): testkit.Safetensors(normalMatrix("c", seed+2, 300, 300)),
		"config.json":         []byte(`{"model_type": "toy"}`),
		"model.safetensors.index.json": fmt.Appendf(nil,
			`{"weight_map": {"a": %[1]q, "b": %[1]q, "c": %q}}`, fmt.Sprintf(shard, 1), fmt.Sprintf(shard, 2)),
	}
	for path, content := range files {
		server.Put("models/"+name+"/"+path, content)
	}
	return testkit.Folder(t, files)
}

func eachFileUnder(t *testing.T, folder string, visit func(path string, content []byte)) {
	testkit.Check(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		visit(path, content)
		return err
	}))
}

func TestAModelAtAnAddressIsReadWithRestraint(t *testing.T) {
	server := objecttest.New(t)
	upload(t, server, "one", 1)
	index := "/models/one/model.safetensors.index.json"
	for _, ref := range []string{"s3://models/one", "s3:/" + index, server.URL + index} {
		w := newMachine(t).launch()
		m, err := w.Browse(t.Context(), ref)
		testkit.Check(t, err)
		for _, err := range look(t, m, "c") {
			if !errors.Is(err, workspace.ErrRemote) {
				t.Errorf("a look at remote values gives %v", err)
			}
		}
		// A note asks for a pin, and a pin must not hash what is remote.
		_, err = w.Desk().Edit(t.Context(), api.ProjectEdit{Model: m.ID(), After: api.ProjectContent{Notes: []api.Note{{Text: "x"}}}})
		testkit.Check(t, err)
		opening := w.Status().BytesFetched
		if m.Label != "one" || m.Config["model_type"] != "toy" || opening == 0 || opening > tensorBytes {
			t.Errorf("%s opens as %s with the config %v, from %d bytes", ref, m.Label, m.Config, opening)
		}
		stated := workspace.RemoteBytes(m.Graph.Tensors()[1:2])
		testkit.Check(t, m.Fetch(t.Context(), node(t, m, "b")))
		if fetched := w.Status().BytesFetched - opening; fetched != stated || look(t, m, "b") != [4]error{} {
			t.Errorf("fetched %d bytes of a stated %d", fetched, stated)
		}
	}
}

func TestALargeIndexOrDiffKeepsNoWeightsAndGivesTheLocalResult(t *testing.T) {
	server, machine := objecttest.New(t), newMachine(t)
	one, two := upload(t, server, "one", 1), upload(t, server, "two", 4)
	machine.settings.KeptDownload = 1
	w := machine.launch()
	wantStreamed := func(m *workspace.Model, read func()) {
		t.Helper()
		stated, before := workspace.RemoteBytes(m.Graph.Tensors()), w.Status().BytesFetched
		read()
		var kept int
		eachFileUnder(t, filepath.Join(machine.settings.CacheDir, "hub-ranges"), func(_ string, content []byte) { kept += len(content) })
		if fetched := w.Status().BytesFetched - before; fetched != stated || kept > tensorBytes {
			t.Errorf("fetched %d bytes of a stated %d, and kept %d", fetched, stated, kept)
		}
	}

	m, err := w.Open(t.Context(), "s3://models/one")
	testkit.Check(t, err)
	wantStreamed(m, func() { testkit.Check(t, m.Index(t.Context(), m.Graph.Tensors())) })
	local := machine.open(one)
	testkit.Check(t, local.Index(t.Context(), local.Graph.Tensors()))
	got, err := m.Figures(t.Context(), node(t, m, "c"))
	testkit.Check(t, err)
	if want, _ := local.Figures(t.Context(), node(t, local, "c")); !reflect.DeepEqual(got, want) {
		t.Errorf("the figures are %+v, want %+v", got, want)
	}

	diffOf := func(pair *workspace.Model) any {
		request := workspace.DiffRequest{Depth: workspace.AllValues, Pictures: -1}
		diff, err := pair.Diff(t.Context(), request, func(tql.Cost) error { return nil })
		testkit.Check(t, err)
		return diff.Ranked()
	}
	pair, err := w.Open(t.Context(), "s3://models/one..s3://models/two")
	testkit.Check(t, err)
	wantStreamed(pair, func() {
		if !reflect.DeepEqual(diffOf(pair), diffOf(machine.open(workspace.PairRef(one, two)))) {
			t.Error("the streamed diff is not the local one")
		}
	})
}

func TestAShardThatIsReplacedDuringAnIndexIsAnError(t *testing.T) {
	server, machine := objecttest.New(t), newMachine(t)
	upload(t, server, "one", 1)
	m := machine.open("s3://models/one")
	testkit.Check(t, m.Index(t.Context(), m.Graph.Tensors()[:1]))
	upload(t, server, "one", 4)
	if err := m.Index(t.Context(), m.Graph.Tensors()); !errors.Is(err, object.ErrChanged) {
		t.Errorf("indexing gave %v", err)
	}
	if fresh := machine.open("s3://models/one"); len(fresh.Unindexed(fresh.Graph.Tensors())) != 3 {
		t.Error("the new weights have the figures of the old")
	}
}

func TestHashingRemoteWeightsAsksFirst(t *testing.T) {
	server, machine := objecttest.New(t), newMachine(t)
	folder, refusal := upload(t, server, "one", 1), errors.New("no")
	machine.settings.AllowHashing = func(string, int64) error { return refusal }
	if _, err := machine.open("s3://models/one").Pin(t.Context()); !errors.Is(err, refusal) {
		t.Errorf("pinning gave %v", err)
	}
	machine.settings.AllowHashing = nil
	got, err := machine.open("s3://models/one").Pin(t.Context())
	testkit.Check(t, err)
	if want, _ := machine.open(folder).Pin(t.Context()); got[0].Content != want[0].Content {
		t.Errorf("the pin is %+v, want %+v", got, want)
	}
}

func TestProjectsAndMorphsKeepAddressesAndNoSignature(t *testing.T) {
	server, machine, saved := objecttest.New(t), newMachine(t), t.TempDir()
	for seed, name := range []string{"one", "two"} {
		server.Put("models/"+name+"/"+weightsFile, testkit.Safetensors(normalMatrix(notedTensor, uint64(seed), 4, 4)))
	}
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		isSigned := r.Header.Get("Authorization") != "" || r.URL.RawQuery == "sig=hush+1"
		return !isSigned && objecttest.Refuse(w, r, http.StatusForbidden, "AccessDenied")
	})
	signed := server.URL + "/models/two/" + weightsFile + "?sig=hush+1"
	w := machine.launch()
	_, err := w.Browse(t.Context(), workspace.PairRef("s3://models/one", signed))
	testkit.Check(t, err)
	draft := machine.edit(w, api.MorphEdit{Recipe: recipeOf("s3://models/one", signed, meanNode)})
	_, err = draft.Materialise(t.Context(), api.MorphWrite{Folder: filepath.Join(saved, "out")}, func(int64) error { return nil })
	testkit.Check(t, err)
	if again := machine.edit(w, api.MorphEdit{Recipe: recipeOf("s3://models/one", w.Conceal(signed), meanNode)}); again.Ref != draft.Ref {
		t.Errorf("the draft's reference holds the signature: %s", draft.Ref)
	}
	testkit.Check(t, w.Close())

	path := machine.saveProject(filepath.Join(saved, "p"), api.Spot{Name: notedTensor}, "s3://models/one", signed).Path
	for _, folder := range []string{saved, machine.settings.CacheDir, machine.settings.ConfigDir} {
		eachFileUnder(t, folder, func(path string, content []byte) {
			if bytes.Contains(content, []byte("hush")) || bytes.Contains(content, []byte(objecttest.SecretKey)) {
				t.Errorf("%s holds a secret", path)
			}
		})
	}
	_, state := machine.openProject(path)
	last := len(state.Links) - 1
	if source := state.Content.Models[last-1].Sources[0]; source.URL != "s3://models/one/" || state.Links[last-1].Open == "" {
		t.Errorf("the source is %+v, and its link %+v", source, state.Links[last-1])
	}
	if problem := state.Links[last].Problem; problem == nil || !strings.Contains(problem.Cure, "presigned") {
		t.Errorf("an address without its signature gives %+v", problem)
	}
}
