package archive

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"math"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
)

// Each record of a zip file begins with a magic number, and has a fixed part of these sizes.
const (
	localMagic, localSize     = "PK\x03\x04", 30
	entryMagic, entrySize     = "PK\x01\x02", 46
	endMagic, endSize         = "PK\x05\x06", 22
	locatorMagic, locatorSize = "PK\x06\x07", 20
	end64Magic, end64Size     = "PK\x06\x06", 56
	descriptorMagic           = "PK\x07\x08"
)

const (
	// longestTail holds the records that end a file, with the longest comment.
	longestTail      = end64Size + locatorSize + endSize + math.MaxUint16
	largestDirectory = 128 << 20
	mostMembers      = 1_000_000
)

var errNoDirectory = errors.New("no zip directory")

func uint16At(data []byte, offset int) int64 { return int64(binary.LittleEndian.Uint16(data[offset:])) }

func uint32At(data []byte, offset int) int64 { return int64(binary.LittleEndian.Uint32(data[offset:])) }

// uint64At caps a number far beyond any file's size, so that sums of a few cannot overflow.
func uint64At(data []byte, offset int) int64 {
	return int64(min(binary.LittleEndian.Uint64(data[offset:]), 1<<60))
}

func isRecord(data []byte, magic string, size int) bool {
	return len(data) >= size && bytes.HasPrefix(data, []byte(magic))
}

func read(ctx context.Context, file storage.File, from, to int64) ([]byte, error) {
	data := make([]byte, to-from)
	return data, file.ReadAt(ctx, data, from)
}

// readDirectory returns the directory and its offset.
func readDirectory(ctx context.Context, file storage.File) ([]byte, int64, error) {
	tailStart := max(0, file.Size()-longestTail)
	tail, err := read(ctx, file, tailStart, file.Size())
	if err != nil {
		return nil, 0, err
	}
	span, found := findDirectory(tail, tailStart)
	switch {
	case !found:
		return nil, 0, errNoDirectory
	case span.Length > largestDirectory:
		return nil, 0, tooLarge(file)
	case span.Offset >= tailStart:
		return tail[span.Offset-tailStart:][:span.Length], span.Offset, nil
	}
	front, err := read(ctx, file, span.Offset, tailStart)
	return append(front, tail...)[:span.Length], span.Offset, err
}

// findDirectory takes the last end record that follows its directory, since values can look like one by chance.
func findDirectory(tail []byte, tailStart int64) (storage.Span, bool) {
	for before := len(tail); ; {
		if before = bytes.LastIndex(tail[:before], []byte(endMagic)); before < 0 {
			return storage.Span{}, false
		}
		if !isRecord(tail[before:], endMagic, endSize) {
			continue
		}
		end := before
		span := storage.Span{Length: uint32At(tail, end+12), Offset: uint32At(tail, end+16)}
		if wide := end - locatorSize - end64Size; wide >= 0 && isRecord(tail[wide:], end64Magic, end64Size) &&
			isRecord(tail[wide+end64Size:], locatorMagic, locatorSize) {
			end, span = wide, storage.Span{Length: uint64At(tail, wide+40), Offset: uint64At(tail, wide+48)}
		}
		if span.End() == tailStart+int64(end) {
			return span, true
		}
	}
}

func parseDirectory(file storage.File, directory []byte) ([]*Member, error) {
	var members []*Member
	for len(directory) > 0 {
		if len(members) == mostMembers {
			return nil, tooLarge(file)
		}
		if !isRecord(directory, entryMagic, entrySize) {
			return nil, damaged(file, "entry %d of its directory is unreadable", len(members)+1)
		}
		nameEnd := entrySize + uint16At(directory, 28)
		extraEnd := nameEnd + uint16At(directory, 30)
		end := extraEnd + uint16At(directory, 32)
		if end > int64(len(directory)) {
			return nil, damaged(file, "entry %d runs out of its directory", len(members)+1)
		}
		member := &Member{
			Name:     string(directory[entrySize:nameEnd]),
			file:     file,
			encoding: parseEncoding(directory[8:]),
			header:   uint32At(directory, 42),
		}
		widen(directory[nameEnd:extraEnd], &member.size, &member.packed, &member.header)
		members, directory = append(members, member), directory[end:]
	}
	return members, nil
}

func tooLarge(file storage.File) error {
	return fault.New(file.Name(), "the zip directory is over the limit of %s members and %s",
		humanize.Comma(mostMembers), humanize.IBytes(largestDirectory)).WithCure("save the tensors in several files")
}

// encoding is what a local header and a directory's entry both say of a member.
type encoding struct {
	flags, method, checksum int64
	packed, size            int64 // bytes in the file, and once inflated
}

const (
	encryptedFlag = 1 << 0
	// descriptorFlag says that the local header lacks the sizes, which follow the data.
	descriptorFlag = 1 << 3

	methodStored, methodDeflate = 0, 8
)

func parseEncoding(fields []byte) encoding {
	return encoding{
		flags:    uint16At(fields, 0),
		method:   uint16At(fields, 2),
		checksum: uint32At(fields, 8),
		packed:   uint32At(fields, 12),
		size:     uint32At(fields, 16),
	}
}

// widen takes from the ZIP64 extra field, in order, the numbers that did not fit in 32 bits.
func widen(extra []byte, numbers ...*int64) {
	const zip64Field = 1
	for len(extra) >= 4 {
		id, field := uint16At(extra, 0), extra[4:]
		length := min(uint16At(extra, 2), int64(len(field)))
		field, extra = field[:length], field[length:]
		for _, number := range numbers {
			if id == zip64Field && *number == math.MaxUint32 && len(field) >= 8 {
				*number, field = uint64At(field, 0), field[8:]
			}
		}
	}
}

// localHeader is the fixed part of what comes before a member's data.
type localHeader struct {
	encoding
	nameLength int64
	length     int64 // with the name and the extra fields
}

func parseLocal(data []byte) (localHeader, bool) {
	if !isRecord(data, localMagic, localSize) {
		return localHeader{}, false
	}
	nameLength := uint16At(data, 26)
	return localHeader{parseEncoding(data[6:]), nameLength, localSize + nameLength + uint16At(data, 28)}, true
}
