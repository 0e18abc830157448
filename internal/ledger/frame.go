package ledger

import (
	"encoding/binary"
	"io"

	"github.com/zeebo/xxh3"
)

// Both files are a header and then frames: a uint32 length, that many bytes, and their checksum. The checksum is
// seeded with what the frame is expected to be, so that a whole frame in the wrong place fails too.
const (
	frameLengthSize = 4
	frameOverhead   = frameLengthSize + 8
)

func appendFrame(out []byte, seed uint64, fill func([]byte) []byte) []byte {
	start := len(out) + frameLengthSize
	out = fill(append(out, make([]byte, frameLengthSize)...))
	binary.LittleEndian.PutUint32(out[start-frameLengthSize:], uint32(len(out)-start))
	return binary.LittleEndian.AppendUint64(out, xxh3.HashSeed(out[start:], seed))
}

// cutFrame takes the first frame off data.
func cutFrame(data []byte, seed uint64) (payload, rest []byte, ok bool) {
	if len(data) < frameOverhead {
		return nil, nil, false
	}
	length := int(binary.LittleEndian.Uint32(data))
	if length > len(data)-frameOverhead {
		return nil, nil, false
	}
	payload = data[frameLengthSize:][:length]
	checksum := binary.LittleEndian.Uint64(data[frameLengthSize+length:])
	return payload, data[length+frameOverhead:], checksum == xxh3.HashSeed(payload, seed)
}

// readFrame returns the payload of the frame that follows skip others in run, without reading theirs.
func readFrame(run *io.SectionReader, skip int, seed uint64) ([]byte, error) {
	var offset, size int64
	for range skip + 1 {
		offset += size
		var length [frameLengthSize]byte
		if _, err := run.ReadAt(length[:], offset); err != nil {
			return nil, errDamaged
		}
		size = int64(binary.LittleEndian.Uint32(length[:])) + frameOverhead
	}
	if offset+size > run.Size() {
		return nil, errDamaged
	}
	frame := make([]byte, size)
	if _, err := run.ReadAt(frame, offset); err != nil {
		return nil, errDamaged
	}
	payload, _, ok := cutFrame(frame, seed)
	if !ok {
		return nil, errDamaged
	}
	return payload, nil
}
