package form_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/morph/form/formtest"
	"tensormorph/internal/storage/hub"
	"tensormorph/internal/storage/hub/hubtest"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func withWeights(texts map[string]string) files {
	all := files{"model.safetensors": testkit.Safetensors(testkit.F32("w", []int64{2}, 1, 2))}
	for name, text := range texts {
		all[name] = []byte(text)
	}
	return all
}

func beside(t *testing.T, texts map[string]string) *form.Model {
	t.Helper()
	return open(t, testkit.Folder(t, withWeights(texts)))
}

func wantCompanions(t *testing.T, m *form.Model, want map[string]string) {
	t.Helper()
	got, err := m.Companions(t.Context())
	testkit.Check(t, err)
	if !maps.EqualFunc(got, want, func(data []byte, text string) bool { return string(data) == text }) {
		t.Errorf("the files are\n%q, want\n%q", got, want)
	}
}

func TestTheConfigKeepsItsOrderAndItsSpelling(t *testing.T) {
	contents := beside(t, map[string]string{"config.json": "\ufeff" + `{"z": 1.0, "eps": 1e-05, "big": 9007199254740993,
		"limit": [0.0, Infinity], "scale": 2.0, "count": 3, "word": "<NaN é>", "torch_dtype": "float32", "none": {},
		"_name_or_path": "parent", "quantization_config": {"bits": 4},
		"text_config": {"dtype": "float32", "quantization": {"bits": 4}}, "other": {"dtype": "int8"}}`}).Contents
	contents.Config = maps.Clone(contents.Config)
	maps.Copy(contents.Config, map[string]any{"scale": 4.0, "count": 5.0, "rope_theta": 100.0, "depth": 7.0})
	contents.Tensors = slices.Clone(contents.Tensors)
	contents.Tensors[0].WrittenAs = tensor.BF16

	got := strings.Join(strings.Fields(formtest.Written(t, form.New(contents), form.ConfigFile)), " ")
	want := `{ "z": 1.0, "eps": 1e-05, "big": 9007199254740993, "limit": [ 0.0, Infinity ], "scale": 4.0, "count": 5, ` +
		`"word": "<NaN é>", "torch_dtype": "bfloat16", "none": {}, "text_config": { "dtype": "bfloat16" }, ` +
		`"other": { "dtype": "int8" }, "depth": 7, "rope_theta": 100.0 }`
	if got != want {
		t.Errorf("it is\n%s, want\n%s", got, want)
	}
}

func TestWhichFilesAreCarried(t *testing.T) {
	always := []string{"config.json", "generation_config.json", "preprocessor_config.json", "spiece.model", "tokenizer_config.json"}
	for name, c := range map[string]struct {
		config        string
		carried, left []string
	}{
		"plain":               {`{}`, []string{"additional_chat_templates/tools.jinja"}, []string{"README.md", "train.py", "old/vocab.txt"}},
		"custom code":         {`{"auto_map": {"AutoModel": "net.Net"}}`, []string{"net.py", "layers.py"}, []string{"scripts/train.py"}},
		"sentences":           {`{}`, []string{"modules.json", "1_Pooling/config.json"}, nil},
		"with a dense module": {`{}`, nil, []string{"modules.json", "1_Pooling/config.json", "2_Dense/config.json"}},
	} {
		texts := map[string]string{}
		for _, path := range slices.Concat(always, c.carried, c.left) {
			texts[path] = c.config
		}
		written, err := beside(t, texts).Companions(t.Context())
		testkit.Check(t, err)
		if got := slices.Sorted(maps.Keys(written)); !slices.Equal(got, slices.Sorted(slices.Values(slices.Concat(always, c.carried)))) {
			t.Errorf("%s carries %q", name, got)
		}
	}
}

func TestAPointerIsNotCarriedForATokenizer(t *testing.T) {
	_, err := beside(t, map[string]string{"tokenizer.model": "version https://git-lfs.github.com/spec/v1\n"}).Companions(t.Context())
	testkit.WantError(t, err, "tokenizer.model", "git lfs pull")
}

func TestFilesAreDownloadedOnlyToBeWritten(t *testing.T) {
	server := hubtest.New(t)
	server.Repo("org/model").Commit(withWeights(map[string]string{"tokenizer.json": "tokens", "chat_template.jinja": "chat"}))
	client := hub.NewClient(hub.Settings{Endpoint: server.URL, CacheDir: t.TempDir()}, t.TempDir(), nil)
	m, _ := formtest.OpenWith(t, checkpoint.Opener{Hub: client}, "input", "org/model")
	m = form.WithChatTemplate(m, []*form.Model{m}, form.CommonestTemplate)
	if server.BytesOf("tokenizer.json")+server.BytesOf("chat_template.jinja") > 0 {
		t.Error("opening it downloaded its tokenizer")
	}
	wantCompanions(t, m, map[string]string{"tokenizer.json": "tokens", "chat_template.jinja": "chat"})
}

func TestChatTemplates(t *testing.T) {
	none := beside(t, nil)
	inline := beside(t, map[string]string{"tokenizer_config.json": `{"chat_template": "rare"}`})
	file := beside(t, map[string]string{"chat_template.jinja": "usual", "tokenizer_config.json": `{"chat_template": "rare"}`})
	named := beside(t, map[string]string{
		"tokenizer_config.json": `{"chat_template": [{"name": "tools", "template": "x"}, {"name": "default", "template": "usual"}]}`,
	})
	for want, m := range map[string]*form.Model{
		"usual": form.WithChatTemplate(inline, []*form.Model{none, none, none, inline, file, named}, form.CommonestTemplate),
		"rare":  form.WithChatTemplate(named, []*form.Model{inline, file}, form.CommonestTemplate),
		"given": form.WithChatTemplate(file, nil, "given"),
	} {
		wantCompanions(t, m, map[string]string{
			"chat_template.jinja": want, "tokenizer_config.json": "{\n  \"chat_template\": \"" + want + "\"\n}\n",
		})
	}
	wantCompanions(t, form.WithChatTemplate(none, []*form.Model{none}, form.CommonestTemplate), nil)
}
