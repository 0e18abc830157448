package checkpoint_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/format"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage/hub"
	"tensormorph/internal/storage/hub/hubtest"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

const (
	indexFile   = "model.safetensors.index.json"
	firstShard  = "model-00001-of-00002.safetensors"
	secondShard = "model-00002-of-00002.safetensors"
)

type files = map[string][]byte

func weights(names ...string) []byte {
	var tensors []testkit.Tensor
	for _, name := range names {
		tensors = append(tensors, testkit.F32(name, []int64{2}, 1, 2))
	}
	return testkit.Safetensors(tensors...)
}

func indexOf(shardOf map[string]string) []byte {
	encoded, _ := json.Marshal(map[string]any{"weight_map": shardOf})
	return encoded
}

func sharded() files {
	return files{
		indexFile:   indexOf(map[string]string{"a": firstShard, "b": secondShard, "c": secondShard}),
		firstShard:  weights("a"),
		secondShard: weights("b", "c"),
	}
}

type fixture struct {
	*testing.T
	hub    *hubtest.Server
	opener checkpoint.Opener
}

func newFixture(t *testing.T) fixture {
	server := hubtest.New(t)
	client := hub.NewClient(hub.Settings{Endpoint: server.URL, CacheDir: t.TempDir()}, t.TempDir(), nil)
	return fixture{t, server, checkpoint.Opener{Hub: client, Scheduler: schedule.New(2, 1<<20)}}
}

func (f fixture) open(ref string) *checkpoint.Checkpoint {
	f.Helper()
	opened, err := f.opener.Open(f.Context(), ref)
	testkit.Check(f, err)
	f.Cleanup(func() { _ = opened.Close() })
	return opened
}

func (f fixture) refuse(ref string, phrases ...string) {
	f.Helper()
	_, err := f.opener.Open(f.Context(), ref)
	testkit.WantError(f, err, phrases...)
}

// wantTensors takes sorted names, with a ! after those that cannot be read.
func wantTensors(t testing.TB, opened *checkpoint.Checkpoint, want string) {
	t.Helper()
	var names []string
	for _, node := range opened.Graph.Tensors() {
		if names = append(names, node.Name); tensor.WhyUnreadable(node.Tensor) != nil {
			names[len(names)-1] += "!"
		}
	}
	if slices.Sort(names); strings.Join(names, " ") != want {
		t.Errorf("%s holds %q, want %q", opened.Ref, names, want)
	}
}

func wantFinding(t testing.TB, opened *checkpoint.Checkpoint, severity format.Severity, phrase string) {
	t.Helper()
	if len(opened.Findings) != 1 || opened.Findings[0].Severity != severity {
		t.Fatalf("findings %v, want one %s with %q", opened.Findings, severity, phrase)
	}
	testkit.WantError(t, opened.Findings[0].Fault, phrase)
}

func TestEveryWayToNameALocalModel(t *testing.T) {
	f, folder := newFixture(t), testkit.Folder(t, sharded())
	t.Setenv("HOME", filepath.Dir(folder))
	t.Setenv("USERPROFILE", filepath.Dir(folder))
	t.Chdir(folder)
	for _, ref := range []string{folder, folder + "/", ".", indexFile, ` "` + folder + `" `, "~/" + filepath.Base(folder)} {
		opened := f.open(ref)
		wantTensors(t, opened, "a b c")
		if again := f.open(opened.Ref); !filepath.IsAbs(opened.Ref) || again.Fingerprint != opened.Fingerprint {
			t.Errorf("%q opens as %q, and that as %q", ref, opened.Ref, again.Ref)
		}
		if len(opened.Findings) > 0 || len(opened.Choices) != 1 {
			t.Errorf("%q has findings %v and choices %v", ref, opened.Findings, opened.Choices)
		}
	}
	wantTensors(t, f.open(secondShard), "b c")
	wantFinding(t, f.open(secondShard), format.Warning, "one shard of 2")
}

