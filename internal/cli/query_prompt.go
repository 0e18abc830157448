package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"golang.org/x/term"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
	"tensormorph/internal/tql"
)

func isBlank(line string) bool {
	line = strings.TrimSpace(strings.TrimPrefix(line, "\uFEFF"))
	return line == "" || strings.HasPrefix(line, "#")
}

// answerLines takes a query from each line of a pipe. It stops at the first that fails, so that a script notices.
func (q *querier) answerLines(ctx context.Context, input io.Reader) error {
	// Waiting for a line cannot be cancelled, so an interrupt must end the process as it does any other.
	signal.Reset(os.Interrupt, syscall.SIGTERM)
	var found error
	lines := bufio.NewScanner(text.UTF8Reader(input))
	lines.Split(text.ScanLines)
	lines.Buffer(nil, 2*tql.LongestQuery)
	for number, asked := 1, false; ; number++ {
		if !lines.Scan() {
			return cmp.Or(inputProblem(lines.Err(), asked), found)
		}
		if isBlank(lines.Text()) {
			continue
		}
		asked = true
		err := q.answer(ctx, lines.Text())
		if mistake, isMistake := errors.AsType[*tql.Error](err); isMistake {
			mistake.EarlierLines = number - 1
		}
		if errors.Is(err, errFinding) {
			found = err
		} else if err != nil {
			return err
		}
	}
}

func inputProblem(err error, asked bool) error {
	switch {
	case errors.Is(err, bufio.ErrTooLong):
		return fault.New("the input", "a line is too long for a query (the limit is %d KiB)", tql.LongestQuery>>10).
			WithCure("give one query on each line")
	case err != nil:
		return storage.Explain("the input", err)
	case !asked:
		return fault.New("", "there is no query").WithCure("give one after the model, with --file, or on the input")
	}
	return nil
}

// prompt is the REPL. Ctrl+C stops a query or clears the line, and Ctrl+D leaves.
func (q *querier) prompt(ctx context.Context) error {
	signal.Reset(os.Interrupt, syscall.SIGTERM)
	q.console.hideBars()
	q.console.note("%s, %d tensors. Tab completes, ? asks in English, help lists examples, and Ctrl+D leaves.",
		q.model.Label, q.model.Graph.Root.Tensors)
	editor := newEditor(q.model.Source(), os.Stdin, os.Stderr)
	for {
		line, err := readRaw(editor)
		switch line = strings.TrimSpace(line); {
		case errors.Is(err, io.EOF), line == "exit", line == "quit":
			return nil
		case err != nil:
			return err
		case line == "help":
			fmt.Fprintf(os.Stderr, "%s\n\n%s\n", queryHelp, fieldHelp()+q.pluginFigureHelp())
		case !isBlank(line):
			q.answerTyped(ctx, line, editor)
		}
	}
}

func readRaw(editor *editor) (string, error) {
	input := int(os.Stdin.Fd())
	cooked, err := term.MakeRaw(input)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(input, cooked) }()
	if width, height, err := term.GetSize(int(os.Stderr.Fd())); err == nil && width > 0 {
		_ = editor.SetSize(width, height)
	}
	return editor.ReadLine()
}

func (q *querier) answerTyped(ctx context.Context, line string, editor *editor) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	// Consent to one query is none to the next.
	defer func(before bool) { q.yes = before }(q.yes)
	q.console.interrupted = ctx.Done()
	q.console.showBars()
	defer q.console.hideBars()

	var err error
	if isQuestion(line) {
		var translated string
		translated, err = q.translate(ctx, line)
		editor.offer(translated)
	} else {
		err = q.pointAt(q.run(ctx, line))
	}
	if ctx.Err() != nil {
		q.console.note(" stopped")
	} else if err != nil && !errors.Is(err, errFinding) {
		q.console.note("%v", err)
	}
}
