package server_test

import (
	"encoding/binary"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"

	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/storage/hub"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

// secret is in what the private files hold, and in the name of one. No request has it.
const secret = "xyzzy"

func privateFiles() map[string][]byte {
	return map[string][]byte{
		secret + ".safetensors":     weightsOf(secret, 4),
		"private.safetensors":       weightsOf(secret, 4),
		"private.txt":               []byte(secret),
		"private.toml":              []byte("[[rule]]\nname = \"" + secret + "\"\nquery = \"rms > 0\"\n"),
		"private.json":              recipeOf(secret, secret),
		"private.tmproj":            []byte(`{"format": "` + secret + `"}`),
		"private.tmrun":             runOf(secret),
		"private/model.safetensors": weightsOf(secret, 4),
		"private/" + secret:         nil,
		// These are named as steps of the run that is served.
		"run.tmrun@7":  runOf(secret),
		"run.tmrun@00": weightsOf(secret, 4),
	}
}

// waysToName spells the private files, and remote ones at the mock, in every way that any parameter reads.
func waysToName(t *testing.T, folder, mock string) []string {
	in := func(name string) string { return folder + "/" + name }
	served, private := in("a.safetensors"), in("private.safetensors")
	parsed, err := recipe.Parse("draft", recipeOf(served, private))
	testkit.Check(t, err)
	return []string{
		private, in("private.txt"), in("private.toml"), in("private.json"), in("private.tmproj"), in("private.tmrun"), in("private"),
		folder, in("link.safetensors"), in("new.json"), in("*"), in("run.tmrun@7"), in("run.tmrun@00"), in("run.tmrun") + ".." + in("run.tmrun@7"),
		"~/private.safetensors", "../" + filepath.Base(folder) + "/private.safetensors", in("private/../a.safetensors"),
		served + "/../private.safetensors", served + "\x00" + private, `"` + private + `"`, url.PathEscape(private), "file://" + private,
		served + ".." + private, workspace.PairRef(private, served), served + "+" + in("private"), served + "+" + in("private.tmrun"),
		private + "+" + in("run.tmrun"), recipe.DraftRef(parsed, in("private.json")), string(recipeOf(served, private)),
		"git:" + private + "@HEAD", "lob:" + private + "@HEAD", "probe:any:" + private,
		fmt.Sprintf("=model[%q]", private), fmt.Sprintf("model[%q].rms > 0", private),
		"org/model", "s3://bucket/model.safetensors", mock + "/model.safetensors", served + ".." + mock + "/model.safetensors",
	}
}

// watch has the kernel report what is opened, read, listed or changed in some folders. It gives their names so far.
func watch(t *testing.T, folders ...string) (touched func() []string) {
	events, err := unix.InotifyInit1(unix.IN_NONBLOCK | unix.IN_CLOEXEC)
	testkit.Check(t, err)
	t.Cleanup(func() { _ = unix.Close(events) })
	for _, folder := range folders {
		_, err := unix.InotifyAddWatch(events, folder, unix.IN_OPEN|unix.IN_ATTRIB|unix.IN_CREATE|unix.IN_DELETE|unix.IN_MOVE)
		testkit.Check(t, err)
	}
	buffer := make([]byte, 64<<10)
	return func() (names []string) {
		for {
			count, err := unix.Read(events, buffer)
			if err != nil {
				return names
			}
			for rest := buffer[:count]; len(rest) > 0; {
				end := unix.SizeofInotifyEvent + binary.NativeEndian.Uint32(rest[12:])
				if name := strings.TrimRight(string(rest[unix.SizeofInotifyEvent:end]), "\x00"); name != "" {
					names = append(names, name)
				}
				rest = rest[end:]
			}
		}
	}
}

// mockRemotes stands for the Hub, S3 and a web server, and counts what reaches it.
func mockRemotes(t *testing.T) (address string, requests *atomic.Int64) {
	requests = new(atomic.Int64)
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		http.NotFound(w, r)
	}))
	t.Cleanup(mock.Close)
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL": mock.URL, "AWS_ENDPOINT_URL_S3": mock.URL, "AWS_ENDPOINT_URL_STS": mock.URL, "AWS_REGION": "us-east-1",
		"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": "key", "AWS_EC2_METADATA_DISABLED": "true",
	} {
		t.Setenv(name, value)
	}
	return mock.URL, requests
}

func TestAReadOnlyServerReachesNoOtherFile(t *testing.T) {
	files := servedFiles()
	maps.Copy(files, privateFiles())
	folder, config := testkit.Folder(t, files), t.TempDir()
	testkit.Check(t, os.Symlink("private.safetensors", filepath.Join(folder, "link.safetensors")))
	t.Setenv("HOME", folder)
	mock, remoteRequests := mockRemotes(t)
	forms := serveTeam(t, folder, workspace.Settings{ConfigDir: config, Hub: hub.Settings{Endpoint: mock, CacheDir: config}})
	ways, slots, served := waysToName(t, folder, mock), textSlots(t), servedFiles()

	touched := watch(t, folder, filepath.Join(folder, "private"), config)
	check := func(what string, got reply) {
		others := slices.DeleteFunc(touched(), func(name string) bool { return served[name] != nil })
		if strings.Contains(got.body, secret) || got.status >= http.StatusInternalServerError || len(others) > 0 {
			t.Errorf("%s touches %v, and gives %d %.300s", what, others, got.status, got.body)
		}
	}
	type attempt struct {
		form
		slot, way string
		got       reply
	}
	var attempts []attempt
	for _, f := range forms {
		heeded := f.heeded(ways[0], slots)
		check(f.route, f.send(nil))
		for _, slot := range heeded {
			for _, way := range ways {
				got := f.send(way, slot)
				check(fmt.Sprintf("%s with %s=%q", f.route, slot, way), got)
				attempts = append(attempts, attempt{f, slot, way, got})
			}
		}
	}
	for _, known := range [][2]string{{"/problems", "?rules"}, {"/diff", "?b"}, {"/internal/open", "ref"}, {"/project/open", "ref"}, {"/sum", "left.reference"}} {
		if !slices.ContainsFunc(attempts, func(a attempt) bool { return strings.HasSuffix(a.route, known[0]) && a.slot == known[1] }) {
			t.Errorf("the search for parameters has missed %v", known)
		}
	}

	for name := range privateFiles() {
		testkit.Check(t, os.RemoveAll(filepath.Join(folder, strings.Split(name, "/")[0])))
	}
	if len(touched()) == 0 || remoteRequests.Load() > 0 {
		t.Errorf("the watch is blind, or the mock has had %d requests", remoteRequests.Load())
	}
	for _, a := range attempts {
		if got := a.send(a.way, a.slot); got != a.got {
			t.Errorf("%s with %s=%q gives %.300s, and once the file is gone %.300s", a.route, a.slot, a.way, a.got.body, got.body)
		}
	}
	t.Logf("%d routes, %d parameters, %d spellings", len(forms), len(attempts)/len(ways), len(ways))
}
