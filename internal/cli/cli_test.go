package cli_test

import (
	"bufio"
	"bytes"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"tensormorph/internal/cli"
	"tensormorph/internal/storage/hub/hubtest"
	"tensormorph/internal/testkit"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tmorph": func() { os.Exit(cli.Main()) }})
}

func tinyModel() []byte { return tinyVariant(0, "step") }

// tinyVariant may differ in one weight, and in the name of its scalar.
func tinyVariant(second float32, scalar string) []byte {
	return testkit.Safetensors(
		testkit.F32("layers.0.proj.weight", []int64{2, 2}, 3, second, 0, -4),
		testkit.F32("layers.1.proj.weight", []int64{2, 2}, 1, 1, 1, 9),
		testkit.F32(scalar, nil, 7),
	)
}

func embedding(values ...float32) []byte {
	return testkit.Safetensors(testkit.F32("model.embed_tokens.weight", []int64{int64(len(values) / 2), 2}, values...))
}

func inputFiles() map[string][]byte {
	const overlapping = `{"a": {"dtype": "U8", "shape": [2], "data_offsets": [0, 2]},
		"b": {"dtype": "U8", "shape": [2], "data_offsets": [1, 3]}}`
	const repeated = `{"a": {"dtype": "U8", "shape": [1], "data_offsets": [0, 1]},
		"a": {"dtype": "U8", "shape": [1], "data_offsets": [1, 2]}}`
	const overflowing = `{"a": {"dtype": "U8", "shape": [1], "data_offsets": [0, 18446744073709551616]}}`
	tiny := tinyModel()
	return map[string][]byte{
		"tiny/model.safetensors":     tiny,
		"tuned/model.safetensors":    tinyVariant(1, "step"),
		"diverged/model.safetensors": tinyVariant(float32(math.NaN()), "step"),
		"renamed/model.safetensors":  tinyVariant(0, "counter"),
		"few/model.safetensors":      embedding(1, 2, 3, 4, 5, 6),
		"more/model.safetensors":     embedding(1, 2, 3, 4, 5, 6, 7, 8),
		"cut.safetensors":            tiny[:len(tiny)-6],
		"overlapping.safetensors":    testkit.WithHeader(overlapping, make([]byte, 3)),
		"repeated.safetensors":       testkit.WithHeader(repeated, make([]byte, 2)),
		"overflowing.safetensors":    testkit.WithHeader(overflowing, make([]byte, 1)),
		"escapes.safetensors":        testkit.Safetensors(testkit.F32("a\x1b[2J\nb", nil, 1)),
		"six-bit.safetensors":        testkit.Safetensors(testkit.Tensor{Name: "w", DType: "F6_E2M3", Shape: []int64{4}, Data: make([]byte, 3)}),
	}
}

func TestScripts(t *testing.T) {
	hub, rangeless, unreachable := hubtest.New(t), hubtest.New(t), hubtest.New(t)
	files := hubtest.Files{"model.safetensors": testkit.Safetensors(testkit.F32("w", []int64{1 << 18}, testkit.Normal(1, 1<<18)...))}
	commit := hub.Repo("org/model").Commit(files)
	rangeless.Repo("org/model").Commit(files)
	rangeless.Set(hubtest.Options{IgnoreRanges: true})
	unreachable.Close()
	testscript.Run(t, testscript.Params{
		Dir:  "testdata",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "refused": refused},
		Setup: func(env *testscript.Env) error {
			for name, content := range inputFiles() {
				testkit.Write(t, filepath.Join(env.WorkDir, name), content)
			}
			env.Vars = append(append(env.Vars, ownFolders(env.WorkDir)...),
				"HF_ENDPOINT="+hub.URL, "COMMIT="+commit, "RANGELESS="+rangeless.URL, "UNREACHABLE="+unreachable.URL,
				"PLATFORM="+runtime.GOOS+"/"+runtime.GOARCH, "FAULTY="+testkit.InCheckout("testdata/plugins/faulty"))
			return nil
		},
	})
}

func ownFolders(root string) []string {
	return []string{
		"TMORPH_CACHE=" + filepath.Join(root, "cache"),
		"TMORPH_CONFIG=" + filepath.Join(root, "config"),
		"HF_HOME=" + filepath.Join(root, "hf"),
		"GORACE=atexit_sleep_ms=0",
	}
}

