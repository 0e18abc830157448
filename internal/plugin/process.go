package plugin

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"
)

// process is an instance that reads requests from its standard input, and writes replies to its standard output.
type process struct {
	command  *exec.Cmd
	input    *os.File
	requests io.Writer
	output   *os.File
	replies  *bufio.Reader
	printed  *lastWords
	exited   chan struct{}
	reply    []byte
}

// StartProcess runs a program that speaks the ABI on its standard streams, which command must leave unset.
func StartProcess(command *exec.Cmd) (Instance, error) {
	p, err := startProcess(command)
	if err != nil {
		return nil, err
	}
	return p, nil
}

func startProcess(command *exec.Cmd) (*process, error) {
	input, requests, err := os.Pipe()
	if err != nil {
		return nil, fmt.Errorf("it cannot be started: %w", err)
	}
	defer input.Close()
	output, replies, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(fmt.Errorf("it cannot be started: %w", err), requests.Close())
	}
	defer replies.Close()

	p := &process{
		command: command, input: requests, requests: requestWriter(requests), output: output, replies: bufio.NewReader(output),
		printed: new(lastWords), exited: make(chan struct{}),
	}
	command.Stdin, command.Stdout, command.Stderr = input, replies, p.printed
	command.WaitDelay = time.Second // a child of its own may keep its standard error open
	if err := command.Start(); err != nil {
		return nil, errors.Join(fmt.Errorf("it cannot be started: %w", err), requests.Close(), output.Close())
	}
	go func() {
		_ = command.Wait() // explain reads the outcome
		close(p.exited)
	}()
	return p, nil
}

func (p *process) Exchange(method Method, request Request) (Status, []byte, error) {
	p.printed.forget()
	if err := p.send(method, request); err != nil {
		return 0, nil, p.explain()
	}
	return p.receive()
}

func (p *process) send(method Method, request Request) error {
	return writeMessage(p.requests, uint32(method), request)
}

func (p *process) receive() (Status, []byte, error) {
	status, length, err := readHeader(p.replies)
	if err != nil {
		return 0, nil, p.explain()
	}
	if length > MostMessage {
		return 0, nil, errTooLong(length)
	}
	p.reply = slices.Grow(p.reply[:0], int(length))[:length]
	if _, err := io.ReadFull(p.replies, p.reply); err != nil {
		return 0, nil, p.explain()
	}
	return Status(status), p.reply, nil
}

// explain says why the pipes broke.
func (p *process) explain() error {
	select {
	case <-p.exited:
		return fmt.Errorf("ended with %v%s", p.command.ProcessState, p.printed.quote())
	case <-time.After(2 * time.Second):
		return errors.New("closed its standard input or output" + p.printed.quote())
	}
}

func (p *process) Close() {
	_, _, _ = p.command.Process.Kill(), p.input.Close(), p.output.Close() // each may have happened already
}

// lastWords keeps the end of what a plugin printed during a call.
type lastWords struct {
	mu   sync.Mutex
	kept []byte
}

func (w *lastWords) Write(data []byte) (int, error) {
	const most = 16 << 10
	w.mu.Lock()
	defer w.mu.Unlock()
	w.kept = append(w.kept, data[max(0, len(data)-most):]...)
	if len(w.kept) > 2*most {
		w.kept = bytes.Clone(w.kept[len(w.kept)-most:])
	}
	return len(data), nil
}

func (w *lastWords) forget() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.kept = w.kept[:0]
}

// quote is the end of a message, or empty. It has the last line, unless one that heads a Go stack trace came before.
func (w *lastWords) quote() string {
	const most = 200
	w.mu.Lock()
	defer w.mu.Unlock()
	var heading, last string
	for line := range strings.Lines(string(w.kept)) {
		last = cmp.Or(strings.TrimSpace(line), last)
		if strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ") {
			heading = cmp.Or(heading, last)
		}
	}
	if last == "" {
		return ""
	}
	return ` after printing "` + tidy(cmp.Or(heading, last), most) + `"`
}
