package cli

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"golang.org/x/term"

	"tensormorph/internal/text"
	"tensormorph/internal/tql"
)

// editor reads queries, with history and completion.
type editor struct {
	*term.Terminal
	source tql.Source
	keys   *keyboard
}

// keyboard is the user's keys, after any that are typed for them.
type keyboard struct {
	io.Writer
	input   io.Reader
	pending bytes.Buffer
}

func newEditor(source tql.Source, input io.Reader, output io.Writer) *editor {
	keys := &keyboard{Writer: output, input: input}
	e := &editor{Terminal: term.NewTerminal(keys, "tql> "), source: source, keys: keys}
	e.AutoCompleteCallback = e.complete
	return e
}

// Read turns Ctrl+C, at which the Terminal would end, into the keys that clear a line.
func (k *keyboard) Read(into []byte) (int, error) {
	const interrupt, toEndAndErase = "\x03", "\x05\x15"
	if k.pending.Len() == 0 {
		count, err := k.input.Read(into)
		if count == 0 {
			return 0, err
		}
		k.pending.WriteString(strings.ReplaceAll(string(into[:count]), interrupt, toEndAndErase))
	}
	return k.pending.Read(into)
}

// offer puts a query on the next line, for the user to change or run.
func (e *editor) offer(query string) {
	e.keys.pending.WriteString(text.Printable(strings.ReplaceAll(query, "\n", " ")))
}

// complete adds what all the choices have in common, and lists them if that is nothing.
func (e *editor) complete(line string, cursor int, key rune) (newLine string, newCursor int, changed bool) {
	if key != '\t' {
		return "", 0, false
	}
	choices := tql.Complete(e.source, line, cursor)
	if len(choices) == 0 {
		return line, cursor, true
	}
	span, shared := choices[0].Span, choices[0].Text
	words := make([]string, len(choices))
	for i, choice := range choices {
		for !strings.HasPrefix(choice.Text, shared) {
			shared = strings.ToValidUTF8(shared[:len(shared)-1], "")
		}
		words[i] = choice.Text
	}
	if typed := line[span.From:cursor]; len(choices) > 1 && (shared == typed || !strings.Contains(shared, typed)) {
		fmt.Fprintln(e, text.Printable(strings.Join(words, "  ")))
		return line, cursor, true
	}
	return line[:span.From] + shared + line[span.To:], span.From + len(shared), true
}