func TestLocalPathWinsAndMistypedPathsStayOffTheHub(t *testing.T) {
	f := newFixture(t)
	f.hub.Repo("org/model").Commit(hubtest.Files{"model.safetensors": weights("remote")})
	t.Chdir(testkit.Folder(t, files{"org/model/blob": weights("local"), "org/model/model.safetensors": weights("local")}))
	wantTensors(t, f.open("org/model"), "local")
	wantTensors(t, f.open("org/model/blob"), "local")
	for _, ref := range []string{"./gpt2", "/no/such", "org/modle.safetensors", "a/b/c"} {
		f.refuse(ref, ref, "no such file")
	}
	f.refuse("demo:bass", "demo:base")
	f.refuse("ftp://127.0.0.1/model", "not on huggingface.co")
	if asked := f.hub.Requests(); len(asked) > 0 {
		t.Errorf("asked the Hub: %v", asked)
	}
	f.refuse("org/modle", "no such file or folder here", "no such repository")
}

func TestDefaultAmongSeveral(t *testing.T) {
	for want, others := range map[string][]string{
		"model.safetensors":                        {"model.fp16.safetensors", "consolidated.safetensors", "onnx/model.safetensors"},
		"adapter_model.safetensors":                {"optimizer.safetensors", "checkpoint-5/adapter_model.safetensors"},
		"checkpoint-1000/model.safetensors":        {"checkpoint-500/model.safetensors", "checkpoint-900/model.safetensors"},
		"unet/diffusion_pytorch_model.safetensors": {"text_encoder/model.safetensors", "offset_lora.safetensors"},
		"named.safetensors":                        {"model.safetensors"},
	} {
		content := files{want: weights("wanted"), "model_index.json": []byte("{}")}
		content["config.json"] = []byte(`{"transformers_weights": "named.safetensors"}`)
		for _, other := range others {
			content[other] = weights("others")
		}
		f := newFixture(t)
		f.hub.Repo("org/model").Commit(content)
		for _, ref := range []string{testkit.Folder(t, content), "org/model"} {
			opened := f.open(ref)
			if opened.Chosen != want || !opened.Guessed || len(opened.Choices) != 1+len(others) {
				t.Errorf("chose %s of %v, want %s", opened.Chosen, opened.Choices, want)
			}
			for _, choice := range opened.Choices {
				if picked := f.open(choice.Ref); picked.Guessed || !strings.HasSuffix(choice.Label, picked.Chosen) {
					t.Errorf("the choice %+v opens %s", choice, picked.Chosen)
				}
			}
		}
	}
}

func TestVariantsKeepTheirOwnShards(t *testing.T) {
	for index, shard := range map[string]string{
		"model.safetensors.index.fp16.json": "model.fp16-00001-of-00001.safetensors",
		"model.safetensors.fp16.index.json": "model-00001-of-00001.fp16.safetensors",
	} {
		content := sharded()
		content[index], content[shard] = indexOf(map[string]string{"half": shard}), weights("half")
		f := newFixture(t)
		opened := f.open(testkit.Folder(t, content))
		if wantTensors(t, opened, "a b c"); len(opened.Choices) != 2 {
			t.Fatalf("choices %v", opened.Choices)
		}
		wantTensors(t, f.open(opened.Choices[1].Ref), "half")
	}
}

func TestShardsThatAreNotAsTheIndexSays(t *testing.T) {
	stale := indexOf(map[string]string{"a": "model-00001-of-00009.safetensors"})
	for _, c := range []struct {
		changes  files // nil content deletes
		tensors  string
		severity format.Severity
		phrase   string
	}{
		{files{secondShard: nil}, "a b! c!", format.Damage, secondShard + ": this shard is missing"},
		{files{secondShard: []byte("<html>")}, "a b! c!", format.Damage, "HTML"},
		{files{secondShard: nil, indexFile: nil}, "a", format.Damage, "shard 2 is missing: only 1 of the 2"},
		{files{secondShard: weights("a", "b", "c")}, "a! b c", format.Damage, `duplicate of the tensor "a"`},
		{files{secondShard: weights("b")}, "a b", format.Warning, `"c", which no shard holds`},
		{files{firstShard: weights("a", "d")}, "a b c d", format.Warning, `leaves out the tensor "d"`},
		{files{indexFile: stale}, "a b c", format.Warning, "shards that are not there"},
		{files{"config.json": []byte("{\n\"a\": }")}, "a b c", format.Warning, "not valid JSON at line 2"},
	} {
		content := sharded()
		for name, changed := range c.changes {
			if content[name] = changed; changed == nil {
				delete(content, name)
			}
		}
		f := newFixture(t)
		f.hub.Repo("org/model").Commit(content)
		for _, ref := range []string{testkit.Folder(t, content), "org/model"} {
			opened := f.open(f.open(ref).Ref)
			wantTensors(t, opened, c.tensors)
			wantFinding(t, opened, c.severity, c.phrase)
		}
	}
}

