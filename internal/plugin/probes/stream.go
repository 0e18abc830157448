package probes

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"tensormorph/internal/fault"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/plugin"
	"tensormorph/internal/storage"
)

// StandardInput stands in the place of a path.
const StandardInput = "-"

// IsStream reports whether a path names bytes that can be read only once: standard input, or a pipe.
func IsStream(path string) bool {
	if path == StandardInput {
		return true
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode()&fs.ModeNamedPipe != 0
}

// stream is a source that is converted in the background.
type stream struct {
	probe *plugin.Plugin
	run   string
	// begun is closed at the first step, and ended after err is set.
	begun, ended chan struct{}
	err          error
}

// OpenStream returns the path of the run that a stream is written to. A stream is read once in a library's life, and
// naming it again gives the same run. Errors call it name.
func (l *Library) OpenStream(ctx context.Context, name string, probe *plugin.Plugin, path string) (string, error) {
	s, err := l.startStream(name, probe, path)
	if err != nil {
		return "", err
	}
	begun := s.begun
	if !l.options.Follow {
		begun = nil
	}
	select {
	case <-begun:
		return s.run, nil
	case <-s.ended:
		return s.run, s.err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// IsWriting reports whether a run is that of a stream which has not ended.
func (l *Library) IsWriting(run string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, s := range l.streams {
		select {
		case <-s.ended:
		default:
			if storage.IsSameFile(s.run, run) {
				return true
			}
		}
	}
	return false
}

func (l *Library) startStream(name string, probe *plugin.Plugin, path string) (*stream, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if s := l.streams[path]; s != nil && s.probe != probe {
		return nil, fault.New(name, "the plugin %s has taken this stream", s.probe.Manifest.Name).WithCure("save it to a file, and name that")
	} else if s != nil {
		return s, nil
	}
	if info, err := os.Stdin.Stat(); path == StandardInput && (err != nil || info.Mode()&fs.ModeCharDevice != 0) {
		return nil, fault.New(name, "nothing is piped into tmorph").WithCure("write PROGRAM | tmorph …, or name a file")
	}
	if err := probe.Problem(); err != nil {
		return nil, err
	}
	file, err := create(l.options.StreamRuns, probe.Manifest.Name+time.Now().Format("-20060102-150405-*")+tmrun.Extension)
	if err != nil {
		return nil, err
	}
	s := &stream{probe: probe, run: file.Name(), begun: make(chan struct{}), ended: make(chan struct{})}
	l.streams[path] = s
	l.running.Go(func() {
		defer close(s.ended)
		s.err = l.convertStream(name, s, path, file)
	})
	return s, nil
}

func (l *Library) convertStream(name string, s *stream, path string, to *os.File) error {
	// The pipe stands between, because a read of the stream itself cannot be called off.
	source, sink := io.Pipe()
	defer source.Close()
	defer context.AfterFunc(l.closing, func() { sink.CloseWithError(l.closing.Err()) })()
	go func() { sink.CloseWithError(pour(path, sink)) }()

	c := &conversion{plugin: s.probe, identity: rand.Text(), onStep: sync.OnceFunc(func() { close(s.begun) })}
	result, err := c.run(l.closing, source, to)
	err = errors.Join(err, to.Close())
	if c.recorder.steps == 0 {
		_ = os.Remove(s.run)
	}
	switch {
	case err != nil:
		return explain(l.closing, l.options.StreamRuns, err)
	case result.steps == 0:
		return withoutSteps(name, s.probe, result)
	}
	return nil
}

// pour goes on reading after the conversion has given up, so that the program which writes is not killed or blocked.
func pour(path string, sink io.Writer) error {
	file := os.Stdin
	if path != StandardInput {
		var err error
		if file, err = os.Open(path); err != nil {
			return storage.Explain(path, err)
		}
		defer file.Close()
	}
	_, err := io.Copy(sink, file)
	if errors.Is(err, io.ErrClosedPipe) {
		_, _ = io.Copy(io.Discard, file)
	}
	return err
}
