package acceptance

import (
	"crypto/sha256"
	"debug/buildinfo"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"tensormorph/internal/testkit"
	"tensormorph/internal/version"
)

func TestTheArchiveRunsOnItsOwn(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the archive is a zip file there")
	}
	p := newProgram(t)
	folder := unpackRelease(t, p.home)
	p.path = filepath.Join(folder, "tmorph")
	p.setenv("PATH", "")

	for call, want := range map[string]string{
		"--version":                 "tmorph " + version.Number + " (",
		"info demo:q4":              "q_proj",
		"stats demo:base layer.0":   "Kurtosis",
		"diff demo:base demo:tuned": "up_proj",
	} {
		if printed := p.succeed(strings.Fields(call)...); !strings.Contains(printed, want) {
			t.Errorf("tmorph %s does not print %q:\n%s", call, want, printed)
		}
	}
	checkWorkbenchIsServed(t, p)
	checkNotices(t, folder)
	for _, file := range []string{
		"LICENSE", "README.md", "docs/install.md", "docs/openapi.json", "completions/_tmorph",
		"sdk/python/pyproject.toml", "sdk/python/tensormorph/__init__.py",
	} {
		if info, err := os.Stat(filepath.Join(folder, file)); err != nil || info.Size() == 0 {
			t.Errorf("%s is missing or empty", file)
		}
	}
}

// unpackRelease builds this machine's archive, checks its sum, and returns the folder that tar makes of it.
func unpackRelease(t *testing.T, into string) string {
	output := t.TempDir()
	release := exec.Command("go", "run", "./scripts/release", "-targets", "host", "-o", output)
	release.Dir = testkit.InCheckout(".")
	if printed, err := release.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	name := fmt.Sprintf("tensormorph-%s-%s-%s", version.Number, runtime.GOOS, runtime.GOARCH)
	archive := filepath.Join(output, name+".tar.gz")
	packed, err := os.ReadFile(archive)
	testkit.Check(t, err)
	if sums, _ := os.ReadFile(filepath.Join(output, "SHA256SUMS")); string(sums) != fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(packed), name) {
		t.Errorf("SHA256SUMS holds %q", sums)
	}
	testkit.Check(t, exec.Command("tar", "-xzf", archive, "-C", into).Run())
	return filepath.Join(into, name)
}

func checkWorkbenchIsServed(t *testing.T, p *program) {
	_, address := p.serve("demo:base")
	page, err := url.Parse(address)
	testkit.Check(t, err)
	fetch := func(link string) string {
		target, err := page.Parse(link)
		testkit.Check(t, err)
		response, err := http.Get(target.String())
		testkit.Check(t, err)
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if err != nil || response.StatusCode != http.StatusOK {
			t.Fatalf("%s: status %d, %v", link, response.StatusCode, err)
		}
		return string(body)
	}
	script := regexp.MustCompile(`<script[^>]* src="([^"]+)"`).FindStringSubmatch(fetch(address))
	if script == nil || !strings.Contains(fetch(script[1]), "Outliner") {
		t.Errorf("the page does not lead to the workbench's script: %q", script)
	}
}

// checkNotices holds them to the list of modules that the linker has left in the program.
func checkNotices(t *testing.T, folder string) {
	notices, err := os.ReadFile(filepath.Join(folder, "THIRD-PARTY-NOTICES"))
	testkit.Check(t, err)
	build, err := buildinfo.ReadFile(filepath.Join(folder, "tmorph"))
	testkit.Check(t, err)
	wanted := []string{build.GoVersion, "\npreact ", "\nthree ", "Bigelow & Holmes", "viridis", "codebooks"}
	for _, linked := range build.Deps {
		wanted = append(wanted, "\n"+linked.Path+" "+linked.Version+"\n")
	}
	for _, want := range wanted {
		if !strings.Contains(string(notices), want) {
			t.Errorf("the notices lack %q", want)
		}
	}
	if strings.Contains(string(notices), "pgregory.net/rapid") {
		t.Error("the notices name a module that only tests use")
	}
}
