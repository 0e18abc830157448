package object

import (
	"context"
	"encoding/xml"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage/remote"
)

const (
	// At the usual 1,000 keys to a page, these bound the lists of a named folder, and of that of a named file.
	mostPages       = 100
	mostPagesBeside = 5
	largestPage     = 16 << 20
)

var errTooMany = errors.New("too many keys")

// page is one answer to ListObjectsV2.
type page struct {
	XMLName               xml.Name `xml:"ListBucketResult"`
	IsTruncated           bool
	NextContinuationToken string
	Contents              []struct {
		Key, ETag, LastModified string
		Size                    int64
	}
}

// resolveS3 takes a key for a folder if anything lies under it, and otherwise for a file.
func (c *Client) resolveS3(ctx context.Context, ref string) (*Tree, error) {
	bucket, key, err := cutBucket(ref)
	if err != nil {
		return nil, err
	}
	account, err := c.signIn(ctx, ref)
	if err != nil {
		return nil, err
	}
	folder := bucketFolder{client: c, account: account, bucket: bucket, prefix: key}
	mayBeFile := key != "" && !strings.HasSuffix(key, "/")
	if mayBeFile {
		folder.prefix += "/"
	}
	listed, err := folder.list(ctx, ref, listedAll)
	var tree *Tree
	switch {
	case err == nil && len(listed) > 0:
		tree = c.newTree(folder, folder.title(), "", listed, listedAll)
	case mayBeFile && (err == nil || errors.Is(err, fs.ErrPermission)):
		var file string
		folder.prefix, file = path.Split(key)
		tree, err = folder.around(ctx, file, err)
	case err == nil:
		err = noSuchKey(ref)
	}
	if err != nil {
		c.signOut()
	}
	return tree, err
}

func (b bucketFolder) title() string { return path.Base(b.bucket + "/" + b.prefix) }

// around returns the tree of a file and its neighbours. unlisted is why the file could not be tried as a folder, or nil.
func (b bucketFolder) around(ctx context.Context, file string, unlisted error) (*Tree, error) {
	if unlisted == nil {
		listed, err := b.list(ctx, b.name(file), listedTop)
		if err == nil {
			// A star stands for the numbers of a group of shards.
			if _, exists := listed[file]; !exists && !strings.Contains(file, "*") {
				return nil, noSuchKey(b.name(file))
			}
			return b.client.newTree(b, b.title(), file, listed, listedTop), nil
		}
		if !errors.Is(err, fs.ErrPermission) && !errors.Is(err, errTooMany) {
			return nil, err
		}
	}
	found, _, err := b.client.probe(ctx, b, file)
	if unlisted != nil && errors.Is(err, fs.ErrNotExist) {
		return nil, unlisted // it may be a folder after all
	}
	if err != nil {
		return nil, err
	}
	return b.client.newTree(b, b.title(), file, map[string]version{file: found}, listedNothing), nil
}

func (b bucketFolder) list(ctx context.Context, subject string, covers extent) (map[string]version, error) {
	query, pages := url.Values{"list-type": {"2"}, "prefix": {b.prefix}}, mostPages
	if covers == listedTop {
		query.Set("delimiter", "/")
		pages = mostPagesBeside
	}
	listed := map[string]version{}
	for range pages {
		var next page
		err := b.client.remote.Retry(ctx, func() (err error) {
			next, err = b.listPage(ctx, s3Request{subject: subject, query: query})
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, entry := range next.Contents {
			// This leaves out the empty objects that stand for folders.
			if name, isInside := strings.CutPrefix(entry.Key, b.prefix); isInside && remote.IsPlainPath(name) && entry.Size >= 0 {
				written, _ := time.Parse(time.RFC3339, entry.LastModified)
				listed[name] = version{size: entry.Size, etag: quoted(entry.ETag), written: written.Truncate(time.Second)}
			}
		}
		if !next.IsTruncated {
			return listed, nil
		}
		query.Set("continuation-token", next.NextContinuationToken)
	}
	return nil, fault.New(subject, "too many files lie under it to be one model").
		WithCure("name the model's own folder, or its file").Wrapping(errTooMany)
}

func (b bucketFolder) listPage(ctx context.Context, call s3Request) (listed page, err error) {
	answer, err := b.send(ctx, call)
	if err != nil {
		return page{}, err
	}
	defer answer.Close()
	if answer.Status != http.StatusOK {
		return page{}, b.explain(call.subject, "s3:ListBucket", answer)
	}
	body, err := io.ReadAll(io.LimitReader(answer, largestPage))
	if err != nil {
		return page{}, err
	}
	if xml.Unmarshal(body, &listed) != nil || listed.IsTruncated && listed.NextContinuationToken == "" {
		return page{}, answer.Flawed("is not S3's list of keys")
	}
	return listed, nil
}
