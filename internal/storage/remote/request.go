package remote

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"tensormorph/internal/fault"
)

const (
	mostRedirects  = 10
	connectTimeout = 10 * time.Second
	// Reading this much of an unwanted body is cheaper than a new connection.
	largestDrain = 16 << 10
)

// Request is one GET.
type Request struct {
	Subject   string   // for messages
	Address   *url.URL // may be signed, so only its host is ever shown
	ByteRange string
	Timeout   time.Duration // the longest silence
	Transport http.RoundTripper
	Cures     Cures
	// Prepare, unless it is nil, finishes each request that goes out, and decides whether it gets credentials.
	Prepare func(outgoing *http.Request) error
}

// Reply is a response whose body counts its bytes and gives up when it stalls.
type Reply struct {
	Status int
	Header http.Header
	Length int64 // -1 if unknown
	From   *url.URL

	call     Request
	body     io.ReadCloser
	fetched  *atomic.Int64
	watchdog *time.Timer
	cancel   context.CancelCauseFunc
	explain  func(error) error
}

// NewTransport returns a transport that honours the proxy variables and gives up on a silent host.
func NewTransport() *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: connectTimeout,
		IdleConnTimeout:     time.Minute,
		MaxIdleConnsPerHost: 16,
		ForceAttemptHTTP2:   true,
		// Without pings, every retry would go to the same dead connection.
		HTTP2: &http.HTTP2Config{SendPingTimeout: connectTimeout, PingTimeout: connectTimeout},
	}
}

// Follow is Send with the redirects that come of it. It follows them itself, because net/http would pass credentials
// on to subdomains and other ports.
func (c *Client) Follow(ctx context.Context, call Request) (*Reply, error) {
	for range mostRedirects + 1 {
		answer, err := c.Send(ctx, call)
		if err != nil {
			return nil, err
		}
		location := answer.Header.Get("Location")
		if location == "" || answer.Status/100 != 3 {
			return answer, nil
		}
		answer.Close()
		if call.Address, err = call.Address.Parse(location); err != nil || !IsHTTP(call.Address) {
			return nil, answer.Flawed("redirects to an unusable address")
		}
	}
	return nil, Flawed(call.Subject, "redirects without end", call.Cures.Flawed)
}

// Send makes one attempt. Any status is a reply, which the caller closes.
func (c *Client) Send(ctx context.Context, call Request) (*Reply, error) {
	outgoing := &http.Request{Method: http.MethodGet, URL: call.Address, Header: http.Header{}}
	outgoing.Header.Set("User-Agent", "tensormorph")
	outgoing.Header.Set("Accept-Encoding", "identity")
	if call.ByteRange != "" {
		outgoing.Header.Set("Range", call.ByteRange)
	}
	if call.Prepare != nil {
		if err := call.Prepare(outgoing); err != nil {
			return nil, err
		}
	}

	watched, cancel := context.WithCancelCause(ctx)
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	answer := &Reply{
		From:     call.Address,
		call:     call,
		fetched:  &c.fetched,
		watchdog: time.AfterFunc(call.Timeout, func() { cancel(errStalled) }),
		cancel:   cancel,
		explain: func(err error) error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return networkFailure(call, connected.Load(), cmp.Or(context.Cause(watched), err))
		},
	}
	defer answer.watchdog.Stop()
	//nolint:bodyclose // the reply closes it
	response, err := call.Transport.RoundTrip(outgoing.WithContext(httptrace.WithClientTrace(watched, trace)))
	if err != nil {
		defer cancel(nil)
		return nil, answer.explain(err)
	}
	answer.Status, answer.Header, answer.Length = response.StatusCode, response.Header, response.ContentLength
	answer.body = response.Body
	return answer, nil
}

func (r *Reply) Read(p []byte) (int, error) {
	r.watchdog.Reset(r.call.Timeout)
	n, err := r.body.Read(p)
	r.watchdog.Stop()
	r.fetched.Add(int64(n))
	if err != nil && !errors.Is(err, io.EOF) {
		err = r.explain(err)
	}
	return n, err
}

// Close frees the connection for the next request.
func (r *Reply) Close() {
	if r.Length > 0 && r.Length <= largestDrain {
		_, _ = io.Copy(io.Discard, r)
	}
	_ = r.body.Close()
	r.cancel(nil)
}

// HasBytes reports whether the status is that of a file, or of a part of one.
func (r *Reply) HasBytes() bool {
	return r.Status == http.StatusOK || r.Status == http.StatusPartialContent
}

// Flawed says that the reply is not what the protocol promises.
func (r *Reply) Flawed(flaw string) *fault.Error {
	return Flawed(r.call.Subject, flaw, r.call.Cures.Flawed)
}

// Failing is the error for a status that says that the server is in trouble for now, and nil for any other.
func (r *Reply) Failing() error {
	switch r.Status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError, http.StatusBadGateway,
		http.StatusServiceUnavailable, http.StatusGatewayTimeout:
		return fault.New(r.call.Subject, "%s is failing (HTTP %d)", r.From.Host, r.Status).
			WithCure("try again later").Wrapping(Passing(RequestedWait(r.Header)))
	}
	return nil
}

// IsHTTP reports whether a request can go to the address.
func IsHTTP(address *url.URL) bool {
	return (address.Scheme == "http" || address.Scheme == "https") && address.Host != ""
}
