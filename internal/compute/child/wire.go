// Package child runs any accelerator.Backend in another process, so that a driver which aborts or hangs costs only that
// process. docs/plugins/backend-protocol.md specifies the protocol, which is a part of the plugins' ABI.
package child

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"unsafe"
)

const (
	// Version changes when a child that speaks the former one would misunderstand a message. New keys do not change it.
	Version = 1
	// ChannelsVariable gives a child its ends of the pipes for requests and for replies, and then any shared memory: file
	// descriptors, or handles on Windows. Its stdout is thus free for whatever a driver prints.
	ChannelsVariable = "TMORPH_CHANNELS"

	longestHead = 1 << 20
	// sharedBytes take memory only as far as they have been used.
	sharedBytes = 256 << 20
)

// frame begins each message. The head follows it, and then the body unless that lies in the shared memory.
type frame struct {
	HeadBytes uint32
	Shared    uint32 // 1 or 0
	BodyBytes uint64
}

// link is one side's ends of the channels. The sides take turns, so one shared memory serves both ways.
type link struct {
	in     *bufio.Reader
	out    io.Writer
	shared []byte // nil if there is none
}

// room returns memory for a body, which is the shared memory if the body fits there.
func (l *link) room(bytes int) []byte {
	if l.shares(bytes) {
		return l.shared[:bytes]
	}
	return make([]byte, bytes)
}

func (l *link) shares(bytes int) bool { return bytes > 0 && bytes <= len(l.shared) }

// send writes a message. A body that fits the shared memory must have come from room.
func (l *link) send(head any, body []byte) error {
	encoded, err := json.Marshal(head)
	if err != nil {
		return err
	}
	start := frame{HeadBytes: uint32(len(encoded)), BodyBytes: uint64(len(body))}
	if l.shares(len(body)) {
		start.Shared, body = 1, nil
	}
	message, err := binary.Append(nil, binary.LittleEndian, start)
	if err != nil {
		return err
	}
	if _, err := l.out.Write(append(message, encoded...)); err != nil || len(body) == 0 {
		return err
	}
	_, err = l.out.Write(body)
	return err
}

// violation is a message that breaks the protocol.
type violation string

func (v violation) Error() string { return string(v) }

func violated(format string, args ...any) error { return violation(fmt.Sprintf(format, args...)) }

// receive reads a message. Its body is valid until the next call of room.
func (l *link) receive(head any, longestBody int) (body []byte, err error) {
	var start frame
	if err := binary.Read(l.in, binary.LittleEndian, &start); err != nil {
		return nil, err
	}
	switch {
	case start.HeadBytes > longestHead:
		return nil, violated("a head of %d bytes", start.HeadBytes)
	case start.BodyBytes > uint64(longestBody):
		return nil, violated("%d bytes where %d were due", start.BodyBytes, longestBody)
	case start.Shared != 0 && start.BodyBytes > uint64(len(l.shared)):
		return nil, violated("%d bytes in a shared memory of %d", start.BodyBytes, len(l.shared))
	}
	encoded := make([]byte, start.HeadBytes)
	if _, err := io.ReadFull(l.in, encoded); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(encoded, head); err != nil {
		return nil, violated("a malformed head (%v)", err)
	}
	if start.Shared != 0 {
		return l.shared[:start.BodyBytes], nil
	}
	body = make([]byte, start.BodyBytes)
	_, err = io.ReadFull(l.in, body)
	return body, err
}

// recordsIn is the reverse of bytesOf. No bytes give nil.
func recordsIn[T any](bytes []byte) []T {
	if len(bytes) == 0 {
		return nil
	}
	var one T
	return unsafe.Slice((*T)(unsafe.Pointer(&bytes[0])), len(bytes)/int(unsafe.Sizeof(one)))
}