// exits is "exits CODE ARGS…": tmorph ends with that code, which is not 0.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec("tmorph", args[1:]...); err == nil || err.Error() != "exit status "+args[0] {
		ts.Fatalf("ended with %v", err)
	}
}

// refused is "refused PATTERN ARGS…": tmorph exits 2, with nothing but one line of cause and cure on stderr.
func refused(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec("tmorph", args[1:]...)
	message := ts.ReadFile("stderr")
	if err == nil || err.Error() != "exit status 2" || ts.ReadFile("stdout") != "" {
		ts.Fatalf("ended with %v", err)
	}
	if !regexp.MustCompile(`^tmorph: .+; .+\n$`).MatchString(message) || !regexp.MustCompile(args[0]).MatchString(message) {
		ts.Fatalf("not one line of cause and cure that matches %q", args[0])
	}
}

func TestLargeDownloadWantsConsent(t *testing.T) {
	// The stand-in holds its files in memory, so the list of files is made to claim a size that the header repeats.
	const header = `{"w": {"dtype": "U8", "shape": [3000000000], "data_offsets": [0, 3000000000]}}`
	hub := hubtest.New(t)
	hub.Repo("org/large").Commit(hubtest.Files{"model.safetensors": testkit.WithHeader(header, nil)})
	hub.Set(hubtest.Options{IgnoreRanges: true})
	hub.Inject(hubtest.API, 1, hubtest.None)
	hub.Inject(hubtest.API, 1, hubtest.Respond(http.StatusOK, `[{"type": "file", "path": "model.safetensors",
		"size": 3000000086, "oid": "`+strings.Repeat("a", 40)+`", "lfs": {"oid": "`+strings.Repeat("b", 64)+`", "size": 3000000086}}]`))
	hub.Inject(hubtest.Content, hubtest.Always, hubtest.Respond(http.StatusOK, "", "Content-Length", "3000000086"))

	command := exec.CommandContext(t.Context(), "tmorph", "info", "org/large")
	command.Env = append(ownFolders(t.TempDir()), "HF_ENDPOINT="+hub.URL)
	output, _ := command.CombinedOutput()
	if command.ProcessState.ExitCode() != 2 || !regexp.MustCompile(`2\.8 GiB; .*--yes`).Match(output) {
		t.Errorf("exit %d: %s", command.ProcessState.ExitCode(), output)
	}
}

func TestOpenPrintsOneWorkingAddressAndStartsTheBrowser(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in browser is a shell script")
	}
	folder := testkit.Folder(t, inputFiles())
	browser := filepath.Join(folder, "browser")
	testkit.Check(t, exec.Command("mkfifo", browser+".got").Run())
	testkit.Check(t, os.WriteFile(browser, []byte("#!/bin/sh\necho \"$1\" > \"$0.got\"\n"), 0o755))
	command := exec.CommandContext(t.Context(), "tmorph", "cut.safetensors", "--listen", "127.0.0.1:0", "--token-file", "token")
	command.Dir, command.Env = folder, append(ownFolders(folder), "BROWSER="+browser, "HF_HUB_OFFLINE=1")
	var messages bytes.Buffer
	command.Stderr = &messages
	stdout, err := command.StdoutPipe()
	testkit.Check(t, err)
	testkit.Check(t, command.Start())

	address, err := bufio.NewReader(stdout).ReadString('\n')
	testkit.Check(t, err)
	token, _ := os.ReadFile(filepath.Join(folder, "token"))
	opened, _ := os.ReadFile(browser + ".got")
	if string(opened) != address || len(token) < 20 || !strings.Contains(address, "?token="+strings.TrimSpace(string(token))+"#model=") {
		t.Errorf("printed %q, opened %q, with the token %q", address, opened, token)
	}
	response, err := http.Get(strings.TrimSpace(address))
	testkit.Check(t, err)
	defer response.Body.Close()

	testkit.Check(t, command.Process.Signal(os.Interrupt))
	if err := command.Wait(); err != nil || response.StatusCode != http.StatusOK || !strings.Contains(messages.String(), "cut off") {
		t.Errorf("status %d, ended with %v: %s", response.StatusCode, err, &messages)
	}
}
