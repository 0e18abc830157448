package plugin

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"
	"time"

	"tensormorph/internal/fault"
)

// Errors of a call, for errors.Is. Each comes inside a fault.Error that names the plugin.
var (
	ErrStopped  = errors.New("the plugin is stopped")
	ErrFailed   = errors.New("the plugin declined the request") // and goes on working
	ErrNoMethod = errors.New("the plugin does not know the method")
)

// Instance is one running copy of a plugin. It answers one request at a time.
type Instance interface {
	// Exchange returns a reply that is valid until the next. Its error completes "it …", and stops the plugin.
	Exchange(method Method, request Request) (Status, []byte, error)
	// Close ends the instance at once, and with it an Exchange that is under way. It may be called twice.
	Close()
}

// Source is a plugin's code, however that runs.
type Source struct {
	Hash   string // SHA-256 of the file, in hexadecimal
	Native bool   // it runs outside the sandbox
	Signer string // who signed a native one
	// Start makes an instance. Its error stops the plugin, unless ctx has ended.
	Start func(ctx context.Context) (Instance, error)
	// Program is nil unless it is native.
	Program func() (Program, error)
}

// Plugin may be called from many goroutines. It starts instances as calls need them, up to one for each core.
type Plugin struct {
	Manifest Manifest
	Source

	subject  string // what errors call it
	deadline time.Duration
	notify   func(problem error)
	pool     *pool

	vetting sync.Once
	mu      sync.Mutex
	problem error
}

// New asks a source for its manifest. Until that gives the plugin a name, errors call it subject.
func New(ctx context.Context, subject string, source Source, options Options) (*Plugin, error) {
	p := newPlugin(subject, source, Options{Deadline: options.Deadline})
	err := p.Call(ctx, Describe, nil, func(reply []byte) (err error) {
		if p.Manifest, err = ParseManifest(reply); err != nil {
			return p.stop(err)
		}
		if p.Manifest.Backend != nil && !source.Native {
			return p.Stop("it offers a backend, which only a signed native plugin can be")
		}
		return nil
	})
	if err != nil {
		p.Close()
		return nil, err
	}
	p.subject, p.notify = subjectOf(p.Manifest.Name), options.Notify
	return p, nil
}

func newPlugin(subject string, source Source, options Options) *Plugin {
	return &Plugin{
		Source: source, subject: subject, notify: options.Notify,
		deadline: options.deadline(), pool: newPool(runtime.GOMAXPROCS(0)),
	}
}

func subjectOf(name string) string { return "plugin " + name }

// Call sends one request to any instance, and lends the reply to use, whose error it returns. A use that finds the
// reply to be nonsense returns p.Stop(…). If ctx ends, so does the call, and the plugin is not blamed.
func (p *Plugin) Call(ctx context.Context, method Method, request Request, use func(reply []byte) error) error {
	if err := p.pool.enter(ctx); err != nil {
		return err
	}
	defer p.pool.leave()
	session := &Session{plugin: p, instance: p.pool.takeIdle()}
	defer func() { p.pool.putIdle(session.instance) }()
	return session.Call(ctx, method, request, use)
}

// Stop ends all of the plugin's instances, and fails every later call. The reason reads like "it returned 3 bytes
// for a state of 16". Stop returns the plugin's Problem, which keeps the first reason.
func (p *Plugin) Stop(format string, args ...any) error {
	return p.stop(fault.New("", format, args...))
}

func (p *Plugin) stop(reason error) error {
	known := fault.From(reason)
	cure := cmp.Or(known.Cure, "tell its author")
	if errors.Is(reason, errOtherABI) {
		cure = "get a build of it for " + ABI + ", or a newer tmorph"
	} else if known.Cure == "" && p.Manifest.Name != "" {
		cure += ", or run `tmorph plugin remove " + p.Manifest.Name + "`"
	}
	problem := fault.New(p.subject, "%s", tidy(known.Cause, mostParagraph)).WithCure("%s", cure).Wrapping(ErrStopped)

	p.mu.Lock()
	isFirst := p.problem == nil
	if isFirst {
		p.problem = problem
	}
	p.mu.Unlock()
	p.pool.close()
	if isFirst && p.notify != nil {
		p.notify(problem)
	}
	return p.Problem()
}

// Problem says why the plugin was stopped, or is nil. It wraps ErrStopped.
func (p *Plugin) Problem() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.problem
}

// Close ends all instances.
func (p *Plugin) Close() { p.pool.close() }
