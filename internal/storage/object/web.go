package object

import (
	"cmp"
	"context"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage/remote"
)

const nameTheFile = "give the address of the weights themselves, or of their shard index"

var webCures = remote.Cures{
	Untrusted:   "add its authority's certificate to the system's, or name it in SSL_CERT_FILE",
	Unreachable: "check the address, your network and HTTPS_PROXY",
	Silent:      "check your network and try again",
	Flawed:      "check the address and any proxy, or download the file and open that",
}

// webFolder is the folder of the one file that a web address names.
type webFolder struct {
	client  *Client
	public  string   // the file's reference
	address *url.URL // the same, parsed
	file    string
}

func (c *Client) resolveWeb(ctx context.Context, ref string) (*Tree, error) {
	address, err := parseURL(c.Conceal(ref))
	if err != nil {
		return nil, err
	}
	folder, file := path.Split(address.Path)
	at := webFolder{client: c, public: publicName(address), address: address, file: file}
	switch {
	case !remote.IsPlainPath(file):
		return nil, fault.New(at.public, "this is the address of no file").WithCure(nameTheFile)
	case queryMark.MatchString(address.Fragment) && c.reveal(at.public) == nil:
		return nil, fault.New(at.public, "the address had a query, which is never saved").WithCure("open the whole address again")
	}
	found, mediaType, err := c.probe(ctx, at, file)
	if err != nil {
		return nil, err
	}
	if isPage(mediaType) {
		return nil, fault.New(at.public, "this is a web page").
			WithCure("%s; for a mirror of the Hub, set HF_ENDPOINT and write org/model", nameTheFile)
	}
	title := path.Base(address.Host + folder)
	return c.newTree(at, title, file, map[string]version{file: found}, listedNothing), nil
}

// locate gives the query to the named file alone, and takes the latest one, which may have a fresher signature.
func (w webFolder) locate(file string) *url.URL {
	if file == w.file {
		return cmp.Or(w.client.reveal(w.public), w.address)
	}
	return w.address.ResolveReference(&url.URL{Path: "./" + file})
}

func (w webFolder) name(file string) string {
	if file == w.file {
		return w.public
	}
	return w.locate(file).String()
}

func (w webFolder) get(ctx context.Context, file, byteRange string, wanted version) (*remote.Reply, error) {
	subject := w.name(file)
	if file != w.file && w.client.reveal(w.public) != nil {
		return nil, fault.New(subject, "an address with a query opens one file alone").
			WithCure("open the model by its s3:// address, or download it").Wrapping(fs.ErrNotExist)
	}
	return w.client.remote.Follow(ctx, remote.Request{
		Subject: subject, Address: w.locate(file), ByteRange: byteRange,
		Timeout: longestSilence, Transport: w.client.web, Cures: webCures,
		Prepare: func(outgoing *http.Request) error {
			if w.address.Scheme == "https" && outgoing.URL.Scheme != "https" {
				return remote.Flawed(subject, "redirects from https to http", webCures.Flawed)
			}
			wanted.require(outgoing.Header)
			return nil
		},
	})
}

func (w webFolder) refusal(file string, answer *remote.Reply) error {
	if err := answer.Failing(); err != nil {
		return err
	}
	subject, host := w.name(file), answer.From.Host
	switch answer.Status {
	case http.StatusNotFound, http.StatusGone:
		return fault.New(subject, "%s has no such file (HTTP %d)", host, answer.Status).
			WithCure("check the address").Wrapping(fs.ErrNotExist)
	case http.StatusBadRequest, http.StatusUnauthorized, http.StatusForbidden:
		denied := fault.New(subject, "%s denies access (HTTP %d)", host, answer.Status).Wrapping(fs.ErrPermission)
		if w.client.reveal(w.public) == nil {
			return denied.WithCure("open a presigned address, whole and in quotes, since a signature is never saved")
		}
		if strings.Contains(strings.ToLower(readComplaint(answer).Message), "expired") {
			denied.Cause = "the address has expired"
		}
		return denied.WithCure("sign the address again, and give it whole and in quotes")
	}
	return fault.New(subject, "unexpected answer from %s (HTTP %d)", host, answer.Status).WithCure("%s", webCures.Flawed)
}
