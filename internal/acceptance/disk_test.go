package acceptance

import (
	"bytes"
	"compress/gzip"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"tensormorph/internal/testkit"
)

// onFullDisk is the same user, none of whose files can grow past a KiB. The program's arguments follow the prefix.
func (p *program) onFullDisk(redirection string) (limited *program, prefix []string) {
	if runtime.GOOS == "windows" {
		p.t.Skip("there is no limit on the size of files")
	}
	shell := *p
	shell.path = "/bin/sh"
	return &shell, []string{"-c", `ulimit -f 1 && exec "$0" "$@" ` + redirection, p.path}
}

func TestAFullDiskLeavesTheOldFileAndSaysSo(t *testing.T) {
	p := newProgram(t).withModels(2, 64)
	limited, prefix := p.onFullDisk("")
	for _, args := range [][]string{
		{"export", "a", "w0", "-o", "out/w.npy"},
		{"render", "a", "w0", "-o", "out/w.png"},
		{"diff", "a", "b", "-o", "out/report.html"},
	} {
		output := args[len(args)-1]
		testkit.Write(t, p.file(output), []byte("old"))
		old := readFolder(t, p.file("out"))
		limited.fail(append(prefix, args...), output+": cannot be written", "room")
		if now := readFolder(t, p.file("out")); !maps.Equal(now, old) {
			t.Errorf("%s leaves %v", args[0], now)
		}
	}

	limited, prefix = p.onFullDisk("> printed")
	limited.fail(append(prefix, "stats", "a", "--json"), "standard output: cannot be written")
}

func TestAFullCacheCostsOnlyTime(t *testing.T) {
	p := newProgram(t).withModels(20, 64)
	limited, prefix := p.onFullDisk("")
	args := []string{"diff", "a", "b", "--json"}
	clean := p.succeed(args...)
	p.emptyCaches()
	limited.wantOutput("filling the cache", clean, append(prefix, args...)...)
	p.wantOutput("making room", clean, args...)
}

// spoil does to a file what a power cut or a failing disk may.
func spoil(content []byte, how string, random *rand.Rand) []byte {
	at := random.IntN(len(content))
	switch how {
	case "flipped":
		content[at] ^= 0x10
	case "zeroed":
		clear(content[at:min(len(content), at+4096)])
	case "cut":
		return content[:at]
	}
	return content
}

func TestADamagedRangeIsFetchedAgainInTheMiddleOfAPass(t *testing.T) {
	weights := weightsOfNoise(0, 40, 64)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/model.safetensors" {
			http.NotFound(w, r)
			return
		}
		http.ServeContent(w, r, "", time.Unix(1e9, 0), bytes.NewReader(weights))
	}))
	defer site.Close()
	p := newProgram(t)
	args := []string{"stats", site.URL + "/model.safetensors", "--json"}
	clean := p.succeed(args...)
	ranges := filepath.Join(p.cache, "hub-ranges")
	fetched, random := readFolder(t, ranges), rand.New(rand.NewPCG(1, 0))
	for _, how := range []string{"flipped", "zeroed", "cut"} {
		p.emptyCaches()
		fetched.restore(t, ranges)
		walkFiles(ranges, func(path string, size int64) {
			// The header stays, so that the damage shows only once the pass has begun.
			if content, _ := os.ReadFile(path); size > 0 && !strings.HasPrefix(filepath.Base(path), "0-") {
				testkit.Write(t, path, spoil(content, how, random))
			}
		})
		p.wantOutput("bytes were "+how, clean, args...)
	}
}

func TestAConvertedRunWithDamagedValuesIsConvertedAgain(t *testing.T) {
	p := newProgram(t)
	samples := testkit.InCheckout("internal/plugin/probes/testdata")
	zipped, err := os.ReadFile(filepath.Join(samples, "sound.log.gz"))
	testkit.Check(t, err)
	unzipper, err := gzip.NewReader(bytes.NewReader(zipped))
	testkit.Check(t, err)
	log, err := io.ReadAll(unzipper)
	testkit.Check(t, err)
	testkit.Write(t, p.file("eval.log"), log)
	p.succeed("plugin", "add", filepath.Join(samples, "llama-eval.wasm"))

	args := []string{"export", "probe:llama-eval:eval.log", "/", "-o", "-", "--format", "tmrun"}
	clean := p.succeed(args...)
	converted := filepath.Join(p.cache, "converted-runs")
	sound := readFolder(t, converted)
	for name, run := range sound {
		const frameHeader = 16
		content := []byte(run)
		content[strings.Index(run, "DATA")+frameHeader] ^= 0x10
		testkit.Write(t, filepath.Join(converted, name), content)
	}
	if p.succeed(args...) != clean || len(sound) != 1 {
		t.Errorf("the damage to %v was believed", sound)
	}
}
