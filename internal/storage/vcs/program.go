package vcs

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os/exec"
	"strings"
	"time"

	"tensormorph/internal/fault"
	"tensormorph/internal/text"
)

// ErrRefused is wrapped by the error of a program that ran and failed.
var ErrRefused = errors.New("the program failed")

// Call is one run of a System's program. No shell is involved, and it has no terminal to ask questions on.
type Call struct {
	System System
	Folder string
	Args   []string
	Env    []string // nil for this process's
	Input  io.Reader
}

// Output runs the program and returns what it prints.
func (c Call) Output(ctx context.Context) ([]byte, error) {
	var out bytes.Buffer
	err := c.Stream(ctx, &out)
	return out.Bytes(), err
}

// Stream runs the program and passes on what it prints.
func (c Call) Stream(ctx context.Context, out io.Writer) error {
	var complaints bytes.Buffer
	command := exec.CommandContext(ctx, string(c.System), c.Args...)
	command.Dir, command.Env = c.Folder, c.Env
	command.Stdin, command.Stdout, command.Stderr = c.Input, out, &complaints
	command.WaitDelay = time.Second // a child of a cancelled program may hold its pipes
	err := command.Run()
	var exit *exec.ExitError
	switch {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, exec.ErrNotFound) || errors.Is(err, exec.ErrDot):
		return fault.New(c.Folder, "the program %s is not installed", c.System).WithCure("install it, or add it to PATH")
	case errors.As(err, &exit):
		return fault.New(c.Folder, "%s says: %s", c.System, cmp.Or(Excerpt(complaints.String()), exit.String())).
			WithCure("check that `%s status` works in that folder", c.System).Wrapping(ErrRefused)
	}
	return fault.New(c.Folder, "cannot run %s: %v", c.System, err).WithCure("check the folder and the program").Wrapping(err)
}

// Excerpt is the first line of a program's output, fit for a message.
func Excerpt(output string) string {
	const longest = 200
	line, _, _ := strings.Cut(strings.TrimSpace(output), "\n")
	line = strings.TrimPrefix(strings.TrimSpace(line), "fatal: ")
	if letters := []rune(line); len(letters) > longest {
		line = string(letters[:longest]) + "…"
	}
	return text.Printable(line)
}
