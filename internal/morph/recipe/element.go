package recipe

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"
)

// deepest bounds the nesting of a file, and with it every recursion over one. The format itself needs 9 levels.
const deepest = 32

// kind is a JSON type, as a message calls it.
type kind string

const (
	aNull    kind = "null"
	aTruth   kind = "true or false"
	aNumber  kind = "a number"
	aText    kind = "a text"
	aList    kind = "a list"
	anObject kind = "an object"
)

// element is JSON as it was written: members keep their order and their place, and scalars their spelling.
type element struct {
	kind kind
	// key is its name in the object that holds it.
	key string
	// offset is where it begins in the file, with its key.
	offset   int
	literal  string
	children []*element
}

// flaw is what is wrong at an offset of a file.
type flaw struct {
	offset      int
	cause, cure string
}

func (f *flaw) Error() string { return f.cause }

func (e *element) flaw(format string, args ...any) *flaw {
	return &flaw{offset: e.offset, cause: fmt.Sprintf(format, args...)}
}

func (f *flaw) withCure(format string, args ...any) *flaw {
	f.cure = fmt.Sprintf(format, args...)
	return f
}

// place counts lines and characters from 1, as editors do.
func (f *flaw) place(data []byte) (line, column int) {
	before := data[:max(0, min(f.offset, len(data)))]
	return 1 + bytes.Count(before, []byte("\n")), 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
}

// at follows keys down through objects. It is nil if one is missing or null.
func (e *element) at(keys ...string) *element {
	if len(keys) == 0 {
		return e
	}
	for _, child := range e.children {
		if child.key == keys[0] && child.kind != aNull {
			return child.at(keys[1:]...)
		}
	}
	return nil
}

// text is empty for all but a text.
func (e *element) text() (text string) {
	if e != nil && e.kind == aText {
		_ = json.Unmarshal([]byte(e.literal), &text) // the scanner has passed it
	}
	return text
}

func scan(data []byte) (*element, error) {
	// This pass places its errors exactly, which the decoder's tokens do not.
	var syntax *json.SyntaxError
	if err := json.Unmarshal(data, new(json.RawMessage)); errors.As(err, &syntax) {
		return nil, explainSyntax(data, syntax)
	}
	s := scanner{json.NewDecoder(bytes.NewReader(data)), data}
	s.UseNumber()
	return s.element(0)
}

func explainSyntax(data []byte, syntax *json.SyntaxError) *flaw {
	problem := &flaw{offset: max(0, int(syntax.Offset)-1), cause: "this is not JSON: " + syntax.Error()}
	before, rest := bytes.TrimSpace(data[:problem.offset]), data[problem.offset:]
	switch {
	case bytes.HasPrefix(rest, []byte("<<<<<<<")):
		problem.cause = "this is the marker of a merge conflict"
		return problem.withCure("finish the merge in a text editor")
	case bytes.HasPrefix(rest, []byte("/")) || bytes.HasPrefix(rest, []byte("#")):
		return problem.withCure("remove the comment, since JSON has none")
	case bytes.HasSuffix(before, []byte(",")) && bytes.IndexAny(rest, "]}") == 0:
		return problem.withCure("remove the comma before it")
	}
	return problem
}

type scanner struct {
	*json.Decoder
	data []byte
}

// next is the offset of the next token.
func (s scanner) next() int {
	return len(s.data) - len(bytes.TrimLeft(s.data[s.InputOffset():], " \t\r\n,:"))
}

func (s scanner) element(depth int) (*element, error) {
	e := &element{offset: s.next(), kind: aNull}
	token, err := s.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case json.Delim:
		if e.kind = anObject; token == '[' {
			e.kind = aList
		}
		return e, s.fill(e, depth+1)
	case bool:
		e.kind = aTruth
	case json.Number:
		e.kind = aNumber
	case string:
		e.kind = aText
	}
	e.literal = string(s.data[e.offset:s.InputOffset()])
	return e, nil
}

func (s scanner) fill(parent *element, depth int) error {
	if depth > deepest {
		return parent.flaw("this is nested more than %d deep", deepest)
	}
	seen := map[string]bool{}
	for s.More() {
		offset, key := s.next(), ""
		if parent.kind == anObject {
			token, err := s.Token()
			if err != nil {
				return err
			}
			if key, _ = token.(string); seen[key] {
				return &flaw{offset, fmt.Sprintf("the key %.60q stands twice", key), "remove or rename one"}
			}
			seen[key] = true
		}
		child, err := s.element(depth)
		if err != nil {
			return err
		}
		child.key, child.offset = key, offset
		parent.children = append(parent.children, child)
	}
	_, err := s.Token()
	return err
}
