// Package object reads models in S3-compatible storage, and files at plain web addresses, by range request.
package object

import (
	"context"
	"net/http"
	"net/url"
	"sync"
	"time"

	"tensormorph/internal/storage/remote"
)

// longestSilence is longer than the Hub's, since a gateway may first have to bring an object from slower storage.
const longestSilence = 30 * time.Second

// Client opens addresses. Its methods may be called from many goroutines.
type Client struct {
	remote *remote.Client
	web    *http.Transport

	mu      sync.Mutex
	account *account            // nil until an s3:// address is opened
	queries map[string]*url.URL // addresses with a query, by their public names; never written anywhere
}

// NewClient reads no settings yet.
func NewClient(options remote.Options) *Client {
	options.Server = "the server"
	return &Client{remote: remote.NewClient(options), web: newTransport(), queries: map[string]*url.URL{}}
}

// newTransport keeps to HTTP/1.1, since HTTP/2 would put parallel ranges on one connection.
func newTransport() *http.Transport {
	transport := remote.NewTransport()
	transport.ForceAttemptHTTP2, transport.HTTP2 = false, nil
	return transport
}

// BytesFetched counts the bytes of all response bodies so far.
func (c *Client) BytesFetched() int64 { return c.remote.BytesFetched() }

// Resolve finds the file or folder at an address for which IsAddress holds, and the versions of the files there.
func (c *Client) Resolve(ctx context.Context, ref string) (*Tree, error) {
	if isS3(ref) {
		return c.resolveS3(ctx, ref)
	}
	return c.resolveWeb(ctx, ref)
}

// Conceal takes the query off a web address, since it may be a secret. This client, and no other, can open the result
// as if it still had it. Any other reference stays as it is.
func (c *Client) Conceal(ref string) string {
	if !IsAddress(ref) || isS3(ref) {
		return ref
	}
	address, err := url.Parse(ref)
	if err != nil || address.RawQuery == "" || address.User != nil {
		return ref
	}
	name := publicName(address)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.queries[name] = address
	return name
}

// reveal returns the address that was last given for a public name, or nil if none had a query.
func (c *Client) reveal(name string) *url.URL {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.queries[name]
}
