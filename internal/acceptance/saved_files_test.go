package acceptance

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"tensormorph/internal/api"
	"tensormorph/internal/testkit"
)

const (
	embeddingName  = "model.embed_tokens.weight"
	projectionName = "model.layers.0.self_attn.q_proj.weight"
)

func noiseOf(seed uint64, name string, rows, cols int64) testkit.Tensor {
	return testkit.F32(name, []int64{rows, cols}, testkit.Normal(seed, rows*cols)...)
}

// smallWeights are those of a sharded base, a fine-tune and an adapter.
func smallWeights() map[string][]byte {
	const adapted = "base_model.model.model.layers.0.self_attn.q_proj"
	return map[string][]byte{
		"base/model-00001-of-00002.safetensors": testkit.Safetensors(noiseOf(1, embeddingName, 4, 8)),
		"base/model-00002-of-00002.safetensors": testkit.Safetensors(noiseOf(2, projectionName, 8, 8)),
		"tuned/model.safetensors":               testkit.Safetensors(noiseOf(3, embeddingName, 4, 8), noiseOf(4, projectionName, 8, 8)),
		"lora/adapter_model.safetensors": testkit.Safetensors(
			noiseOf(5, adapted+".lora_A.weight", 2, 8), noiseOf(6, adapted+".lora_B.weight", 8, 2)),
	}
}

const smallConfig = `{
  "model_type": "llama", "hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2,
  "time_step_limit": [-Infinity, Infinity], "loss": NaN, "note": "NaN \"Infinity\" café 模型"
}
`

// smallTexts go with smallWeights: one of each kind of text that a user hands over.
var smallTexts = map[string]string{
	"base/config.json":  smallConfig,
	"tuned/config.json": smallConfig,
	"base/model.safetensors.index.json": `{"metadata": {"total_size": NaN},` + "\n" + `"weight_map": {` +
		`"` + embeddingName + `": "model-00001-of-00002.safetensors", "` + projectionName + `": "model-00002-of-00002.safetensors"}}`,
	"base/README.md":             "---\nlicense: café\ntags:\n- 模型\n---\n# A model\n",
	"base/tokenizer.json":        `{"model": {"vocab": {"a": 0, "b": 1, "café": 2, "模型": 3}}}`,
	"base/tokenizer_config.json": `{"bos_token": "café"}`,
	"base/chat_template.jinja":   "{{ 模型 }}",
	"tuned/vocab.txt":            "a\nb\ncafé\n模型\n",
	"tuned/quantize_config.json": `{"note": "café",` + "\n" + `"damp_percent": NaN}`,
	"lora/adapter_config.json":   `{"peft_type": "LORA",` + "\n" + `"r": 2, "lora_alpha": 6, "target_modules": ["q_proj"]}`,
	"merge.yml":                  "# café\nmerge_method: linear\nmodels:\n- model: ./base\n- model: ./tuned\nparameters:\n  weight: 1\n",
	"recipe.json": `{"format": "tmorph-recipe", "version": 1, "name": "模型",` + "\n" +
		`"inputs": {"a": {"model": "./base+./lora"}, "b": {"model": "./merge.yml"}},` + "\n" +
		`"nodes": {"mix": {"op": "linear", "params": {"weight": 1}, "of": [{"from": "a"}, {"from": "b"}]}}}`,
	"mapping.json": `{"version": 1,` + "\n" + `"overrides": [{"a": "` + embeddingName + `", "b": ""}]}`,
	"rules.tql":    "# café\nwarning large: 模型\n  tensor.absmax > 1 # so both\n  and tensor.name like \"*q_proj*\"\n",
	"query.tql":    "# café\ntensor.absmax > 1 # so both\n| select tensor.rms as \"模型\"\n",
	"queries.txt":  "tensor.rank == 2 | select tensor.rms\n# café\ntop 1 by tensor.absmax | select tensor.max\n",
	"study.tmproj": `{"format": "tmproj", "version": 1,` + "\n" + `"models": [{"id": "m", "label": "模型", "sources": [{"path": "base"}]}]}`,
	"token.txt":    "open-sesame\n",
	"author.pub":   "-----BEGIN PUBLIC KEY-----\nMCowBQYDK2VwAyEAWKIqtIYuJiU1oinkVqKQbul+DirnkE0lA1BLI0Mj+fM=\n-----END PUBLIC KEY-----\n",
}

// withFiles puts smallWeights and smallTexts into a folder of the home.
func (p *program) withFiles(folder string, save func(text string) []byte) *program {
	files := smallWeights()
	for name, content := range smallTexts {
		files[name] = save(content)
	}
	for name, content := range files {
		testkit.Write(p.t, p.file(folder+name), content)
	}
	return p
}

// throughShell returns the program as a line of sh starts it, in which "$@" is the command.
func (p *program) throughShell(line string, args ...string) (*program, []string) {
	shell := *p
	shell.path = "sh"
	return &shell, append([]string{"-c", line, "sh", p.path}, args...)
}

