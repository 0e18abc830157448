// Package plugintest makes plugins for tests. A test binary that imports it can also be the sandbox of real modules.
package plugintest

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"testing"
	"time"

	"tensormorph/internal/plugin"
)

func init() {
	if len(os.Args) == 2 && os.Args[1] == plugin.SandboxCommand {
		os.Exit(plugin.ServeSandbox())
	}
}

// Handler answers every method but Describe. An error becomes the status Failed, or NoMethod if it is
// plugin.ErrNoMethod. A panic is a trap, and a handler that blocks is a plugin that loops.
type Handler func(method plugin.Method, request []byte) ([]byte, error)

// New makes a plugin of a function, which all instances share. The manifest's ABI, name and version may be left out.
func New(t testing.TB, manifest plugin.Manifest, handler Handler) *plugin.Plugin {
	t.Helper()
	return NewEach(t, manifest, 0, func() Handler { return handler })
}

// NewEach gives each instance a handler of its own. A deadline of 0 is the ABI's.
func NewEach(t testing.TB, manifest plugin.Manifest, deadline time.Duration, fresh func() Handler) *plugin.Plugin {
	t.Helper()
	manifest.ABI = cmp.Or(manifest.ABI, plugin.ABI)
	manifest.Name, manifest.Version = cmp.Or(manifest.Name, "test"), cmp.Or(manifest.Version, "1.0")
	described, err := json.Marshal(manifest)
	if err != nil {
		t.Fatal(err)
	}
	source := plugin.Source{
		Hash:   fmt.Sprintf("%x", sha256.Sum256(described)),
		Native: manifest.Backend != nil,
		Start: func(context.Context) (plugin.Instance, error) {
			return &instance{described: described, handler: fresh(), closed: make(chan struct{})}, nil
		},
	}
	p, err := plugin.New(t.Context(), manifest.Name, source, plugin.Options{Deadline: deadline})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Close)
	return p
}

type instance struct {
	described []byte
	handler   Handler
	closing   sync.Once
	closed    chan struct{}
}

func (i *instance) Close() { i.closing.Do(func() { close(i.closed) }) }

func (i *instance) Exchange(method plugin.Method, request plugin.Request) (plugin.Status, []byte, error) {
	if method == plugin.Describe {
		return plugin.Done, i.described, nil
	}
	var reply []byte
	var failure error
	whole, trap := slices.Concat(request...), make(chan any, 1)
	go func() {
		defer func() { trap <- recover() }()
		reply, failure = i.handler(method, whole)
	}()
	select {
	case <-i.closed:
		return 0, nil, errors.New("was closed")
	case why := <-trap:
		if why != nil {
			return 0, nil, fmt.Errorf("trapped (%v)", why)
		}
	}
	switch {
	case errors.Is(failure, plugin.ErrNoMethod):
		return plugin.NoMethod, nil, nil
	case failure != nil:
		return plugin.Failed, []byte(failure.Error()), nil //nolint:nilerr // the ABI carries it as a status
	}
	return plugin.Done, reply, nil
}
