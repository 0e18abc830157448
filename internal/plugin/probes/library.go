package probes

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/fault"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/plugin"
	"tensormorph/internal/progress"
	"tensormorph/internal/storage"
)

// edition is part of a cached run's name. It rises when the same events would give another run.
const edition = 1

// Options say where a Library keeps runs.
type Options struct {
	Plugins *plugin.Set
	Board   *progress.Board
	// FileRuns is the folder for the runs of files, which can be made again, and StreamRuns for those of streams.
	FileRuns, StreamRuns string
	// Follow opens a stream at its first step. Otherwise it is read to its end first.
	Follow bool
}

// Library gives the run of each source, and converts one at most once. Its methods may be called from many goroutines.
type Library struct {
	options Options
	// converting holds a token while a file is converted.
	converting chan struct{}
	// unsettled has the runs that a stopped plugin left, by their keys. The token guards it.
	unsettled map[string]string

	closing context.Context
	close   context.CancelFunc
	running sync.WaitGroup
	mu      sync.Mutex
	streams map[string]*stream
}

// NewLibrary starts nothing. The library must be closed.
func NewLibrary(options Options) *Library {
	l := &Library{options: options, converting: make(chan struct{}, 1), unsettled: map[string]string{}, streams: map[string]*stream{}}
	l.closing, l.close = context.WithCancel(context.Background())
	return l
}

// Close ends the streams, whose runs keep the steps so far.
func (l *Library) Close() {
	l.close()
	l.running.Wait()
}

// Probe finds an installed plugin that is one. Its error has the given subject.
func (l *Library) Probe(subject, name string) (*plugin.Plugin, error) {
	found := l.options.Plugins.Named(name)
	if found != nil && found.Manifest.Probe != nil {
		return found, nil
	}
	if found != nil && found.Problem() != nil {
		return nil, found.Problem()
	}
	var others []string
	for _, other := range l.options.Plugins.Plugins() {
		if other.Manifest.Probe != nil {
			others = append(others, other.Manifest.Name)
		}
	}
	cure := "install it with `tmorph plugin add FILE`, and start tmorph again"
	if len(others) > 0 {
		cure += "; the installed probes are " + strings.Join(others, ", ")
	}
	if found != nil {
		return nil, fault.New(subject, "the plugin %s is no probe", name).WithCure("see what it adds with `tmorph plugin list`")
	}
	return nil, fault.New(subject, "it is read by the plugin %.60q, which is not installed", name).WithCure("%s", cure)
}

// Converted is the run of a file. It bears the name that it was opened under, and is stale once the file changes.
type Converted struct {
	*storage.GrowingFile
	name   string
	source *storage.LocalFile
}

// Name is not that of the copy in the cache.
func (c *Converted) Name() string { return c.name }

// Replaced reports whether the source has changed. The copy in the cache may be pruned, and stays readable.
func (c *Converted) Replaced() bool { return c.source.Stale() }

// Close releases the run and its source.
func (c *Converted) Close() error { return errors.Join(c.GrowingFile.Close(), c.source.Close()) }

// OpenFile returns the run of a regular file, under a name that errors also use.
func (l *Library) OpenFile(ctx context.Context, name string, probe *plugin.Plugin, path string) (*Converted, error) {
	// A cached run outlasts a plugin's crash, but not the trust in its signer.
	if err := probe.Vet(); err != nil && probe.Native {
		return nil, err
	}
	source, err := storage.OpenLocal(path)
	if err != nil {
		return nil, err
	}
	converted := &Converted{name: name, source: source}
	run, err := l.runOf(ctx, name, probe, source)
	if err == nil {
		converted.GrowingFile, err = storage.OpenGrowing(run)
	}
	if err != nil {
		_ = source.Close()
		return nil, err
	}
	return converted, nil
}

