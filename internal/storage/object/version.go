package object

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage/remote"
)

// ErrChanged is wrapped by the error for a file that was replaced after it was opened.
var ErrChanged = errors.New("the file has changed")

// version tells one content of an address from the next.
type version struct {
	size     int64
	etag     string    // with its quotes
	modified string    // the header Last-Modified, where there is no ETag
	written  time.Time // zero if the server does not tell
}

// versionOf reads a reply to a request for a range, or for the whole. The size is -1 if the reply does not tell it.
func versionOf(answer *remote.Reply) version {
	found := version{size: answer.Length, etag: quoted(answer.Header.Get("ETag"))}
	found.written, _ = http.ParseTime(answer.Header.Get("Last-Modified"))
	if found.etag == "" {
		found.modified = answer.Header.Get("Last-Modified")
	}
	if answer.Status != http.StatusOK {
		_, total, _ := strings.Cut(answer.Header.Get("Content-Range"), "/")
		size, err := strconv.ParseInt(total, 10, 64)
		if found.size = size; err != nil {
			found.size = -1
		}
	}
	return found
}

// quoted mends the ETags of servers that leave the quotes off in lists.
func quoted(etag string) string {
	if etag == "" || strings.HasSuffix(etag, `"`) {
		return etag
	}
	return `"` + etag + `"`
}

// key holds the name too, since an ETag need only tell apart the contents of one address. It leaves out the S3
// endpoint, which differs among the machines of a cluster.
func (v version) key(name string) remote.Key {
	mark := v.etag + v.modified
	if mark == "" {
		mark = rand.Text() // nothing would show a change, so nothing that was cached may be believed
	}
	hash := xxh3.HashString128(fmt.Sprintf("%q %q %d", name, mark, v.size))
	return remote.Key{ID: fmt.Sprintf("object-%x", hash.Bytes()), Size: v.size}
}

// require has the server refuse any other version. A weak ETag cannot be asked for.
func (v version) require(header http.Header) {
	switch {
	case v.modified != "":
		header.Set("If-Unmodified-Since", v.modified)
	case v.etag != "" && !strings.HasPrefix(v.etag, "W/"):
		header.Set("If-Match", v.etag)
	}
}

// isContradictedBy also catches a server that ignores conditions.
func (v version) isContradictedBy(answer *remote.Reply) bool {
	if !answer.HasBytes() {
		return answer.Status == http.StatusPreconditionFailed || answer.Status == http.StatusRequestedRangeNotSatisfiable
	}
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	sent := versionOf(answer)
	return differ(v.etag, sent.etag) || differ(v.modified, sent.modified) || sent.size >= 0 && sent.size != v.size
}

// origin is one version of one file of a tree.
type origin struct {
	place   place
	path    string
	version version
}

func (o origin) Path() string { return o.path }

func (o origin) Get(ctx context.Context, byteRange string) (*remote.Reply, error) {
	answer, err := o.place.get(ctx, o.path, byteRange, o.version)
	switch {
	case err != nil:
		return nil, err
	case o.version.isContradictedBy(answer):
		err = fault.New(o.place.name(o.path), "it was replaced while it was being read").
			WithCure("open the model again once the upload is complete").Wrapping(ErrChanged)
	case answer.HasBytes():
		return answer, nil
	default:
		err = o.place.refusal(o.path, answer)
	}
	answer.Close()
	return nil, err
}

// probe asks for one byte, since an address that is signed for GET refuses HEAD. It also returns the media type.
func (c *Client) probe(ctx context.Context, at place, path string) (found version, mediaType string, err error) {
	err = c.remote.Retry(ctx, func() error {
		answer, err := at.get(ctx, path, "bytes=0-0", version{})
		if err != nil {
			return err
		}
		defer answer.Close()
		found, mediaType = versionOf(answer), answer.Header.Get("Content-Type")
		switch {
		case answer.Status == http.StatusRequestedRangeNotSatisfiable:
			found.size = 0
		case !answer.HasBytes():
			return at.refusal(path, answer)
		case found.size < 0 && !isPage(mediaType):
			return answer.Flawed("does not tell the file's size")
		}
		return nil
	})
	return found, mediaType, err
}

func isPage(mediaType string) bool { return strings.HasPrefix(mediaType, "text/html") }
