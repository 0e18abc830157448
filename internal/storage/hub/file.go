package hub

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"tensormorph/internal/storage/remote"
)

// file is the Hub's side of one path of a snapshot.
type file struct {
	client   *Client
	snapshot *Snapshot
	path     string
	key      contentKey
	opened   *remote.File

	location atomic.Pointer[string] // where the Hub last redirected to; signed, so never shown
}

var _ remote.Keeper = (*file)(nil)

func (f *file) ref() Ref { return f.snapshot.ref(f.path) }

func (f *file) Path() string { return f.path }

func (f *file) FindWhole() string { return f.snapshot.findWhole(f.path) }

func (f *file) Verify(data []byte) error {
	if !f.key.matches(data) {
		return wrongHash(f.opened.Name())
	}
	return nil
}

// Get goes straight to where the Hub last redirected, since each request to the Hub counts against a quota.
// If that place refuses, as it does when its signature has expired, the Hub is asked once more.
func (f *file) Get(ctx context.Context, byteRange string) (*remote.Reply, error) {
	home := f.address()
	call := request{about: f.ref(), address: home, byteRange: byteRange, timeout: f.client.settings.DownloadTimeout}
	known := f.location.Load()
	if known != nil {
		call.address = *known
	}
	answer, err := f.client.get(ctx, call)
	if err == nil && answer.From.String() != home && mayHaveExpired(answer) {
		answer.Close()
		call.address = home
		answer, err = f.client.get(ctx, call)
	}
	if err == nil && answer.Status/100 == 2 {
		f.location.Store(new(answer.From.String()))
	} else if ctx.Err() == nil {
		f.location.CompareAndSwap(known, nil)
	}
	if err == nil && !answer.HasBytes() {
		defer answer.Close()
		return nil, f.client.refusal(f.ref(), answer)
	}
	return answer, err
}

func mayHaveExpired(answer *remote.Reply) bool {
	switch answer.Status {
	case http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden, http.StatusNotFound, http.StatusGone:
		return answer.Header.Get("X-Error-Code") == ""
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