// runOf names a run after its source's path and then its content, so that a new one can replace those before it.
func (l *Library) runOf(ctx context.Context, name string, probe *plugin.Plugin, source *storage.LocalFile) (string, error) {
	select {
	case l.converting <- struct{}{}:
		defer func() { <-l.converting }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	family, key := digest(probe.Manifest.Name, source.Name()), digest(edition, probe.Hash, source.Name(), source.Identity())
	lasting := family + "-" + key + "-"
	for _, path := range append(runsBeginning(l.options.FileRuns, lasting), l.unsettled[key]) {
		if path != "" && isIntact(path) {
			_ = os.Chtimes(path, time.Time{}, time.Now()) // pruning goes by it
			return path, nil
		}
	}
	if err := probe.Problem(); err != nil {
		return "", err
	}
	scratch, err := storage.NewScratch(l.options.FileRuns)
	if err != nil {
		return "", explain(ctx, l.options.FileRuns, err)
	}
	defer scratch.Close()
	file, err := create(scratch.Path, "run-")
	if err != nil {
		return "", err
	}
	result, err := l.convertFile(ctx, &conversion{plugin: probe, identity: key}, source, file)
	if err = errors.Join(err, file.Close()); err != nil {
		return "", explain(ctx, l.options.FileRuns, err)
	}
	if result.steps == 0 {
		return "", withoutSteps(name, probe, result)
	}
	ending, err := endingOf(file.Name())
	if err != nil {
		return "", explain(ctx, l.options.FileRuns, err)
	}
	path := filepath.Join(l.options.FileRuns, lasting+ending)
	if !result.isLasting {
		path = filepath.Join(l.options.FileRuns, family+"-unsettled-"+ending)
		l.unsettled[key] = path
	}
	for _, earlier := range runsBeginning(l.options.FileRuns, family) {
		if earlier != path { // another process may have made the same, and be about to open it
			_ = os.Remove(earlier) // Windows keeps one that is open
		}
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return "", explain(ctx, l.options.FileRuns, err)
	}
	return path, nil
}

// convertFile reads the bytes that the source had when it was opened, though a log may be growing.
func (l *Library) convertFile(ctx context.Context, c *conversion, source *storage.LocalFile, to *os.File) (outcome, error) {
	file, err := os.Open(source.Name())
	if err != nil {
		return outcome{}, storage.Explain(source.Name(), err)
	}
	defer file.Close()
	task := l.options.Board.Begin("Reading "+filepath.Base(source.Name()), source.Size())
	defer task.End()
	return c.run(ctx, counted{io.LimitReader(file, source.Size()), task}, to)
}

type counted struct {
	io.Reader
	task *progress.Task
}

func (c counted) Read(p []byte) (int, error) {
	length, err := c.Reader.Read(p)
	c.task.Add(int64(length))
	return length, err
}

// endingOf is how the name of a run in the cache ends: in a checksum of all of it, since the format has none for values.
func endingOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := xxh3.New()
	_, err = io.Copy(sum, file)
	return fmt.Sprintf("%016x%s", sum.Sum64(), tmrun.Extension), err
}

func isIntact(path string) bool {
	ending, err := endingOf(path)
	return err == nil && strings.HasSuffix(path, ending)
}

func runsBeginning(folder, prefix string) (paths []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), prefix) {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}

func digest(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", parts))
	return fmt.Sprintf("%x", sum[:10])
}

// create makes a file that only the user may read, since a run holds prompts.
func create(folder, pattern string) (file *os.File, err error) {
	if err = os.MkdirAll(folder, 0o755); err == nil {
		file, err = os.CreateTemp(folder, pattern)
	}
	if err != nil {
		return nil, explain(context.Background(), folder, err)
	}
	return file, nil
}

// explain takes an error that has no words of its own for one of writing the run.
func explain(ctx context.Context, folder string, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if errors.As(err, new(*fault.Error)) {
		return err
	}
	return fault.New(folder, "the converted run cannot be kept (%s)", fault.From(storage.Explain(folder, err)).Cause).
		WithCure("set TMORPH_CACHE to a folder that has room").Wrapping(err)
}

func withoutSteps(name string, probe *plugin.Plugin, result outcome) error {
	if problem := probe.Problem(); problem != nil {
		return problem
	}
	cause := result.broken
	if cause == "" {
		cause = fmt.Sprintf("the plugin %s found no step in it", probe.Manifest.Name)
	}
	return fault.New(name, "%s", cause).WithCure("name a source of the kind that `tmorph plugin list` describes for it")
}
