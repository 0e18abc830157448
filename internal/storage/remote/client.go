// Package remote reads files on a server by range request: it retries, counts what arrives, and keeps it in a cache
// of ranges. What to ask a server, and what its refusals mean, is left to an Origin.
package remote

import (
	"cmp"
	"context"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"tensormorph/internal/progress"
)

// Options say where a client keeps things, and whom it tells.
type Options struct {
	// RangeDir takes parts of files. Any direct child of it may be deleted at any time.
	RangeDir string
	Board    *progress.Board
	// Server is what messages call the other side, as in "the Hub".
	Server string
	// AllowDownload is asked before a whole file is downloaded because the server would not send a part of it.
	// Its error is returned to the reader. It may be called from many goroutines. Nil allows all.
	AllowDownload func(name string, bytes int64) error
	// Sleep waits between attempts. Nil uses the clock.
	Sleep func(ctx context.Context, wait time.Duration) error
}

// Client makes requests and opens files. Its methods may be called from many goroutines.
type Client struct {
	options Options
	fetched atomic.Int64
	bulk    *semaphore.Weighted // the connections of large fetches

	mu       sync.Mutex
	contents map[Key]*content
}

// Key names the bytes of a file, wherever they lie.
type Key struct {
	ID   string // changes with the bytes, and is safe as the name of a folder
	Size int64
}

// NewClient touches neither the network nor the disk.
func NewClient(options Options) *Client {
	if options.Sleep == nil {
		options.Sleep = sleep
	}
	// A cache without a folder must act as an unwritable one, not fill the working directory.
	options.RangeDir = cmp.Or(options.RangeDir, os.DevNull)
	return &Client{options: options, bulk: semaphore.NewWeighted(bulkConnections), contents: map[Key]*content{}}
}

// BytesFetched counts the bytes of all response bodies so far.
func (c *Client) BytesFetched() int64 { return c.fetched.Load() }

// Open makes no request. Files with one key share what they fetch.
func (c *Client) Open(name string, key Key, origin Origin) *File {
	opened := &File{client: c, name: name, origin: origin, content: c.acquire(key)}
	opened.keeper, _ = origin.(Keeper)
	opened.LookOnDisk()
	MarkUsed(opened.content.folder)
	return opened
}

func (c *Client) acquire(key Key) *content {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.contents[key] == nil {
		c.contents[key] = newContent(key, c.options.RangeDir)
	}
	c.contents[key].users++
	return c.contents[key]
}

func (c *Client) release(used *content) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if used.users--; used.users > 0 {
		return nil
	}
	delete(c.contents, used.Key)
	return used.close()
}

// MarkUsed keeps a folder of the cache from being pruned as old.
func MarkUsed(folder string) {
	now := time.Now()
	_ = os.Chtimes(folder, now, now)
}
