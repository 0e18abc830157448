package plugin

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"time"
)

// SandboxCommand is the hidden first argument that makes the program a sandbox, by a call of ServeSandbox.
//
// Each instance of a module has such a process to itself. Machine code from wazero can be interrupted only by checks
// that make a plain loop many times slower, and while it runs, Go's collector and all else in its process may have
// to wait. A process is simply killed.
const SandboxCommand = "plugin-sandbox"

// Beyond the ABI, a sandbox takes two requests before any other, and has one more status.
const (
	compile Method = 1<<32 - 1 // the module
	launch  Method = 1<<32 - 2 // nothing
	broken  Status = 1<<32 - 1 // the reply says what the module did, and the sandbox ends
)

// The only variables of a sandbox's process. The module sees none.
const (
	cacheVariable    = "TMORPH_SANDBOX_CACHE"
	deadlineVariable = "TMORPH_SANDBOX_DEADLINE"
)

const compileTime = 2 * time.Minute

type sandboxes struct {
	module   []byte
	folder   string // of the compiled module, or empty
	deadline time.Duration
	// The first instance starts alone, so that the others find its work in the cache.
	turn, compiled chan struct{}
}

func sandboxed(module []byte, options Options) Source {
	hash := hashOf(module)
	s := &sandboxes{module: module, deadline: options.deadline(), turn: make(chan struct{}, 1), compiled: make(chan struct{})}
	if options.CacheDir != "" {
		s.folder = filepath.Join(options.CacheDir, hash[:32])
	}
	s.turn <- struct{}{}
	return Source{Hash: hash, Start: s.startInTurn}
}

func (s *sandboxes) startInTurn(ctx context.Context) (Instance, error) {
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-s.compiled:
		return s.start(ctx)
	case <-s.turn:
	}
	instance, err := s.start(ctx)
	if err == nil {
		close(s.compiled)
	} else {
		s.turn <- struct{}{}
	}
	return instance, err
}

func (s *sandboxes) start(ctx context.Context) (Instance, error) {
	command, err := sandboxCommand()
	if err != nil {
		return nil, fmt.Errorf("its sandbox cannot be started: %w", err)
	}
	command.Env = []string{cacheVariable + "=" + s.folder, deadlineVariable + "=" + s.deadline.String()}
	running, err := startProcess(command)
	if err != nil {
		return nil, err
	}
	box := sandbox{running}
	if err = box.prepare(ctx, compile, Request{s.module}, compileTime, "compile"); err == nil {
		err = box.prepare(ctx, launch, nil, s.deadline, "start")
	}
	if err != nil {
		box.Close()
		return nil, err
	}
	return box, nil
}

func sandboxCommand() (*exec.Cmd, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	command := exec.Command(program, SandboxCommand) //nolint:noctx // it outlives the call that starts it
	if runtime.GOOS == "linux" {
		command.Path = "/proc/self/exe" // which is this program even after an upgrade has replaced its file
	}
	return command, nil
}

// sandbox is the instance of a module.
type sandbox struct{ *process }

func (s sandbox) prepare(ctx context.Context, step Method, request Request, allowed time.Duration, verb string) error {
	limit := startLimit(ctx, allowed, s.Close)
	_, reply, err := s.Exchange(step, request)
	switch {
	case limit.disarm():
		return fmt.Errorf("it did not %s within %v", verb, allowed)
	case err != nil:
		return fmt.Errorf("it %w", err)
	case len(reply) > 0:
		return fmt.Errorf("it was made for tm-plugin/%s, %w", reply, errOtherABI)
	}
	return nil
}

func (s sandbox) Exchange(method Method, request Request) (Status, []byte, error) {
	// A sandbox that ends before it has read everything has said why.
	_ = s.send(method, request)
	status, reply, err := s.receive()
	if status == broken {
		return 0, nil, errors.New(string(reply))
	}
	return status, reply, err
}
