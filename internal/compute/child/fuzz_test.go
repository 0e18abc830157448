package child

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"testing"
	"time"

	"tensormorph/internal/testkit"
	"tensormorph/internal/testkit/fuzzkit"
	"tensormorph/internal/text"
)

// FuzzReply takes what a child might answer, which may be anyone's program. The requests that a child reads are always
// tmorph's own.
func FuzzReply(f *testing.F) {
	const due = 16
	f.Add([]byte(`{"version":1,"shares":true,"description":{"name":"x","memory":1,"kernels":{"summarize":["F32"]}}}`), uint32(1), uint64(due), []byte{})
	f.Add([]byte(`{"block":7}`), uint32(0), uint64(due), make([]byte, due))
	f.Add([]byte(`{"error":{"kind":"full","cause":"8 GiB\u001b[2J","cure":"wait"}}`), uint32(0), uint64(0), []byte{})
	f.Fuzz(func(t *testing.T, head []byte, shared uint32, bodyBytes uint64, rest []byte) {
		fuzzkit.LimitMemory(t, len(head)+len(rest))
		message, err := binary.Append(nil, binary.LittleEndian, frame{uint32(len(head)), shared, bodyBytes})
		testkit.Check(t, err)
		c := &Client{link: link{in: bufio.NewReader(bytes.NewReader(slices.Concat(message, head, rest))), out: io.Discard, shared: make([]byte, due)}}
		for {
			answer, arrays, err := c.exchange(request{Call: callCompare, Results: []int{due}}, nil, time.Hour)
			switch {
			case errors.As(err, new(violation)), errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
				return
			case err != nil:
				t.Fatalf("neither a violation nor an end: %v", err)
			case answer.Error != nil:
				if said := answer.Error.plain().Error(); text.Printable(said) != said {
					t.Fatalf("a terminal would be sent %q", said)
				}
			case len(arrays) != due:
				t.Fatalf("%d bytes pass for %d", len(arrays), due)
			}
		}
	})
}
