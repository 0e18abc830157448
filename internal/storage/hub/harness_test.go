package hub_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"tensormorph/internal/fault"
	"tensormorph/internal/progress"
	"tensormorph/internal/storage"
	"tensormorph/internal/storage/hub"
	"tensormorph/internal/storage/hub/hubtest"
	"tensormorph/internal/testkit"
)

const (
	repoName    = "org/model"
	weightsPath = "model.safetensors"
	configPath  = "config.json"
	token       = "hf_secret"
)

var (
	weights = testkit.Noise(1, 100_000)
	config  = []byte(`{"model_type": "gpt2"}`)
	longAgo = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
)

// world is a Hub with one model, and a machine with empty caches.
type world struct {
	*testing.T
	server   *hubtest.Server
	repo     *hubtest.Repo
	commit   string
	settings hub.Settings
	rangeDir string
	board    *progress.Board

	mu    sync.Mutex
	waits []time.Duration // the sleeps that were asked for, and skipped
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, server: hubtest.New(t), rangeDir: t.TempDir(), board: &progress.Board{}}
	w.repo = w.server.Repo(repoName)
	w.commit = w.repo.Commit(hubtest.Files{weightsPath: weights, configPath: config})
	w.settings = hub.Settings{Endpoint: w.server.URL, CacheDir: t.TempDir(), Sleep: w.sleep}
	return w
}

func (w *world) sleep(ctx context.Context, wait time.Duration) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.waits = append(w.waits, wait)
	return ctx.Err()
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

// client stands for a new run of the program.
func (w *world) client() *hub.Client { return hub.NewClient(w.settings, w.rangeDir, w.board) }

func (w *world) resolveWith(client *hub.Client, text string) (*hub.Snapshot, error) {
	w.Helper()
	ref, err := hub.ParseRef(text)
	w.must(err)
	snapshot, err := client.Resolve(w.Context(), ref)
	if err == nil {
		w.Cleanup(func() { w.must(snapshot.Close()) })
	}
	return snapshot, err
}

func (w *world) resolve(text string) *hub.Snapshot {
	w.Helper()
	snapshot, err := w.resolveWith(w.client(), text)
	w.must(err)
	return snapshot
}

func (w *world) resolveError(text string) error {
	w.Helper()
	_, err := w.resolveWith(w.client(), text)
	return err
}

func (w *world) openIn(snapshot *hub.Snapshot, path string) storage.File {
	w.Helper()
	file, err := snapshot.Open(w.Context(), path)
	w.must(err)
	return file
}

// open opens a file of the main branch in a new run.
func (w *world) open(path string) storage.File {
	w.Helper()
	return w.openIn(w.resolve(repoName), path)
}

func (w *world) readError(file storage.File, offset, length int) error {
	return file.ReadAt(w.Context(), make([]byte, length), int64(offset))
}

// read checks that a part of file equals the same part of want. It may be called from any goroutine.
func (w *world) read(file storage.File, want []byte, offset, length int) {
	w.Helper()
	got := make([]byte, length)
	if err := file.ReadAt(w.Context(), got, int64(offset)); err != nil {
		w.Errorf("reading %d bytes at %d: %v", length, offset, err)
	} else if !bytes.Equal(got, want[offset:offset+length]) {
		w.Errorf("the %d bytes at %d of %s are wrong", length, offset, file.Name())
	}
}

func (w *world) readAll(file storage.File, want []byte) {
	w.Helper()
	w.read(file, want, 0, len(want))
}

func whole(file storage.File) storage.Span { return storage.Span{Length: file.Size()} }

func (w *world) download(file storage.File) error { return file.Fetch(w.Context(), whole(file)) }

// wantServed checks the bytes of the weights that were served since the last check.
func (w *world) wantServed(want int) {
	w.Helper()
	if got := w.server.BytesOf(weightsPath); got != int64(want) {
		w.Errorf("%d bytes of the weights were served, want %d", got, want)
	}
	w.server.ClearLog()
}

func (w *world) wantRequests(want int, kinds ...hubtest.Kind) {
	w.Helper()
	if got := w.server.Requests(kinds...); len(got) != want {
		w.Errorf("%d requests, want %d: %+v", len(got), want, got)
	}
}

func (w *world) wantWaits(seconds ...float64) {
	w.Helper()
	var got []float64
	for _, wait := range w.waits {
		got = append(got, wait.Seconds())
	}
	if !slices.Equal(got, seconds) {
		w.Errorf("waited %v seconds, want %v", got, seconds)
	}
}

// shared is a path in the repository's part of the cache of huggingface_hub.
func (w *world) shared(parts ...string) string {
	return filepath.Join(w.settings.CacheDir, "models--org--model", filepath.Join(parts...))
}

func (w *world) blob(data []byte) string {
	return w.shared("blobs", fmt.Sprintf("%x", sha256.Sum256(data)))
}

func (w *world) write(path string, data []byte) {
	w.Helper()
	w.must(os.MkdirAll(filepath.Dir(path), 0o755))
	w.must(os.WriteFile(path, data, 0o644))
}

func (w *world) wantFile(path string, want []byte) {
	w.Helper()
	if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
		w.Errorf("%s holds %d other bytes than the %d wanted (%v)", path, len(got), len(want), err)
	}
}

func (w *world) wantNoFile(path string) {
	w.Helper()
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		w.Errorf("%s exists", path)
	}
}

func (w *world) filesUnder(folder string) []string {
	w.Helper()
	var paths []string
	w.must(filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// unwritable returns a folder that not even root can make.
func (w *world) unwritable() string {
	file := filepath.Join(w.TempDir(), "file")
	w.write(file, nil)
	return filepath.Join(file, "cache")
}

// waitForProgress polls the board until another goroutine has got that far.
func (w *world) waitForProgress(label string, done, total int) {
	w.Helper()
	reached := func(task progress.State) bool {
		return task.Label == label && task.Done == int64(done) && task.Total == int64(total)
	}
	deadline := time.Now().Add(time.Minute)
	for !slices.ContainsFunc(w.board.Snapshot(), reached) {
		if time.Now().After(deadline) {
			w.Fatalf("the board shows %+v, want %q at %d of %d", w.board.Snapshot(), label, done, total)
		}
		time.Sleep(time.Millisecond)
	}
}

// wantFault checks that err is one line with that cause and that cure, and that nothing in it is a secret.
func wantFault(t testing.TB, err error, cause, cure string) {
	t.Helper()
	var known *fault.Error
	if !errors.As(err, &known) {
		t.Fatalf("got %v, want a fault that says %q", err, cause)
	}
	if !strings.Contains(known.Cause, cause) || !strings.Contains(known.Cure, cure) {
		t.Errorf("got %q, want the cause %q and the cure %q", err, cause, cure)
	}
	for ; err != nil; err = errors.Unwrap(err) {
		for _, banned := range []string{"\n", "\x1b", token, "Signature"} {
			if strings.Contains(err.Error(), banned) {
				t.Errorf("%q holds %q", err, banned)
			}
		}
	}
}
