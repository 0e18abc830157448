package object

import (
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage/remote"
)

const s3Scheme = "s3://"

var (
	scheme     = regexp.MustCompile(`(?i)^(s3|https?)://`)
	bucketName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]*$`)
	// The parameters with which S3, CloudFront, Google and Azure sign an address. They do not choose the file.
	signing = strings.Fields(`awsaccesskeyid googleaccessid signature expires policy key-pair-id
		sig se sp spr sr st sv ske skoid sks skt sktid skv`)
	queryMark = regexp.MustCompile(`^query-[0-9a-f]+$`)
)

// IsAddress reports whether a reference begins with s3://, https:// or http://.
func IsAddress(ref string) bool { return scheme.MatchString(ref) }

func isS3(ref string) bool { return strings.EqualFold(scheme.FindString(ref), s3Scheme) }

// cutBucket takes the key as it is written, as the AWS command line does.
func cutBucket(ref string) (bucket, key string, err error) {
	bucket, key, _ = strings.Cut(ref[len(s3Scheme):], "/")
	switch {
	case strings.Contains(ref, "@") && strings.Contains(bucket, ":"):
		// This names no subject, since that would show the secret.
		return "", "", fault.New("", "the s3:// address holds credentials").
			WithCure("write s3://bucket/key, and set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	case !bucketName.MatchString(bucket):
		return "", "", fault.New(remote.Printable(ref), "no bucket can have that name").
			WithCure("write s3://bucket/key, and put the address of a server other than Amazon's in AWS_ENDPOINT_URL")
	case key != "" && !remote.IsPlainPath(strings.TrimSuffix(key, "/")):
		return "", "", fault.New(remote.Printable(ref), "not the key of a file or folder").WithCure("write it without //, . or ..")
	}
	return bucket, key, nil
}

// parseURL names no subject in its errors, since an address may hold a secret.
func parseURL(ref string) (*url.URL, error) {
	address, err := url.Parse(ref)
	switch {
	case err != nil || !remote.IsHTTP(address):
		return nil, fault.New("", "the address is malformed").WithCure("copy it again, and put it in quotes")
	case address.User != nil:
		return nil, fault.New("", "the address holds a password or a user's name").WithCure("use a presigned address")
	}
	return address, nil
}

func isSigning(parameter string) bool {
	return strings.HasPrefix(parameter, "x-amz-") || strings.HasPrefix(parameter, "x-goog-") || slices.Contains(signing, parameter)
}

// publicName is an address without its query. If that may choose the file, as ?id=7 does, a short hash stands for it.
func publicName(address *url.URL) string {
	public := url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path, RawPath: address.RawPath}
	var choosing []string
	for parameter := range strings.SplitSeq(address.RawQuery, "&") {
		if name, _, _ := strings.Cut(parameter, "="); name != "" && !isSigning(strings.ToLower(name)) {
			choosing = append(choosing, parameter)
		}
	}
	if len(choosing) > 0 {
		public.Fragment = fmt.Sprintf("query-%08x", uint32(xxh3.HashString(strings.Join(choosing, "&"))))
	} else if queryMark.MatchString(address.Fragment) {
		public.Fragment = address.Fragment
	}
	return public.String()
}