func asUTF8(text string) []byte { return []byte(text) }

func asUTF16(order unicode.Endianness, mark unicode.BOMPolicy, text string) []byte {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().Bytes([]byte(text))
	return encoded
}

// readings use every one of smallTexts. Each shows phrases that come from what it read.
var readings = []struct {
	name   string
	result func(p *program) string
	shows  []string
}{
	{"config, index, card and adapter", printedBy("info", "base+lora", "--json"), []string{`NaN \"Infinity\" café`, `"loss": null`, `"license"`, `"lora_alpha": 6`}},
	{"tokenizer", printedBy("render", "base", "embed.token", "--format", "svg", "-o", "-"), []string{"café"}},
	{"list of tokens", printedBy("render", "tuned", "embed.token", "--format", "svg", "-o", "-"), []string{"café"}},
	{"mapping", printedBy("diff", "base", "tuned", "--mapping", "mapping.json", "--json"), []string{"only_in_a"}},
	{"rules", printedBy("validate", "base", "--rules", "rules.tql"), []string{"large", "模型"}},
	{"query", printedBy("query", "base", "--file", "query.tql"), []string{"模型"}},
	{"key", printedBy("plugin", "trust", "author.pub"), []string{"The fingerprint of author.pub"}},
	{"standard input", queriesOnInput, []string{"rms", "max"}},
	{"recipe, YAML and what they pass on", filesOfMorph, []string{"{{ 模型 }}", "-Infinity", `"loss": NaN`}},
	{"project and token", servedProject, []string{"模型", "token=open-sesame"}},
}

func printedBy(args ...string) func(p *program) string {
	return func(p *program) string {
		result := p.run(args...)
		return result.stdout + result.stderr
	}
}

func queriesOnInput(p *program) string {
	shell, args := p.throughShell(`exec "$@" <queries.txt`, "query", "base")
	return shell.succeed(args...)
}

func filesOfMorph(p *program) (written string) {
	p.succeed("morph", "recipe.json", "-o", "merged")
	for _, name := range []string{"model.safetensors", "config.json", "tokenizer.json", "tokenizer_config.json", "chat_template.jinja"} {
		content, err := os.ReadFile(p.file("merged/" + name))
		testkit.Check(p.t, err)
		written += string(content)
	}
	return written
}

func servedProject(p *program) string {
	server, address := p.serve("study.tmproj", "--token-file", "token.txt")
	defer server.kill()
	var project api.Project
	testkit.Check(p.t, askServer(address, "/internal/project", nil, &project))
	content, _ := json.Marshal(project.Content)
	return string(content) + regexp.MustCompile(`token=[^&#]*`).FindString(address)
}

func TestFilesAsPeopleSaveThemGiveTheSameResults(t *testing.T) {
	withLineEnds := func(end, text string) string { return strings.ReplaceAll(text, "\n", end) }
	ways := map[string]func(text string) []byte{
		"a mark and CRLF": func(text string) []byte { return asUTF8("\uFEFF" + withLineEnds("\r\n", text)) },
		"UTF-16 as PowerShell's": func(text string) []byte {
			return asUTF16(unicode.LittleEndian, unicode.UseBOM, withLineEnds("\r\n", text))
		},
		"big-endian, unmarked, CR": func(text string) []byte {
			return asUTF16(unicode.BigEndian, unicode.IgnoreBOM, withLineEnds("\r", text))
		},
	}
	resultsOf := func(p *program) (results []string) {
		for _, reading := range readings {
			results = append(results, strings.ReplaceAll(reading.result(p), p.home, "HOME"))
		}
		return results
	}
	clean := resultsOf(newProgram(t).withFiles("", asUTF8))
	for i, reading := range readings {
		for _, phrase := range reading.shows {
			if !strings.Contains(clean[i], phrase) || strings.Contains(clean[i], "tmorph: warning") {
				t.Fatalf("%s: clean files give a warning, or no %q: %.2000s", reading.name, phrase, clean[i])
			}
		}
	}
	for way, save := range ways {
		t.Run(way, func(t *testing.T) {
			for i, result := range resultsOf(newProgram(t).withFiles("", save)) {
				if result != clean[i] {
					t.Errorf("%s: got %.1000q\nwant %.1000q", readings[i].name, result, clean[i])
				}
			}
		})
	}
}

func TestAnAdapterWhoseConfigIsDamagedSaysSo(t *testing.T) {
	p := newProgram(t).withFiles("", asUTF8)
	testkit.Write(t, p.file("lora/adapter_config.json"), []byte("{\"r\": 2,\n}"))
	p.fail([]string{"info", "base+lora"}, "adapter_config.json: not valid JSON at line 2")
	testkit.Write(t, p.file("lora/adapter_config.json"), []byte(`{"peft_type": "LORA", "r": 2, "lora_alpha": NaN}`))
	p.fail([]string{"info", "base+lora"}, "lora_alpha is not a finite number")
}
