package hub

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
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

var errStalled = errors.New("stalled")

// request is one GET, with the redirects that follow from it.
type request struct {
	about     Ref // for messages; the address may be signed and is never shown
	address   string
	byteRange string
	timeout   time.Duration // the longest silence
}

// reply is a response whose body counts its bytes and gives up when it stalls.
type reply struct {
	status  int
	header  http.Header
	length  int64 // -1 if unknown
	from    *url.URL
	fromHub bool // whether from has the endpoint's origin

	body     io.ReadCloser
	fetched  *atomic.Int64
	timeout  time.Duration
	watchdog *time.Timer
	cancel   context.CancelCauseFunc
	explain  func(error) error
}

func newTransport() *http.Transport {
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

// get follows redirects itself, because net/http would pass the token on to subdomains and other ports.
func (c *Client) get(ctx context.Context, call request) (*reply, error) {
	subject := call.about.String()
	if c.settings.Offline {
		return nil, offline(call.about)
	}
	endpoint, err := url.Parse(c.settings.Endpoint)
	if err != nil || !isHTTP(endpoint) {
		return nil, fault.New(subject, "HF_ENDPOINT is not an http or https address").
			WithCure("unset it, or write it like https://huggingface.co")
	}
	target, location := endpoint, call.address
	for range mostRedirects + 1 {
		if target, err = target.Parse(location); err != nil || !isHTTP(target) {
			return nil, notTheHub(subject, "redirects to an unusable address")
		}
		answer, err := c.roundTrip(ctx, call, target, endpoint)
		if err != nil {
			return nil, err
		}
		if location = answer.header.Get("Location"); location == "" || answer.status/100 != 3 {
			return answer, nil
		}
		answer.close()
	}
	return nil, notTheHub(subject, "redirects without end")
}

func (c *Client) roundTrip(ctx context.Context, call request, target, endpoint *url.URL) (*reply, error) {
	watched, cancel := context.WithCancelCause(ctx)
	var connected atomic.Bool
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected.Store(true) }}
	answer := &reply{
		from:     target,
		fromHub:  origin(target) == origin(endpoint),
		fetched:  &c.fetched,
		timeout:  call.timeout,
		watchdog: time.AfterFunc(call.timeout, func() { cancel(errStalled) }),
		cancel:   cancel,
		explain: func(err error) error {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			return networkFailure(call, target.Host, connected.Load(), cmp.Or(context.Cause(watched), err))
		},
	}
	defer answer.watchdog.Stop()

	outgoing := &http.Request{Method: http.MethodGet, URL: target, Header: http.Header{}}
	outgoing.Header.Set("User-Agent", "tensormorph")
	outgoing.Header.Set("Accept-Encoding", "identity")
	if call.byteRange != "" {
		outgoing.Header.Set("Range", call.byteRange)
	}
	if answer.fromHub {
		c.authorize(outgoing, endpoint.User)
	}
	//nolint:bodyclose // the reply closes it
	response, err := c.transport.RoundTrip(outgoing.WithContext(httptrace.WithClientTrace(watched, trace)))
	if err != nil {
		defer cancel(nil)
		return nil, answer.explain(err)
	}
	answer.status, answer.header, answer.length = response.StatusCode, response.Header, response.ContentLength
	answer.body = response.Body
	return answer, nil
}

func (c *Client) authorize(outgoing *http.Request, user *url.Userinfo) {
	if user != nil {
		password, _ := user.Password()
		outgoing.SetBasicAuth(user.Username(), password)
	} else if c.settings.Token != "" {
		outgoing.Header.Set("Authorization", "Bearer "+c.settings.Token)
	}
}

func (r *reply) Read(p []byte) (int, error) {
	r.watchdog.Reset(r.timeout)
	n, err := r.body.Read(p)
	r.watchdog.Stop()
	r.fetched.Add(int64(n))
	if err != nil && !errors.Is(err, io.EOF) {
		err = r.explain(err)
	}
	return n, err
}

func (r *reply) close() {
	if r.length > 0 && r.length <= largestDrain {
		_, _ = io.Copy(io.Discard, r)
	}
	_ = r.body.Close()
	r.cancel(nil)
}

func isHTTP(address *url.URL) bool {
	return (address.Scheme == "http" || address.Scheme == "https") && address.Host != ""
}

func origin(address *url.URL) string {
	port := "443"
	if address.Scheme == "http" {
		port = "80"
	}
	return address.Scheme + "://" + net.JoinHostPort(strings.ToLower(address.Hostname()), cmp.Or(address.Port(), port))
}
