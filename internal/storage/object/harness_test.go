package object_test

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
	"tensormorph/internal/storage/object"
	"tensormorph/internal/storage/object/objecttest"
	"tensormorph/internal/storage/remote"
	"tensormorph/internal/testkit"
)

const (
	weightsPath = "models/small/model.safetensors"
	weightsRef  = "s3://" + weightsPath
)

var weights = testkit.Noise(1, 100_000)

// machine has a cache, and waits for no retry.
type machine struct {
	*testing.T
	cache  string
	client *object.Client
}

func newMachine(t *testing.T) *machine {
	m := &machine{T: t, cache: t.TempDir()}
	m.restart()
	return m
}

// newWorld is a stand-in with one model, and a machine.
func newWorld(t *testing.T) (*objecttest.Server, *machine) {
	server := objecttest.New(t)
	server.Put(weightsPath, weights)
	return server, newMachine(t)
}

// restart stands for a new run of the program.
func (m *machine) restart() {
	noWait := func(ctx context.Context, _ time.Duration) error { return ctx.Err() }
	m.client = object.NewClient(remote.Options{RangeDir: m.cache, Sleep: noWait})
}

func (m *machine) resolve(ref string) *object.Tree {
	m.Helper()
	tree, err := m.client.Resolve(m.Context(), ref)
	testkit.Check(m, err)
	m.Cleanup(func() { _ = tree.Close() })
	return tree
}

func (m *machine) open(ref string) storage.File {
	m.Helper()
	tree := m.resolve(ref)
	file, err := tree.Open(m.Context(), tree.Named)
	testkit.Check(m, err)
	return file
}

func (m *machine) read(file storage.File, want []byte, offset, length int) {
	m.Helper()
	got := make([]byte, length)
	testkit.Check(m, file.ReadAt(m.Context(), got, int64(offset)))
	if !bytes.Equal(got, want[offset:offset+length]) {
		m.Errorf("the %d bytes at %d of %s are wrong", length, offset, file.Name())
	}
}

func (m *machine) readError(file storage.File, offset int64) error {
	return file.ReadAt(m.Context(), make([]byte, 100), offset)
}

func (m *machine) wantPaths(tree *object.Tree, want ...string) {
	m.Helper()
	entries, err := tree.List(m.Context())
	testkit.Check(m, err)
	var got []string
	for _, entry := range entries {
		got = append(got, entry.Path)
	}
	if !slices.Equal(got, want) {
		m.Errorf("%s lists %q, want %q", tree.Name(), got, want)
	}
}

func (m *machine) refuse(ref, cause, cure string) {
	m.Helper()
	_, err := m.client.Resolve(m.Context(), ref)
	wantFault(m, err, cause, cure)
}

func (m *machine) cachedFiles() (count int) {
	testkit.Check(m, filepath.WalkDir(m.cache, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && entry.Name()[0] != '.' {
			count++
		}
		return err
	}))
	return count
}

// wantFault also checks that nothing in err is a secret.
func wantFault(t testing.TB, err error, cause, cure string) {
	t.Helper()
	var known *fault.Error
	if !errors.As(err, &known) || !strings.Contains(known.Cause, cause) || !strings.Contains(known.Cure, cure) {
		t.Errorf("got %v, want the cause %q and the cure %q", err, cause, cure)
	}
	for ; err != nil; err = errors.Unwrap(err) {
		for _, banned := range []string{"\n", objecttest.AccessKey, objecttest.SecretKey, "Signature=", "hush"} {
			if strings.Contains(err.Error(), banned) {
				t.Errorf("%q holds %q", err, banned)
			}
		}
	}
}
