package object

import (
	"context"
	"io/fs"
	"net/http"
	"net/url"
	"testing"
	"time"

	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/credentials"

	"tensormorph/internal/storage/remote"
	"tensormorph/internal/testkit/fuzzkit"
)

// FuzzListing takes an address in a bucket, and the list of keys that comes back for it.
func FuzzListing(f *testing.F) {
	const entry = `<Contents><Key>a b/model.safetensors</Key><LastModified>2024-01-02T03:04:05.000Z</LastModified>
		<ETag>&quot;0a&quot;</ETag><Size>9</Size></Contents>`
	f.Add("bucket/a b/", []byte(`<?xml version="1.0"?><ListBucketResult>`+entry+`</ListBucketResult>`))
	f.Add("my.bucket", []byte(`<ListBucketResult><IsTruncated>true</IsTruncated><NextContinuationToken>2</NextContinuationToken></ListBucketResult>`))
	f.Fuzz(func(t *testing.T, address string, body []byte) {
		fuzzkit.LimitMemory(t, len(address)+len(body))
		bucket, prefix, err := cutBucket(s3Scheme + address)
		if fuzzkit.Refused(t, err) {
			return
		}
		folder := bucketFolder{bucket: bucket, prefix: prefix}
		folder.client = NewClient(remote.Options{Sleep: func(context.Context, time.Duration) error { return nil }})
		folder.account = &account{
			credentials: credentials.NewStaticCredentialsProvider("KEY", "secret", ""), signer: v4.NewSigner(), region: "auto",
			endpoint: &url.URL{Scheme: "http", Host: "127.0.0.1:1"}, transport: fuzzkit.Answering(http.Header{}, body),
		}
		listed, err := folder.list(t.Context(), address, listedAll)
		fuzzkit.Refused(t, err)
		for path, found := range listed {
			if !fs.ValidPath(path) || found.size < 0 {
				t.Fatalf("it lists %q as %+v", path, found)
			}
		}
	})
}
