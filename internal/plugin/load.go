package plugin

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"time"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
)

// Options say how plugins are run. The zero value runs modules, and compiles them anew each time.
type Options struct {
	CacheDir string        // where compiled modules are kept
	Deadline time.Duration // 0 is the ABI's
	// Native turns a file that is not WebAssembly into a source, if it bears a trusted signature. It must run nothing.
	Native func(path string, content []byte) (Source, error)
	// Notify is told once of each plugin that is stopped.
	Notify func(problem error)
}

func (o Options) deadline() time.Duration { return cmp.Or(o.Deadline, Deadline) }

// Load reads a plugin's file and asks it for its manifest. The plugin must be closed.
func Load(ctx context.Context, path string, options Options) (*Plugin, error) {
	content, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return options.load(ctx, path, content)
}

func (o Options) load(ctx context.Context, path string, content []byte) (*Plugin, error) {
	source, err := o.sourceOf(path, content)
	if err != nil {
		return nil, err
	}
	return New(ctx, path, source, o)
}

func (o Options) sourceOf(path string, content []byte) (Source, error) {
	switch {
	case IsModule(content) && len(content) > MostFile:
		return Source{}, fault.New(path, "the module is larger than %d MiB", MostFile>>20).WithCure("tell its author")
	case IsModule(content):
		return sandboxed(content, o), nil
	case o.Native == nil:
		return Source{}, fault.New(path, "this is not a WebAssembly module").WithCure("name a plugin's .wasm file")
	}
	source, err := o.Native(path, content)
	source.Hash, source.Native = hashOf(content), true
	return source, err
}

// IsModule says whether a file begins as WebAssembly does.
func IsModule(content []byte) bool { return bytes.HasPrefix(content, []byte("\x00asm")) }

func readFile(path string) ([]byte, error) {
	const mostNative = 1 << 30 // so that a model, named by mistake, is not read whole
	info, err := os.Stat(path)
	if err == nil && (!info.Mode().IsRegular() || info.Size() > mostNative) {
		return nil, fault.New(path, "this is not a plugin, which is one file of at most 1 GiB").WithCure("name a plugin's .wasm file")
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, storage.Explain(path, err)
	}
	return content, nil
}

func hashOf(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}
