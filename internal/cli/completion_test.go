package cli

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"tensormorph/internal/testkit"
)

// enterCompletionFolder makes a user's folder the working one. Any request to the address that it returns fails the test.
func enterCompletionFolder(t *testing.T) (address string) {
	watch := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("completion asked for %s", r.URL) }))
	t.Cleanup(watch.Close)
	weights := testkit.Safetensors(testkit.F32("model.layers.0.self_attn.q_proj.weight", []int64{1, 2}, 1, 2),
		testkit.F32("model.layers.1.self_attn.q_proj.weight", []int64{1, 2}, 3, 4))
	folder := testkit.Folder(t, map[string][]byte{
		"my model/model.safetensors":      weights,
		"mine.safetensors":                weights,
		"odd.safetensors":                 nil,
		"posing\n:0.gguf":                 nil,
		"minutes.txt":                     nil,
		"mix.yml":                         []byte("merge_method: linear\nmodels:\n  - model: " + watch.URL + "/a.safetensors\n"),
		".hf/hub/models--org--cached/one": nil,
		".config/recent.json":             []byte(`[{"ref": "s3://bucket/key"}, {"ref": "/gone/model"}, {"ref": "org/cached@main"}]`),
	})
	t.Chdir(folder)
	for name, value := range map[string]string{
		"TMORPH_CACHE": filepath.Join(folder, ".cache"), "TMORPH_CONFIG": filepath.Join(folder, ".config"),
		"HF_HUB_CACHE": filepath.Join(folder, ".hf", "hub"), "HF_ENDPOINT": watch.URL, "HF_HUB_OFFLINE": "",
		"GORACE": "atexit_sleep_ms=0",
	} {
		t.Setenv(name, value)
	}
	return watch.URL
}

// completions has the choices, and last the directive to the shell.
func completions(t *testing.T, words ...string) []string {
	var printed bytes.Buffer
	root := freshRoot()
	root.SetOut(&printed)
	root.SetErr(io.Discard)
	root.SetArgs(append([]string{cobra.ShellCompNoDescRequestCmd}, words...))
	testkit.Check(t, root.ExecuteContext(t.Context()))
	return strings.Split(strings.TrimSpace(printed.String()), "\n")
}

func TestCompletion(t *testing.T) {
	address := enterCompletionFolder(t)
	const shellsFiles, done, goesOn, folders = ":0", ":4", ":6", ":16"
	for line, want := range map[string][]string{
		"info ":               {"mine.safetensors", "mix.yml", "my model/", "odd.safetensors", "demo:base", "demo:tuned", "demo:q4", "demo:run", "org/cached", "s3://bucket/key", goesOn},
		"info ./m":            {shellsFiles},
		"info minu":           {shellsFiles},
		"info demo:base ":     {done},
		"demo:base demo:t":    {"demo:tuned", done},
		"diff a b c d org/":   {"org/cached", done},
		"info demo:q4..mine":  {"demo:q4..mine.safetensors", done},
		"morph x --input a=o": {"a=odd.safetensors", "a=org/cached", done},

		"stats mine.safetensors layer.":                {"layer.0.", "layer.1.", goesOn},
		"export mine.safetensors layer.1.attn.q_proj.": {"layer.1.attn.q_proj.weight", done},
		"render mine.safetensors model.layers.1":       {"model.layers.1.", goesOn},
		"whatif mine.safetensors /layer/0/":            {"/layer/0/attn/", goesOn},
		"diff demo:base demo:q4 --only layer.0.at":     {"layer.0.attn_norm.", "layer.0.attn.", goesOn},

		"stats org/model ":                       {done},
		"stats mix.yml ":                         {done},
		"stats " + address + "/a.safetensors ":   {done},
		"stats demo:base.." + address + "/a.pt ": {done},
		"stats demo:base+" + address + "/a.pt ":  {done},

		"stats x --sort kurt":           {"kurtosis", done},
		"whatif x --scheme q4_k,nf":     {"q4_k,nf4", done},
		"diff a b --expect rounding,qu": {"rounding,quantization", done},
		"validate x --ignore dead":      {"dead-rows", done},
		"info x --backend c":            {"cpu", "cuda", done},
		"render x -o ":                  {shellsFiles},
		"index x --join ":               {folders},
		"render x --title ":             {done},
		"plugin new ":                   {"metric", "adapter", "probe", done},
		"help analyze sp":               {"spectrum", done},
		"open --read-only a b c demo:b": {"demo:base", done},
	} {
		if got := completions(t, strings.Split(line, " ")...); !slices.Equal(got, want) {
			t.Errorf("tmorph %s⇥ gives %q, want %q", line, got, want)
		}
	}
}

func TestEveryFlagThatListsItsValuesCompletesThem(t *testing.T) {
	enterCompletionFolder(t)
	list := regexp.MustCompile(`: (\w+)(?: \(the default\))?(?:, | or )\w`)
	for _, command := range everyCommand(freshRoot()) {
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			first := list.FindStringSubmatch(flag.Usage)
			if first == nil {
				return
			}
			words := slices.Concat(strings.Fields(command.CommandPath())[1:], []string{"--" + flag.Name, ""})
			if got := completions(t, words...); !slices.Contains(got, first[1]) {
				t.Errorf("%q gives %q, without %s", words, got, first[1])
			}
		})
	}
}

func TestBashReplacesOnlyItsOwnWord(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not installed")
	}
	enterCompletionFolder(t)
	const pressTab = `COMP_LINE=$1 COMP_POINT=${#1}; _tmorph tmorph "$2"; printf '[%s]' "${COMPREPLY[@]}"`
	for _, press := range []struct{ line, ownWord, want string }{
		{`tmorph info demo:t`, `t`, `[tuned ]`},
		{`tmorph stats x --sort=kurt`, `kurt`, `[kurtosis ]`},
		{`tmorph info my\ m`, `my\ m`, `[my\ model/]`},
		{`tmorph stats "my model" 'layer.1`, `layer.1`, `[layer.1.]`},
	} {
		bash := exec.CommandContext(t.Context(), "bash", "--norc", "-c", bashCompletion+pressTab, "bash", press.line, press.ownWord)
		bash.Stderr = os.Stderr
		if got, err := bash.Output(); err != nil || string(got) != press.want {
			t.Errorf("%s⇥ gives %s (%v), want %s", press.line, got, err, press.want)
		}
	}
}
