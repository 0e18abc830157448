// Package hub reads models on the Hugging Face Hub by range request, and shares whole files with the cache of
// huggingface_hub.
package hub

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/progress"
	"tensormorph/internal/storage/remote"
	"tensormorph/internal/storage/vcs"
)

// Client opens repositories. Its methods may be called from many goroutines.
type Client struct {
	settings  Settings
	rangeDir  string
	transport *http.Transport
	remote    *remote.Client
}

// NewClient returns a client that keeps parts of files, and what it knows of repositories, under rangeCacheDir.
// Any direct child of that folder may be deleted at any time.
func NewClient(settings Settings, rangeCacheDir string, board *progress.Board) *Client {
	settings.Endpoint = strings.TrimRight(settings.Endpoint, "/")
	settings.APITimeout = cmp.Or(settings.APITimeout, defaultTimeout)
	settings.DownloadTimeout = cmp.Or(settings.DownloadTimeout, defaultTimeout)
	// A cache without a folder must act as an unwritable one, not fill the working directory.
	settings.CacheDir = cmp.Or(settings.CacheDir, os.DevNull)
	return &Client{
		settings:  settings,
		rangeDir:  cmp.Or(rangeCacheDir, os.DevNull),
		transport: remote.NewTransport(),
		remote: remote.NewClient(remote.Options{
			RangeDir: rangeCacheDir, Board: board, Server: "the Hub", AllowDownload: settings.AllowDownload, Sleep: settings.Sleep,
		}),
	}
}

// BytesFetched counts the bytes of all response bodies so far, the API's answers included.
func (c *Client) BytesFetched() int64 { return c.remote.BytesFetched() }

// Resolve finds the commit that ref names, and lists its files. When the Hub gives no answer it falls back on what
// is cached, which the snapshot's Stale tells.
func (c *Client) Resolve(ctx context.Context, ref Ref) (*Snapshot, error) {
	ref = Ref{Repo: ref.Repo, Revision: ref.Revision}
	if err := ref.check(); err != nil {
		return nil, err
	}
	repo := c.repository(ref.Repo)
	revision := cmp.Or(ref.Revision, defaultBranch)
	if isCommit(strings.ToLower(revision)) {
		revision = strings.ToLower(revision)
	}

	cached := repo.recall(revision)
	if cached != nil && repo.isShortHashOf(revision, cached.commit) {
		revision = cached.commit
	}
	if cached == nil && c.settings.Offline {
		missing := offline(ref)
		missing.Cause += ", and this revision is not cached"
		return nil, missing
	}
	// With a whole list to fall back on, a failing Hub is not worth waiting for.
	asker := asker{client: c, ref: ref, patient: cached == nil || cached.partial}
	current, err := asker.resolve(ctx, repo, revision)
	switch {
	case err == nil:
		return newSnapshot(c, repo, revision, current, nil), nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case cached == nil || errors.Is(err, errNoRevision):
		return nil, err
	}
	reason := fault.From(err)
	stale := fault.New(ref.String(), "using the cached commit %s: %s", vcs.Short(cached.commit), reason.Cause).
		WithCure("%s", reason.Cure).Wrapping(err)
	return newSnapshot(c, repo, revision, cached, stale), nil
}

func (c *Client) repository(name string) repository {
	folder := "models--" + strings.ReplaceAll(name, "/", "--")
	return repository{
		name:   name,
		own:    filepath.Join(c.rangeDir, folder),
		shared: sharedCache{root: c.settings.CacheDir, folder: folder, noSymlinks: c.settings.NoSymlinks},
	}
}
