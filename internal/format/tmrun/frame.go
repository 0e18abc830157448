package tmrun

import (
	"bytes"
	"compress/zlib"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

const (
	// Magic begins every run, and its Version follows.
	Magic = "TMRUN\r\n\x1a\x00\x00\x00\x00"
	// Version is the latest that this package reads.
	Version = 1
	// Extension ends the usual name of a run.
	Extension = ".tmrun"
	// HeaderSize is that of the file's header and of each frame's. Frames begin at its multiples.
	HeaderSize = 16
	// LargestRecord bounds the JSON of one frame, compressed or not. It holds about half a million captures.
	LargestRecord = 256 << 20
)

// The kinds of frame.
const (
	HeadFrame = "HEAD"
	DataFrame = "DATA"
	StepFrame = "STEP"
	DoneFrame = "DONE"
)

// frame is where a frame lies, and its header.
type frame struct {
	at     int64
	header [HeaderSize]byte
}

func (f frame) is(kind string) bool { return string(f.header[:4]) == kind }

// isPlausible tells a kind that is only unknown from bytes that are no frame.
func (f frame) isPlausible() bool {
	return !bytes.ContainsFunc(f.header[:4], func(r rune) bool { return r < ' ' || r > '~' }) && f.length() < 1<<56
}

func (f frame) length() uint64 { return binary.LittleEndian.Uint64(f.header[8:]) }

func (f frame) payload() storage.Span {
	return storage.Span{Offset: f.at + HeaderSize, Length: int64(f.length())}
}

// next is where the frame after it begins.
func (f frame) next() int64 { return (f.payload().End() + HeaderSize - 1) / HeaderSize * HeaderSize }

// flaw is what is wrong with a frame's bytes, as against a failure to read them.
type flaw string

func (f flaw) Error() string { return string(f) }

func isFlaw(err error) bool { return errors.As(err, new(flaw)) }

// read returns the payload, once it is checked.
func (f frame) read(ctx context.Context, file storage.File) ([]byte, error) {
	if f.length() > LargestRecord {
		return nil, tooLarge()
	}
	payload := make([]byte, f.length())
	if err := file.ReadAt(ctx, payload, f.payload().Offset); err != nil {
		return nil, err
	}
	if crc32.ChecksumIEEE(payload) != binary.LittleEndian.Uint32(f.header[4:]) {
		return nil, flaw("its checksum is wrong")
	}
	return payload, nil
}

// decode fills a record from the frame, and returns the payload.
func (f frame) decode(ctx context.Context, file storage.File, record any) ([]byte, error) {
	payload, err := f.read(ctx, file)
	if err != nil {
		return nil, err
	}
	return payload, Decode(payload, record)
}

// These bound what a record takes once it is decoded. An object is a module, a parameter or a capture.
const (
	mostValues  = 30_000_000
	mostObjects = 2_000_000
)

// Decode fills a record from the payload of a HEAD, a STEP or a DONE.
func Decode(payload []byte, record any) error {
	encoded, err := inflate(payload)
	switch {
	case err != nil:
		return err
	case text.HasMoreValues(encoded, mostValues) || bytes.Count(encoded, []byte("{")) > mostObjects:
		return flaw(fmt.Sprintf("it is over the limit of %s values or %s objects", humanize.Comma(mostValues), humanize.Comma(mostObjects)))
	}
	var misfit *json.UnmarshalTypeError
	switch err := json.Unmarshal(encoded, record); {
	case errors.As(err, &misfit):
		return flaw(fmt.Sprintf("its key %q cannot hold the %.40s that it has", misfit.Field, misfit.Value))
	case err != nil:
		return flaw("it is not JSON")
	}
	return nil
}

// inflate measures a long record before it makes room for it, so that refusing one takes no memory.
func inflate(payload []byte) ([]byte, error) {
	const usualRecord = 16 << 20
	inflater, err := zlib.NewReader(bytes.NewReader(payload))
	if err != nil {
		return nil, flaw("it is not compressed with zlib")
	}
	start, err := io.ReadAll(io.LimitReader(inflater, usualRecord))
	var rest int64
	if err == nil && len(start) == usualRecord {
		rest, err = io.Copy(io.Discard, io.LimitReader(inflater, LargestRecord-usualRecord+1))
	}
	switch {
	case err != nil:
		return nil, flaw("it cannot be decompressed")
	case usualRecord+rest > LargestRecord:
		return nil, tooLarge()
	case rest == 0:
		return start, nil
	}
	whole := make([]byte, usualRecord+rest)
	if inflater, err = zlib.NewReader(bytes.NewReader(payload)); err == nil {
		_, err = io.ReadFull(inflater, whole)
	}
	return whole, err
}

func tooLarge() error {
	return flaw(fmt.Sprintf("it is larger than the limit of %d MiB", LargestRecord>>20))
}

// Recognise reports whether a file's first bytes are those of a run, of any version.
func Recognise(head []byte) bool { return bytes.HasPrefix(head, []byte(Magic)) }
