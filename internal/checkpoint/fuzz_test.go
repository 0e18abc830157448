package checkpoint

import (
	"maps"
	"strings"
	"testing"
	"testing/fstest"

	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage"
	"tensormorph/internal/storage/hub"
	"tensormorph/internal/storage/object"
	"tensormorph/internal/storage/remote"
	"tensormorph/internal/storage/vcs"
	"tensormorph/internal/testkit"
	"tensormorph/internal/testkit/fuzzkit"
)

// FuzzFolder opens sound shards with any index, config.json and model card beside them.
func FuzzFolder(f *testing.F) {
	const index = `{"metadata": {"total_size": 12}, "weight_map": {"model.embed_tokens.weight": "a.safetensors",
		"model.layers.0.self_attn.qkv_proj.weight": "./b.safetensors"}}`
	config := fuzzkit.Seeds(f, "../demo/q4/config.json")[0]
	f.Add([]byte(index), config, fuzzkit.Seeds(f, "../demo/q4/README.md")[0], []byte{})
	f.Add([]byte(index), []byte("\ufeff"+`{"model_type": "phi3", "num_attention_heads": 2, "num_key_value_heads": 1, "x": [NaN, -Infinity]}`),
		[]byte("---\r\nbase_model:\r\n- &a org/a # why\r\n- *a\r\nlicense: !!str |\r\n  mit\r\ntags: [a, {b: 1.10}, 'c']\r\n---\r\n"), []byte{})
	zeros := func(name string, rows, cols int64) *fstest.MapFile {
		return &fstest.MapFile{Data: testkit.Safetensors(testkit.F32(name, []int64{rows, cols}, make([]float32, rows*cols)...))}
	}
	a, b := zeros("model.embed_tokens.weight", 6, 4), zeros("model.layers.0.self_attn.qkv_proj.weight", 8, 4)
	scheduler := schedule.New(1, 64<<20)
	f.Fuzz(func(t *testing.T, index, config, card, swaps []byte) {
		config = fuzzkit.Swapped(config, swaps)
		fuzzkit.LimitMemory(t, len(index)+len(config)+len(card))
		checkPlainIndexReader(t, index)
		from := &source{ref: func(path string) string { return "model/" + path }, tree: storage.Builtin{Label: "model", Files: fstest.MapFS{
			"a.safetensors": a, "b.safetensors": b,
			"model.safetensors.index.json": {Data: index}, configFile: {Data: config}, cardFile: {Data: card},
		}}}
		c := &Checkpoint{}
		if fuzzkit.Refused(t, c.read(t.Context(), scheduler, from, storage.NewSpool(""))) {
			return
		}
		c.buildGraph()
		for _, finding := range c.Findings {
			fuzzkit.Refused(t, finding.Fault)
		}
		c.Graph.Root.Walk(func(node *model.Node) bool {
			if node.Values != nil {
				fuzzkit.ReadEnds(t, node.Tensor)
			}
			return true
		})
	})
}

func TestADeeplyNestedCardCostsLittle(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	for _, opening := range []string{"[ ", "- "} {
		readme := "---\n"
		for _, key := range cardKeys {
			readme += key + ":\n " + strings.Repeat(opening, 4000) + "\n"
		}
		fuzzkit.LimitMemory(t, 0)
		parseCard([]byte(readme + "---\n"))
	}
}

func checkPlainIndexReader(t *testing.T, index []byte) {
	plain := plainWeightMap(index)
	if plain == nil {
		return
	}
	want, err := anyWeightMap(storage.NewMemoryFile("index", index), index)
	if err != nil || !maps.Equal(maps.Collect(plain.All()), maps.Collect(want.All())) {
		t.Fatalf("the quick reader differs from encoding/json, whose error is %v", err)
	}
}

func TestAReferenceOfManyMarksCostsLittle(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	t.Cleanup(storage.HideDisk())
	fuzzkit.LimitMemory(t, 0)
	CutPair("?" + strings.Repeat("+http://a", mostAdapters) + strings.Repeat("..", 60))
}

// FuzzReference divides and parses a reference. It opens nothing, and no path is looked up.
func FuzzReference(f *testing.F) {
	for _, seed := range []string{
		"org/model@refs/pr/4:onnx/model.onnx", "https://huggingface.co/org/model/blob/refs%2Fpr%2F4/a.gguf?download=true",
		"demo:base..demo:tuned", `"./a b" .. org/base+org/adapter+org/other`, "git:models/a@main@{1}", "lob:.@HEAD~2",
		"org/base+run.tmrun@3", "demo:base+probe:llama:-@12", "s3://bucket/c++/model-*-of-00002.safetensors",
		"http://127.0.0.1/a.gguf?id=7&X-Amz-Signature=a+b..org/model", "org/model:folder /",
	} {
		f.Add(seed)
	}
	f.Cleanup(storage.HideDisk())
	f.Fuzz(func(t *testing.T, ref string) {
		fuzzkit.LimitMemory(t, len(ref))
		if a, b, isPair := CutPair(ref); isPair && (a == "" || b == "") {
			t.Fatalf("a pair of %q and %q", a, b)
		}
		CutRun(ref)
		CutProbe(ref)
		IsPath(ref)
		SplitAdapters(Unwrap(ref))
		Opener{Objects: object.NewClient(remote.Options{})}.Conceal(ref)
		if parsed, err := hub.ParseRef(ref); !fuzzkit.Refused(t, err) {
			if again, err := hub.ParseRef(parsed.String()); again != parsed {
				t.Fatalf("%#v is spelt %q, which reads as %#v (%v)", parsed, parsed, again, err)
			}
		}
		if !vcs.IsRef(ref) {
			return
		}
		if parsed, err := vcs.ParseRef(ref); !fuzzkit.Refused(t, err) {
			if again, err := vcs.ParseRef(parsed.String()); again != parsed {
				t.Fatalf("%#v is spelt %q, which reads as %#v (%v)", parsed, parsed, again, err)
			}
		}
	})
}
