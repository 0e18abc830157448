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
	content, err := readPlugin(path)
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

// MostNative bounds the file of a native plugin, in bytes.
const MostNative = 1 << 30

// SignedMagic begins the file of a native plugin.
const SignedMagic = "tm-plugin signed native file "

// readPlugin reads only the start of what is no plugin, such as a model that was named by mistake. That is enough to
// refuse it.
func readPlugin(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, fault.New(path, "this is not a plugin, which is one plain file").WithCure("name a plugin's .wasm file")
	}
	file, err := storage.OpenLocal(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	start := make([]byte, min(file.Size(), int64(len(SignedMagic))))
	switch err := file.ReadAt(context.Background(), start, 0); {
	case err != nil:
		return nil, err
	case IsModule(start):
		return storage.Limit{Of: "a WebAssembly module", Bytes: MostFile}.Read(context.Background(), file)
	case string(start) == SignedMagic:
		return storage.Limit{Of: "a plugin", Bytes: MostNative}.Read(context.Background(), file)
	}
	return start, nil
}

func hashOf(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}
