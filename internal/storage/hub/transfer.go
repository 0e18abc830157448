package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"tensormorph/internal/storage"
)

var (
	errRangesIgnored = errors.New("the server ignores range requests")
	contentRange     = regexp.MustCompile(`^bytes (\d{1,18})-(\d{1,18})/(\d+|\*)$`)
)

// transfer brings one run of a file from the network, resuming after failures.
type transfer struct {
	file     *file
	left     storage.Span // what has not arrived
	to       receiver
	attempts *retrier
	plain    bool   // ask for the whole file, and skip what comes before left
	buffer   []byte // arrived, and not yet handed on
}

func (t *transfer) run(ctx context.Context) error {
	t.buffer = make([]byte, 0, min(t.left.Length, largestPiece))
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
	return t.to.arrived(t.left.Offset-int64(len(data)), data)
}

func (t *transfer) attempt(ctx context.Context) error {
	byteRange := fmt.Sprintf("bytes=%d-%d", t.left.Offset, t.left.End()-1)
	if t.plain {
		byteRange = ""
	}
	answer, err := t.file.get(ctx, byteRange)
	if err != nil {
		return err
	}
	defer answer.close()
	sent, err := t.accept(answer)
	if err != nil {
		return err
	}
	if _, err := io.CopyN(io.Discard, answer, t.left.Offset-sent.Offset); err != nil {
		return t.endedEarly(err)
	}
	return t.receive(answer, min(sent.End(), t.left.End()))
}

func (t *transfer) receive(body io.Reader, end int64) error {
	for t.left.Offset < end {
		if len(t.buffer) == cap(t.buffer) {
			if err := t.flush(); err != nil {
				return err
			}
		}
		room := t.buffer[len(t.buffer):cap(t.buffer)]
		n, err := body.Read(room[:min(int64(len(room)), end-t.left.Offset)])
		if n > 0 {
			t.buffer = t.buffer[:len(t.buffer)+n]
			t.left = between(t.left.Offset+int64(n), t.left.End())
			t.attempts.progressed()
			if t.to.task != nil {
				t.to.task.Add(int64(n))
			}
		}
		if err != nil && t.left.Offset < end {
			return t.endedEarly(err)
		}
	}
	return nil
}

func (t *transfer) endedEarly(err error) error {
	if errors.Is(err, io.EOF) {
		return notTheHub(t.file.Name(), "ends too early").Wrapping(&passingError{})
	}
	return err
}

// accept returns the part of the file that the answer holds, which includes the next byte that is wanted.
func (t *transfer) accept(answer *reply) (storage.Span, error) {
	f := t.file
	whole := f.content.all()
	switch {
	case answer.status != http.StatusOK && answer.status != http.StatusPartialContent:
		return storage.Span{}, f.client.refusal(f.ref(), answer)
	case cmp.Or(answer.header.Get("Content-Encoding"), "identity") != "identity":
		return storage.Span{}, notTheHub(f.Name(), "is compressed, although it was asked not to be")
	case answer.status == http.StatusPartialContent:
		return t.acceptPart(answer)
	case answer.length >= 0 && answer.length != whole.Length:
		return storage.Span{}, notTheHub(f.Name(), fmt.Sprintf("has %d bytes, not the file's %d", answer.length, f.Size()))
	case t.plain || t.left == whole && answer.length == whole.Length:
		return whole, nil
	}
	return storage.Span{}, errRangesIgnored
}

func (t *transfer) acceptPart(answer *reply) (storage.Span, error) {
	if match := contentRange.FindStringSubmatch(answer.header.Get("Content-Range")); match != nil {
		first, _ := strconv.ParseInt(match[1], 10, 64)
		last, _ := strconv.ParseInt(match[2], 10, 64)
		sent := between(first, last+1)
		sameFile := match[3] == "*" || match[3] == strconv.FormatInt(t.file.Size(), 10)
		if sameFile && first == t.left.Offset && sent.Length > 0 && (answer.length < 0 || answer.length == sent.Length) {
			return sent, nil
		}
	}
	return storage.Span{}, notTheHub(t.file.Name(), "holds other bytes than were asked for")
}

// get goes straight to where the Hub last redirected, since each request to the Hub counts against a quota.
// If that place refuses, as it does when its signature has expired, the Hub is asked once more.
func (f *file) get(ctx context.Context, byteRange string) (*reply, error) {
	home := f.address()
	call := request{about: f.ref(), address: home, byteRange: byteRange, timeout: f.client.settings.DownloadTimeout}
	known := f.location.Load()
	if known != nil {
		call.address = *known
	}
	answer, err := f.client.get(ctx, call)
	if err == nil && answer.from.String() != home && mayHaveExpired(answer) {
		answer.close()
		call.address = home
		answer, err = f.client.get(ctx, call)
	}
	if err == nil && answer.status/100 == 2 {
		f.location.Store(new(answer.from.String()))
	} else if ctx.Err() == nil {
		f.location.CompareAndSwap(known, nil)
	}
	return answer, err
}

func mayHaveExpired(answer *reply) bool {
	switch answer.status {
	case http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusGone:
		return answer.header.Get("X-Error-Code") == ""
	}
	return false
}

func (f *file) address() string {
	segments := strings.Split(f.path, "/")
	for i, segment := range segments {
		segments[i] = url.PathEscape(segment)
	}
	return fmt.Sprintf("%s/%s/resolve/%s/%s",
		f.client.settings.Endpoint, f.snapshot.Repo(), f.snapshot.Commit(), strings.Join(segments, "/"))
}
