package project

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// deepest bounds the nesting of a file, and with it every recursion over one.
const deepest = 100

type kind int

const (
	scalar kind = iota
	array
	object
)

// value is JSON as it was written: members keep their order, and scalars their spelling. It is never changed once
// built, so trees share their parts. A nil value is an absent one.
type value struct {
	kind    kind
	literal string
	items   []*value
	members []member
}

type member struct {
	key   string
	value *value
}

// syntaxError is a fault of the JSON itself.
type syntaxError struct {
	offset int64
	cause  string
}

func (e *syntaxError) Error() string { return e.cause }

func parse(data []byte) (*value, error) {
	// This pass places its errors exactly, which the decoder's tokens do not.
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		return nil, err
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return parser{decoder, data}.value(0)
}

type parser struct {
	*json.Decoder
	data []byte
}

func (p parser) value(depth int) (*value, error) {
	start := p.InputOffset()
	token, err := p.Token()
	switch {
	case err != nil:
		return nil, err
	case depth > deepest:
		return nil, &syntaxError{p.InputOffset(), fmt.Sprintf("it is nested more than %d deep", deepest)}
	case token == json.Delim('['):
		return p.array(depth + 1)
	case token == json.Delim('{'):
		return p.object(depth + 1)
	}
	return &value{literal: string(bytes.TrimLeft(p.data[start:p.InputOffset()], " \t\r\n,:"))}, nil
}

func (p parser) array(depth int) (*value, error) {
	parsed := &value{kind: array}
	for p.More() {
		item, err := p.value(depth)
		if err != nil {
			return nil, err
		}
		parsed.items = append(parsed.items, item)
	}
	_, err := p.Token()
	return parsed, err
}

func (p parser) object(depth int) (*value, error) {
	parsed, seen := &value{kind: object}, map[string]bool{}
	for p.More() {
		token, err := p.Token()
		if err != nil {
			return nil, err
		}
		key, _ := token.(string)
		if seen[key] {
			return nil, &syntaxError{p.InputOffset(), fmt.Sprintf("the key %.40q stands twice", key)}
		}
		seen[key] = true
		item, err := p.value(depth)
		if err != nil {
			return nil, err
		}
		parsed.members = append(parsed.members, member{key, item})
	}
	_, err := p.Token()
	return parsed, err
}

func marshal(from any) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(from)
	return bytes.TrimSpace(buffer.Bytes()), err
}

func valueOf(from any) (*value, error) {
	data, err := marshal(from)
	if err != nil {
		return nil, err
	}
	return parse(data)
}

func textValue(text string) *value {
	quoted, _ := marshal(text) // every string has a spelling
	return &value{literal: string(quoted)}
}

func (v *value) isText() bool { return v != nil && strings.HasPrefix(v.literal, `"`) }

func (v *value) isAbsent() bool { return v == nil || v.literal == "null" }

// text is empty for all but a string.
func (v *value) text() (text string) {
	if v.isText() {
		_ = json.Unmarshal([]byte(v.literal), &text)
	}
	return text
}

func (v *value) list() []*value {
	if v == nil {
		return nil
	}
	return v.items
}

func (v *value) fields() []member {
	if v == nil {
		return nil
	}
	return v.members
}

func (v *value) get(key string) *value {
	for _, m := range v.fields() {
		if m.key == key {
			return m.value
		}
	}
	return nil
}

// byKey serves objects that may be too large to search once for each of their keys.
func (v *value) byKey() map[string]*value {
	found := map[string]*value{}
	for _, m := range v.fields() {
		found[m.key] = m.value
	}
	return found
}

// with returns the object with one member replaced, added or, for nil, removed.
func (v *value) with(key string, to *value) *value {
	members := slices.Clone(v.fields())
	switch place := slices.IndexFunc(members, func(m member) bool { return m.key == key }); {
	case place >= 0 && to == nil:
		members = slices.Delete(members, place, place+1)
	case place >= 0:
		members[place].value = to
	case to != nil:
		members = append(members, member{key, to})
	}
	return &value{kind: object, members: members}
}

// equal disregards the order of members and the escapes in strings.
func equal(a, b *value) bool {
	switch {
	case a == b:
		return true
	case a == nil || b == nil || a.kind != b.kind || len(a.members) != len(b.members):
		return false
	case a.kind == scalar:
		return a.literal == b.literal || (a.isText() && b.isText() && a.text() == b.text())
	case a.kind == array:
		return slices.EqualFunc(a.items, b.items, equal)
	}
	others := b.byKey()
	return !slices.ContainsFunc(a.members, func(m member) bool { return !equal(m.value, others[m.key]) })
}

// format gives each member a line, so that a change shows in a diff as the lines that it touches.
func (v *value) format() []byte {
	var out bytes.Buffer
	v.write(&out, "\n")
	out.WriteByte('\n')
	return out.Bytes()
}

func (v *value) write(out *bytes.Buffer, margin string) {
	if v.kind == scalar {
		out.WriteString(v.literal)
		return
	}
	brackets, children := "{}", v.members
	if v.kind == array {
		brackets, children = "[]", nil
		for _, item := range v.items {
			children = append(children, member{value: item})
		}
	}
	inner, between, last := margin+"  ", ","+margin+"  ", margin
	if len(v.members) == 0 && !slices.ContainsFunc(v.items, func(item *value) bool { return item.kind != scalar }) {
		inner, between, last = "", ", ", ""
	}
	out.WriteString(brackets[:1] + inner)
	for i, child := range children {
		if i > 0 {
			out.WriteString(between)
		}
		if v.kind == object {
			out.WriteString(textValue(child.key).literal + ": ")
		}
		child.value.write(out, inner)
	}
	out.WriteString(last + brackets[1:])
}
