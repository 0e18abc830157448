package hub

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage/remote"
)

// request is one GET, with the redirects that follow from it.
type request struct {
	about     Ref // for messages; the address may be signed and is never shown
	address   string
	byteRange string
	timeout   time.Duration // the longest silence
}

// get gives the token to the endpoint's origin alone.
func (c *Client) get(ctx context.Context, call request) (*remote.Reply, error) {
	subject := call.about.String()
	if c.settings.Offline {
		return nil, offline(call.about)
	}
	endpoint, err := url.Parse(c.settings.Endpoint)
	if err != nil || !remote.IsHTTP(endpoint) {
		return nil, fault.New(subject, "HF_ENDPOINT is not an http or https address").
			WithCure("unset it, or write it like https://huggingface.co")
	}
	target, err := endpoint.Parse(call.address)
	if err != nil || !remote.IsHTTP(target) {
		return nil, notTheHub(subject, "redirects to an unusable address")
	}
	return c.remote.Follow(ctx, remote.Request{
		Subject: subject, Address: target, ByteRange: call.byteRange, Timeout: call.timeout,
		Transport: c.transport, Cures: curesFor(call.about),
		Prepare: func(outgoing *http.Request) error {
			if c.isHub(outgoing.URL) {
				c.authorize(outgoing, endpoint.User)
			}
			return nil
		},
	})
}

// isHub reports whether an address has the endpoint's origin.
func (c *Client) isHub(address *url.URL) bool {
	endpoint, err := url.Parse(c.settings.Endpoint)
	return err == nil && origin(address) == origin(endpoint)
}

func (c *Client) authorize(outgoing *http.Request, user *url.Userinfo) {
	if user != nil {
		password, _ := user.Password()
		outgoing.SetBasicAuth(user.Username(), password)
	} else if c.settings.Token != "" {
		outgoing.Header.Set("Authorization", "Bearer "+c.settings.Token)
	}
}

func origin(address *url.URL) string {
	port := "443"
	if address.Scheme == "http" {
		port = "80"
	}
	return address.Scheme + "://" + net.JoinHostPort(strings.ToLower(address.Hostname()), cmp.Or(address.Port(), port))
}
