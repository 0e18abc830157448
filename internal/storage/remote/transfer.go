package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"sync"

	"tensormorph/internal/storage"
)

var (
	errRangesIgnored = errors.New("the server ignores range requests")
	contentRange     = regexp.MustCompile(`^bytes (\d{1,18})-(\d{1,18})/(\d+|\*)$`)
	pieceBuffers     = sync.Pool{New: func() any { return new([LargestPiece]byte) }}
)

// transfer brings one run of a file from the network, resuming after failures.
type transfer struct {
	file     *File
	left     storage.Span // what has not arrived
	to       Receiver
	attempts *retrier
	plain    bool   // ask for the whole file, and skip what comes before left
	buffer   []byte // arrived, and not yet handed on
}

func (t *transfer) run(ctx context.Context) error {
	if t.left.Length < LargestPiece/8 {
		t.buffer = make([]byte, 0, t.left.Length)
	} else {
		buffer := pieceBuffers.Get().(*[LargestPiece]byte)
		defer pieceBuffers.Put(buffer)
		t.buffer = buffer[:0]
	}
	for t.left.Length > 0 {
		err := t.attempt(ctx)
		if err != nil {
			err = t.attempts.waitAfter(ctx, err)
		}
		if err != nil {
			// A plain answer that ends early may be an error page, and could not be resumed anyway.
			if !t.plain {
				_ = t.flush()
			}
			return err
		}
	}
	return t.flush()
}

func (t *transfer) flush() error {
	data := t.buffer
	if len(data) == 0 {
		return nil
	}
	t.buffer = data[:0]
	return t.to.Arrived(t.left.Offset-int64(len(data)), data)
}

func (t *transfer) attempt(ctx context.Context) error {
	byteRange := fmt.Sprintf("bytes=%d-%d", t.left.Offset, t.left.End()-1)
	if t.plain {
		byteRange = ""
	}
	answer, err := t.file.origin.Get(ctx, byteRange)
	if err != nil {
		return err
	}
	defer answer.Close()
	sent, err := t.accept(answer)
	if err != nil {
		return err
	}
	if _, err := io.CopyN(io.Discard, answer, t.left.Offset-sent.Offset); err != nil {
		return endedEarly(answer, err)
	}
	return t.receive(answer, min(sent.End(), t.left.End()))
}

func (t *transfer) receive(answer *Reply, end int64) error {
	for t.left.Offset < end {
		if len(t.buffer) == cap(t.buffer) {
			if err := t.flush(); err != nil {
				return err
			}
		}
		room := t.buffer[len(t.buffer):cap(t.buffer)]
		n, err := answer.Read(room[:min(int64(len(room)), end-t.left.Offset)])
		if n > 0 {
			t.buffer = t.buffer[:len(t.buffer)+n]
			t.left = between(t.left.Offset+int64(n), t.left.End())
			t.attempts.progressed()
			if t.to.Task != nil {
				t.to.Task.Add(int64(n))
			}
		}
		if err != nil && t.left.Offset < end {
			return endedEarly(answer, err)
		}
	}
	return nil
}

func endedEarly(answer *Reply, err error) error {
	if errors.Is(err, io.EOF) {
		return answer.Flawed("ends too early").Wrapping(Passing(0))
	}
	return err
}

// accept returns the part of the file that the answer holds, which includes the next byte that is wanted.
func (t *transfer) accept(answer *Reply) (storage.Span, error) {
	f := t.file
	whole := f.content.all()
	switch {
	case cmp.Or(answer.Header.Get("Content-Encoding"), "identity") != "identity":
		return storage.Span{}, answer.Flawed("is compressed, although it was asked not to be")
	case answer.Status == http.StatusPartialContent:
		return t.acceptPart(answer)
	case answer.Length >= 0 && answer.Length != whole.Length:
		return storage.Span{}, answer.Flawed(fmt.Sprintf("has %d bytes, not the file's %d", answer.Length, f.Size()))
	case t.plain || t.left == whole && answer.Length == whole.Length:
		return whole, nil
	}
	return storage.Span{}, errRangesIgnored
}

func (t *transfer) acceptPart(answer *Reply) (storage.Span, error) {
	if match := contentRange.FindStringSubmatch(answer.Header.Get("Content-Range")); match != nil {
		first, _ := strconv.ParseInt(match[1], 10, 64)
		last, _ := strconv.ParseInt(match[2], 10, 64)
		sent := between(first, last+1)
		sameFile := match[3] == "*" || match[3] == strconv.FormatInt(t.file.Size(), 10)
		if sameFile && first == t.left.Offset && sent.Length > 0 && (answer.Length < 0 || answer.Length == sent.Length) {
			return sent, nil
		}
	}
	return storage.Span{}, answer.Flawed("holds other bytes than were asked for")
}
