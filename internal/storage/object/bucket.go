package object

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/aws/smithy-go/encoding/httpbinding"

	"tensormorph/internal/storage/remote"
)

var (
	regionName = regexp.MustCompile(`^[\w-]+$`)
	// A name with a dot would not match Amazon's certificate.
	hostLabel = regexp.MustCompile(`^[a-z0-9][a-z0-9-]+[a-z0-9]$`)

	s3Cures = remote.Cures{
		Untrusted:   "name its authority's certificate in AWS_CA_BUNDLE",
		Unreachable: "check your network, HTTPS_PROXY, AWS_REGION and AWS_ENDPOINT_URL",
		Silent:      "check your network and try again",
		Flawed:      "check AWS_ENDPOINT_URL and any proxy, then try again",
	}
)

// bucketFolder is the keys of a bucket that begin with a prefix, which is "" or ends in a slash.
type bucketFolder struct {
	client  *Client
	account *account
	bucket  string
	prefix  string
}

func (b bucketFolder) name(path string) string { return s3Scheme + b.bucket + "/" + b.prefix + path }

func (b bucketFolder) get(ctx context.Context, path, byteRange string, wanted version) (*remote.Reply, error) {
	return b.send(ctx, s3Request{subject: b.name(path), key: b.prefix + path, byteRange: byteRange, wanted: wanted})
}

// s3Request is about an object, or without a key about the bucket.
type s3Request struct {
	subject, key, byteRange string
	query                   url.Values
	wanted                  version
}

// send follows no redirect, since a signature holds for one host. It does ask again in the region that the bucket names.
func (b bucketFolder) send(ctx context.Context, call s3Request) (*remote.Reply, error) {
	region := b.region()
	answer, err := b.sendIn(ctx, region, call)
	if err != nil || answer.HasBytes() {
		return answer, err
	}
	home := answer.Header.Get("X-Amz-Bucket-Region")
	if home == region || !regionName.MatchString(home) {
		return answer, nil
	}
	answer.Close()
	b.account.regions.Store(b.bucket, home)
	return b.sendIn(ctx, home, call)
}

func (b bucketFolder) region() string {
	if home, hasMoved := b.account.regions.Load(b.bucket); hasMoved {
		return home.(string)
	}
	return b.account.region
}

func (b bucketFolder) sendIn(ctx context.Context, region string, call s3Request) (*remote.Reply, error) {
	address := b.account.address(region, b.bucket, call.key)
	address.RawQuery = strings.ReplaceAll(call.query.Encode(), "+", "%20")
	return b.client.remote.Send(ctx, remote.Request{
		Subject: call.subject, Address: address, ByteRange: call.byteRange,
		Timeout: longestSilence, Transport: b.account.transport, Cures: s3Cures,
		Prepare: func(outgoing *http.Request) error {
			// Proxies rewrite Accept-Encoding, so it must stay out of the signature.
			encoding := outgoing.Header.Get("Accept-Encoding")
			outgoing.Header.Del("Accept-Encoding")
			defer outgoing.Header.Set("Accept-Encoding", encoding)
			call.wanted.require(outgoing.Header)
			return b.account.sign(ctx, outgoing, call.subject, region)
		},
	})
}

// address puts the bucket in the host on Amazon and in the path elsewhere, unless the user has chosen.
func (a *account) address(region, bucket, key string) *url.URL {
	address := url.URL{Scheme: "https", Host: "s3." + region + ".amazonaws.com"}
	if strings.HasPrefix(region, "cn-") {
		address.Host += ".cn"
	}
	if a.endpoint != nil {
		address = url.URL{Scheme: a.endpoint.Scheme, Host: a.endpoint.Host, Path: strings.TrimRight(a.endpoint.Path, "/")}
	}
	if a.style == "virtual" || a.style != "path" && a.endpoint == nil && hostLabel.MatchString(bucket) {
		address.Host = bucket + "." + address.Host
		address.Path += "/" + key
	} else {
		address.Path += strings.TrimSuffix("/"+bucket+"/"+key, "/")
	}
	address.RawPath = httpbinding.EscapePath(address.Path, false)
	return &address
}
