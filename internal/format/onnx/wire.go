package onnx

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"

	"github.com/dustin/go-humanize"
	"google.golang.org/protobuf/encoding/protowire"

	"tensormorph/internal/storage"
)

// untilEOF is the end of the outermost message, whose length is not written down.
const untilEOF = math.MaxInt64

// malformedError says that the bytes are no protobuf message.
type malformedError struct {
	offset int64
	cause  string
}

func (e malformedError) Error() string {
	return fmt.Sprintf("%s at byte %s", e.cause, humanize.Comma(e.offset))
}

// tag is a field's number with its wire type. One of the wrong type is thus an unknown field, as protobuf has it.
type tag uint64

const (
	varintField  = tag(protowire.VarintType)
	bytesField   = tag(protowire.BytesType)
	fixed32Field = tag(protowire.Fixed32Type)
	fixed64Field = tag(protowire.Fixed64Type)
)

func (t tag) number() int { return int(t >> 3) }

func (t tag) wireType() tag { return t & 7 }

// packed is the tag under which a repeated number comes in one run.
func (t tag) packed() tag { return t&^7 | bytesField }

// field is one field of a message. Unless it is a varint, its payload has not been read.
type field struct {
	tag     tag
	start   int64 // of the tag
	payload storage.Span
	varint  uint64
}

// wire walks protobuf messages in a file. After its first error it reads nothing, so that what was parsed until
// then is kept.
type wire struct {
	in  *storage.Reader
	err error
}

func (w *wire) fail(err error) {
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	if w.err == nil {
		w.err = err
	}
}

// fields yields the fields up to end, and skips whatever the caller leaves unread of each.
func (w *wire) fields(end int64) iter.Seq[field] {
	return func(yield func(field) bool) {
		for w.err == nil && w.in.Position() < end && (end != untilEOF || w.in.Left() > 0) {
			f := w.next(end)
			if w.err != nil || !yield(f) || w.err != nil {
				return
			}
			w.fail(w.in.Skip(f.payload.End() - w.in.Position()))
		}
	}
}

func (w *wire) next(end int64) field {
	f := field{start: w.in.Position()}
	f.tag = tag(w.varint())
	f.payload.Offset = w.in.Position()
	var length uint64
	switch f.tag.wireType() {
	case varintField:
		f.varint = w.varint()
		length = uint64(w.in.Position() - f.payload.Offset)
	case bytesField:
		length = w.varint()
		f.payload.Offset = w.in.Position()
	case fixed32Field:
		length = 4
	case fixed64Field:
		length = 8
	default:
		w.fail(malformedError{f.start, "a field has an unknown wire type"})
	}
	if f.tag>>3 == 0 || f.tag>>3 > tag(protowire.MaxValidNumber) {
		w.fail(malformedError{f.start, "a field has no valid number"})
	}
	if f.payload.Offset > end || length > uint64(min(end, untilEOF-1)-f.payload.Offset) {
		w.fail(malformedError{f.start, "a field is longer than the message that holds it"})
	}
	f.payload.Length = int64(length)
	return f
}

func (w *wire) varint() (value uint64) {
	for shift := 0; shift < 7*binary.MaxVarintLen64 && w.err == nil; shift += 7 {
		next, err := w.in.ReadByte()
		if err != nil {
			w.fail(err)
		}
		if value |= uint64(next&0x7f) << shift; next < 0x80 {
			return value
		}
	}
	w.fail(malformedError{w.in.Position(), "a number does not end"})
	return 0
}

// varints yields the numbers of a repeated field, packed or not.
func (w *wire) varints(f field) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		if f.tag.wireType() == varintField {
			yield(f.varint)
			return
		}
		for w.in.Position() < f.payload.End() {
			value := w.varint()
			if w.in.Position() > f.payload.End() {
				w.fail(malformedError{f.start, "a number is longer than the field that holds it"})
			}
			if w.err != nil || !yield(value) {
				return
			}
		}
	}
}
