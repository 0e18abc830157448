package hub_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"tensormorph/internal/storage/hub/hubtest"
)

// peer is the real huggingface_hub, with the world's Hub and shared cache.
type peer struct {
	*world
	python string
}

type peerResult struct {
	Path     string
	Warnings []string
	Refs     map[string][]string
}

func newPeer(t *testing.T) peer {
	python := os.Getenv("TMORPH_TEST_PYTHON")
	if python == "" {
		t.Skip("set TMORPH_TEST_PYTHON to a Python that has huggingface_hub")
	}
	t.Parallel()
	return peer{world: newWorld(t), python: python}
}

// run passes on none of the user's variables, which could name a real Hub, a token or a proxy.
func (p peer) run(args ...string) peerResult {
	p.Helper()
	args = append([]string{"../../../scripts/fixtures/hub_peer.py", repoName}, args...)
	command := exec.CommandContext(p.Context(), p.python, args...)
	command.Env = []string{
		"HOME=" + p.TempDir(),
		"HF_HOME=" + p.TempDir(),
		"HF_ENDPOINT=" + p.server.URL,
		"HF_HUB_CACHE=" + p.settings.CacheDir,
		"HF_HUB_OFFLINE=" + strconv.FormatBool(p.settings.Offline),
		"HF_HUB_DISABLE_SYMLINKS=" + strconv.FormatBool(p.settings.NoSymlinks),
		"HF_HUB_DISABLE_TELEMETRY=1",
		"HF_HUB_DISABLE_UPDATE_CHECK=1",
		"HF_HUB_DISABLE_XET=1",
		"NO_PROXY=*",
	}
	var messages strings.Builder
	command.Stderr = &messages
	output, err := command.Output()
	if err != nil {
		p.Fatalf("%v\n%s", err, &messages)
	}
	var result peerResult
	p.must(json.Unmarshal(output, &result))
	if len(result.Warnings) > 0 {
		p.Errorf("huggingface_hub finds the cache corrupt: %q", result.Warnings)
	}
	return result
}

func withAndWithoutSymlinks(t *testing.T, test func(p peer)) {
	for name, noSymlinks := range map[string]bool{"links": false, "copies": true} {
		t.Run(name, func(t *testing.T) {
			p := newPeer(t)
			p.settings.NoSymlinks = noSymlinks
			test(p)
		})
	}
}

func TestPythonUsesOurDownloads(t *testing.T) {
	withAndWithoutSymlinks(t, func(p peer) {
		p.must(p.download(p.open(weightsPath)))
		p.must(p.download(p.open(configPath)))
		p.server.ClearLog()

		p.settings.Offline = true
		result := p.run()
		p.wantFile(filepath.Join(result.Path, weightsPath), weights)
		p.wantFile(filepath.Join(result.Path, configPath), config)
		if !slices.Equal(result.Refs[p.commit], []string{"main"}) {
			p.Errorf("huggingface_hub finds the refs %v", result.Refs)
		}

		p.settings.Offline = false
		p.repo.Commit(hubtest.Files{"README.md": []byte("new")})
		p.wantFile(filepath.Join(p.run().Path, weightsPath), weights)
		p.wantServed(0)
	})
}

func TestWeUsePythonsDownloads(t *testing.T) {
	withAndWithoutSymlinks(t, func(p peer) {
		p.run()
		p.wantServed(len(weights))

		p.readAll(p.openIn(p.resolve(repoName+"@"+p.commit), weightsPath), weights)
		p.settings.Offline = true
		p.readAll(p.open(configPath), config)
		p.wantRequests(0)

		p.settings.Offline = false
		p.repo.Commit(hubtest.Files{"README.md": []byte("new")})
		p.readAll(p.open(weightsPath), weights)
		p.wantServed(0)
	})
}

func TestWeUseASingleFileThatPythonTookFromAPullRequest(t *testing.T) {
	p := newPeer(t)
	p.repo.CommitTo("refs/pr/4", hubtest.Files{"unet/model.bin": weights})
	p.run("--revision", "refs/pr/4", "--file", "unet/model.bin")
	p.settings.Offline = true
	p.readAll(p.openIn(p.resolve(repoName+"@refs/pr/4"), "unet/model.bin"), weights)
}

func TestPythonIsNotMisledByOurUnfinishedWork(t *testing.T) {
	p := newPeer(t)
	file := p.open(weightsPath)
	p.read(file, weights, 50_000, 1000)
	p.server.Inject(hubtest.Content, 1, hubtest.DropAfter(20_000))
	p.server.Inject(hubtest.Content, hubtest.Always, hubtest.DropAfter(0))
	wantFault(p, p.download(file), "broke", "try again")
	p.server.Heal()

	p.wantFile(p.run("--file", weightsPath).Path, weights)
	p.server.ClearLog()
	p.readAll(file, weights)
	p.wantServed(0)
}
