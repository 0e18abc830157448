package format

import (
	"encoding/json"
	"iter"
	"strings"
	"unsafe"

	"tensormorph/internal/text"
)

// PlainJSON reads the JSON that programs write about tensors, many times quicker than encoding/json. It gives up on
// all else, be it an escape or a mistake, and the caller then starts again with encoding/json: so that alone decides
// what is an error, and how it is worded.
type PlainJSON struct {
	rest   string
	gaveUp bool
}

// NewPlainJSON reads data in place. Its strings are parts of data, which must never change again.
func NewPlainJSON(data []byte) *PlainJSON {
	return &PlainJSON{rest: unsafe.String(unsafe.SliceData(data), len(data))}
}

// GiveUp makes all further reads return nothing.
func (p *PlainJSON) GiveUp() { p.rest, p.gaveUp = "", true }

// Done reports whether all was understood, and nothing is left.
func (p *PlainJSON) Done() bool {
	p.skipSpace()
	return !p.gaveUp && p.rest == ""
}

func (p *PlainJSON) skipSpace() {
	at := 0
	for at < len(p.rest) && (p.rest[at] == ' ' || p.rest[at] == '\n' || p.rest[at] == '\t' || p.rest[at] == '\r') {
		at++
	}
	p.rest = p.rest[at:]
}

func (p *PlainJSON) accept(mark byte) bool {
	if p.rest != "" && p.rest[0] <= ' ' {
		p.skipSpace()
	}
	if p.rest == "" || p.rest[0] != mark {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

// Expect reads a mark of punctuation.
func (p *PlainJSON) Expect(mark byte) {
	if !p.accept(mark) {
		p.GiveUp()
	}
}

// Keys reads an object. The caller reads the value of each key.
func (p *PlainJSON) Keys() iter.Seq[string] {
	return func(yield func(string) bool) {
		if p.Expect('{'); p.accept('}') {
			return
		}
		for more := true; more; more = p.accept(',') {
			key := p.Text()
			if p.Expect(':'); p.gaveUp || !yield(key) {
				return
			}
		}
		p.Expect('}')
	}
}

// Text reads a string.
func (p *PlainJSON) Text() string {
	p.Expect('"')
	found := p.Until('"')
	if !text.IsPlain(found) {
		p.GiveUp()
	}
	return found
}

// Until reads up to and over the next mark, and returns what lay before it for the caller to judge.
func (p *PlainJSON) Until(mark byte) string {
	end := strings.IndexByte(p.rest, mark)
	if end < 0 {
		p.GiveUp()
		return ""
	}
	found := p.rest[:end]
	p.rest = p.rest[end+1:]
	return found
}

// Count reads a whole number that has no sign and cannot overflow.
func (p *PlainJSON) Count() (count int64) {
	const mostDigits = 18
	p.skipSpace()
	digits := 0
	for ; digits < len(p.rest) && p.rest[digits]-'0' <= 9; digits++ {
		count = 10*count + int64(p.rest[digits]-'0')
	}
	if digits == 0 || digits > mostDigits || (digits > 1 && p.rest[0] == '0') {
		p.GiveUp()
		return 0
	}
	p.rest = p.rest[digits:]
	return count
}

// Delegate lets encoding/json read one value.
func (p *PlainJSON) Delegate(read func(*json.Decoder) error) {
	decoder := json.NewDecoder(strings.NewReader(p.rest))
	if read(decoder) != nil {
		p.GiveUp()
		return
	}
	p.rest = p.rest[decoder.InputOffset():]
}
