package child

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"tensormorph/internal/fault"
)

// lastWordsTime is the wait for a child to end, and for the rest of its output. One that is stuck inside the
// operating system's driver may never do either.
const lastWordsTime = time.Second

// process is a running child, with the parent's ends of its channels.
type process struct {
	command           *exec.Cmd
	requests, replies *os.File
	shared            *sharedMemory // nil if the system gives none
	output            tail
	// life ends when the child is to be killed, and its cause says why. It ends with caller too.
	life, caller context.Context
	kill         context.CancelCauseFunc
	// ended is closed once the child has been waited for.
	ended chan struct{}
}

func startProcess(ctx context.Context, command *exec.Cmd, shared int) (*process, error) {
	p := &process{command: command, caller: ctx, ended: make(chan struct{})}
	p.life, p.kill = context.WithCancelCause(ctx)
	if shared > 0 {
		p.shared, _ = newSharedMemory(shared) // Without it, bodies go through the pipes.
	}
	if err := p.start(); err != nil {
		close(p.ended)
		p.release()
		return nil, fault.New("", "its process cannot be started (%v)", err).Wrapping(err)
	}
	context.AfterFunc(p.life, func() {
		_ = command.Process.Kill()
		// This frees a call even if the child cannot die, or has passed its ends on.
		p.closePipes()
	})
	go func() {
		_ = command.Wait() // explain reads how it ended
		close(p.ended)
	}()
	return p, nil
}

func (p *process) start() (err error) {
	var itsRequests, itsReplies *os.File
	if itsRequests, p.requests, err = os.Pipe(); err != nil {
		return err
	}
	defer itsRequests.Close()
	if p.replies, itsReplies, err = os.Pipe(); err != nil {
		return err
	}
	defer itsReplies.Close()
	passed := []*os.File{itsRequests, itsReplies}
	if p.shared != nil {
		passed = append(passed, p.shared.file)
	}
	numbers, err := passOn(p.command, passed)
	if err != nil {
		return err
	}
	// Nothing is ever written to its stdin, which closes when this process ends, however it does.
	if _, err := p.command.StdinPipe(); err != nil {
		return err
	}
	p.command.Env = append(p.command.Environ(), ChannelsVariable+"="+strings.Join(numbers, ","))
	p.command.Stdout, p.command.Stderr, p.command.WaitDelay = &p.output, &p.output, lastWordsTime/2
	return p.command.Start()
}

func (p *process) link() link {
	ends := link{in: bufio.NewReader(p.replies), out: p.requests}
	if p.shared != nil {
		ends.shared = p.shared.bytes
	}
	return ends
}

func unanswered(deadline time.Duration) error {
	return fmt.Errorf("it gave no answer in %v, and was stopped", deadline)
}

// explain ends the child after an exchange has failed, and tells what became of it.
func (p *process) explain(err error) error {
	var broken violation
	switch {
	case p.life.Err() != nil:
	case errors.As(err, &broken):
		p.kill(fmt.Errorf("it broke the protocol with %w", err))
	case p.awaitEnd():
		p.kill(fmt.Errorf("its process ended (%v)", p.command.ProcessState))
	default:
		p.kill(fmt.Errorf("it stopped listening (%w)", err))
	}
	if err := p.caller.Err(); err != nil {
		return err
	}
	p.awaitEnd()
	why := context.Cause(p.life)
	if said := p.output.String(); said != "" {
		return fault.New("", "%v, having printed: %s", why, said).Wrapping(why)
	}
	return why
}

func (p *process) awaitEnd() bool {
	select {
	case <-p.ended:
		return true
	case <-time.After(lastWordsTime):
		return false
	}
}

func (p *process) closePipes() {
	_ = p.requests.Close()
	_ = p.replies.Close()
}

// release kills the child if it still runs. Nobody may use the shared memory afterwards.
func (p *process) release() {
	p.kill(errClosed)
	p.awaitEnd()
	p.closePipes()
	if p.shared != nil {
		p.shared.close()
	}
}
