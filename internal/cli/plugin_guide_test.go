package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"tensormorph/internal/testkit"
)

// TestThePluginGuideWorks does what docs/plugins/README.md says, as a new user with no network. The figures on that
// page are NumPy's.
func TestThePluginGuideWorks(t *testing.T) {
	testkit.WithoutRaceDetector(t)
	if runtime.GOOS == "windows" {
		t.Skip("the guide's steps are for a POSIX shell")
	}
	guide, err := os.ReadFile(testkit.InCheckout("docs/plugins/README.md"))
	testkit.Check(t, err)
	user := newReader(t)
	for _, block := range regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$").FindAllStringSubmatch(string(guide), -1) {
		switch language, body := block[1], block[2]; language {
		case "diff":
			user.edit(body)
		case "console":
			for _, step := range strings.Split("\n"+body, "\n$ ")[1:] {
				command, shown, _ := strings.Cut(step, "\n")
				user.run(command, shown)
			}
		default:
			t.Fatalf("this block is no step, so nothing tests it:\n%s", body)
		}
	}
	// So a guide whose steps were all passed over fails.
	user.run("tmorph plugin list", "…\nmpt 0.1.0 adapter…\nsteplog 0.1.0 probe…")
}

// reader follows the guide in a home of its own.
type reader struct {
	t           *testing.T
	folder      string
	environment []string
}

func newReader(t *testing.T) *reader {
	// Only Go's build cache is shared, or each run would compile the standard library.
	buildCache, err := exec.Command("go", "env", "GOCACHE").Output()
	testkit.Check(t, err)
	home := t.TempDir()
	return &reader{t: t, folder: home, environment: []string{
		"HOME=" + home, "PATH=" + os.Getenv("PATH"), "CHECKOUT=" + testkit.InCheckout("."), "HF_HUB_OFFLINE=1",
		"GOCACHE=" + strings.TrimSpace(string(buildCache)), "GOFLAGS=-trimpath", "GOPROXY=off", "GOTOOLCHAIN=local",
	}}
}

// edit applies a diff of removed and added lines to main.go.
func (r *reader) edit(diff string) {
	lines := map[byte]string{}
	for line := range strings.Lines(diff) {
		lines[line[0]] += line[1:]
	}
	path := filepath.Join(r.folder, "main.go")
	source, err := os.ReadFile(path)
	testkit.Check(r.t, err)
	if count := strings.Count(string(source), lines['-']); count != 1 {
		r.t.Fatalf("main.go has these lines %d times:\n%s", count, lines['-'])
	}
	testkit.Write(r.t, path, []byte(strings.Replace(string(source), lines['-'], lines['+'], 1)))
}

// run wants the command to succeed, and to print what is shown, if anything is. An ellipsis stands for any text.
func (r *reader) run(command, shown string) {
	if folder, moves := strings.CutPrefix(command, "cd "); moves {
		r.folder = filepath.Join(r.folder, folder)
		return
	}
	shell := exec.CommandContext(r.t.Context(), "sh", "-c", command)
	shell.Dir, shell.Env = r.folder, r.environment
	output, err := shell.CombinedOutput()
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	pattern := regexp.MustCompile(` ?… ?`).ReplaceAllString(regexp.QuoteMeta(squeeze(shown)), ".*")
	if err != nil || pattern != "" && !regexp.MustCompile("^"+pattern+"$").MatchString(squeeze(string(output))) {
		r.t.Fatalf("$ %s\n%s\nended with %v; the guide shows:\n%s", command, output, err, shown)
	}
}