func TestShardsWithoutAnIndexHaveAName(t *testing.T) {
	content := sharded()
	delete(content, indexFile)
	wantTensors(t, newFixture(t).open(filepath.Join(testkit.Folder(t, content), "model-*-of-00002.safetensors")), "a b c")
}

func TestIndexCannotLeaveItsFolder(t *testing.T) {
	f := newFixture(t)
	root := testkit.Folder(t, files{"outside.safetensors": weights("a"), "model/keep": {}})
	folder, outside := filepath.Join(root, "model"), filepath.Join(root, "outside.safetensors")
	testkit.Check(t, os.Symlink(outside, filepath.Join(folder, "link.safetensors")))
	for _, shard := range []string{"../outside.safetensors", `..\outside.safetensors`, outside, "link.safetensors"} {
		testkit.Write(t, filepath.Join(folder, indexFile), indexOf(map[string]string{"a": shard}))
		f.refuse(folder, "the model's folder")
	}
}

func TestSnapshotInTheHubsCacheOpensAsAFolder(t *testing.T) {
	repository := filepath.Join(t.TempDir(), "models--org--model")
	snapshot := filepath.Join(repository, "snapshots", "0123abc")
	testkit.Check(t, os.MkdirAll(snapshot, 0o755))
	for name, content := range sharded() {
		testkit.Write(t, filepath.Join(repository, "blobs", name+".blob"), content)
		testkit.Check(t, os.Symlink("../../blobs/"+name+".blob", filepath.Join(snapshot, name)))
	}
	for _, ref := range []string{snapshot, repository} {
		opened := newFixture(t).open(ref)
		if wantTensors(t, opened, "a b c"); !strings.HasPrefix(opened.Label, "org/model") {
			t.Errorf("labelled %q", opened.Label)
		}
	}
}

func TestJSONAsPeopleSaveIt(t *testing.T) {
	content := sharded()
	content["config.json"] = []byte("\xef\xbb\xbf{\r\n\"model_type\": \"NaN\", \"time_step_limit\": [0.0, Infinity]}\r\n")
	wide := []byte{0xff, 0xfe}
	for _, character := range content[indexFile] {
		wide = append(wide, character, 0)
	}
	content[indexFile] = wide
	opened := newFixture(t).open(testkit.Folder(t, content))
	if wantTensors(t, opened, "a b c"); len(opened.Findings) > 0 || opened.Graph.Architecture.Type != "NaN" {
		t.Errorf("findings %v, architecture %+v", opened.Findings, opened.Graph.Architecture)
	}
}

func TestPlacesWithNothingToOpen(t *testing.T) {
	f := newFixture(t)
	f.refuse(t.TempDir(), "holds no weights")
	f.refuse(testkit.Folder(t, files{"training_args.bin": {1}, "notes": {1}}), "holds no weights")
	f.refuse(filepath.Join(testkit.Folder(t, files{"config.json": []byte("{}")}), "config.json"), "not a shard index")
	f.refuse(testkit.Folder(t, files{indexFile: sharded()[indexFile]}), firstShard, "missing")
	f.hub.Repo("org/model").Commit(sharded())
	f.refuse("org/model:typo.safetensors", "no such file")
}

func TestHubReferenceIsPinnedAndMayNameAFolder(t *testing.T) {
	f := newFixture(t)
	commit := f.hub.Repo("org/model").Commit(hubtest.Files{"model.safetensors": weights("top"), "vae/model.safetensors": weights("vae")})
	opened := f.open("https://huggingface.co/org/model/tree/main/vae")
	if wantTensors(t, opened, "vae"); opened.Ref != "org/model@"+commit+":vae/model.safetensors" || opened.Commit != commit {
		t.Errorf("opened as %s", opened.Ref)
	}
}
