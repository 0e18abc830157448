package gguf

import (
	"encoding/binary"
	"io"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/storage"
)

// The limits on a header.
const (
	largestHeader  = 256 << 20
	mostKeys       = 1 << 16
	mostTensors    = 1 << 20
	longestName    = 1<<16 - 1 // of a key or a tensor
	largestRank    = 8
	deepestNesting = 8
	// mostHeldItems bounds the items of all short arrays together.
	mostHeldItems = 1 << 20
)

// scanner reads the numbers and strings of a header. After its first error every read gives zero.
type scanner struct {
	file      storage.File
	reader    *storage.Reader
	heldItems int
	word      [8]byte
	err       error
}

func (s *scanner) fail(cause string, args ...any) {
	if s.err == nil {
		s.err = fault.New(s.file.Name(), "the GGUF header "+cause, args...).WithCure(writeAgain)
	}
}

// has reports whether count things of a size can follow, and fails if not.
func (s *scanner) has(count uint64, size int64) bool {
	position := s.reader.Position()
	switch {
	case s.err != nil:
	case count > uint64((s.file.Size()-position)/size):
		s.err = fault.New(s.file.Name(), "the file is cut off or damaged inside its header: what begins at byte %s "+
			"does not fit in its %s bytes", humanize.Comma(position), humanize.Comma(s.file.Size())).
			WithCure(format.DownloadAgain)
	case count > uint64(s.reader.Left()/size):
		s.fail("is longer than the limit of %s", humanize.IBytes(largestHeader))
	}
	return s.err == nil
}

// within fails if a count is over its limit.
func (s *scanner) within(count uint64, limit int64, what string) bool {
	if count > uint64(limit) {
		s.fail("claims %d %s, and the limit is %s", count, what, humanize.Comma(limit))
	}
	return s.err == nil
}

func (s *scanner) unsigned(size int64) uint64 {
	s.word = [8]byte{}
	if s.has(1, size) {
		_, s.err = io.ReadFull(s.reader, s.word[:size])
	}
	return binary.LittleEndian.Uint64(s.word[:])
}

func (s *scanner) uint32() uint32 { return uint32(s.unsigned(4)) }

func (s *scanner) uint64() uint64 { return s.unsigned(8) }

func (s *scanner) skip(count uint64, size int64) {
	if s.has(count, size) {
		s.err = s.reader.Skip(int64(count) * size)
	}
}

func (s *scanner) text(length uint64) string {
	if !s.has(length, 1) {
		return ""
	}
	text := make([]byte, length)
	_, s.err = io.ReadFull(s.reader, text)
	return string(text)
}

func (s *scanner) name() string {
	length := s.uint64()
	s.within(length, longestName, "bytes for a name")
	return s.text(length)
}
