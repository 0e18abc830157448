package object_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"tensormorph/internal/storage/object"
	"tensormorph/internal/storage/object/objecttest"
	"tensormorph/internal/testkit"
)

func TestRefusalsHaveCausesAndCures(t *testing.T) {
	server, m := newWorld(t)
	for _, c := range []struct {
		status            int
		code, cause, cure string
	}{
		{403, "AccessDenied", "access is denied", "s3:GetObject"},
		{400, "ExpiredToken", "session token", "AWS_SESSION_TOKEN"},
		{403, "RequestTimeTooSkewed", "clock is too far", "set the clock"},
		{403, "InvalidObjectState", "archived", "restore"},
		{400, "AuthorizationHeaderMalformed", "not in the region us-east-1", "AWS_REGION"},
		{301, "PermanentRedirect", "not in the region us-east-1", "AWS_REGION"},
		{503, "SlowDown", "is failing (HTTP 503)", "later"},
		{400, "KMSDisabled", "(HTTP 400, KMSDisabled)", "AWS_ENDPOINT_URL"},
		{400, objecttest.AccessKey + "hush", "(HTTP 400)", "AWS_ENDPOINT_URL"},
		{200, "", "not S3's list of keys", "AWS_ENDPOINT_URL"},
	} {
		server.Intercept(func(w http.ResponseWriter, r *http.Request) bool { return objecttest.Refuse(w, r, c.status, c.code) })
		m.refuse(weightsRef, c.cause, c.cure)
	}
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		w.Header().Set("Date", time.Now().Add(2*time.Hour).UTC().Format(http.TimeFormat))
		return objecttest.Refuse(w, r, 403, "AccessDenied")
	})
	m.refuse(weightsRef, "clock is 120 minutes from", "set the clock")
}

func TestMalformedAddressesMakeNoRequest(t *testing.T) {
	server, m := newWorld(t)
	m.refuse("s3://", "no bucket can have that name", "s3://bucket/key")
	m.refuse("s3://127.0.0.1:9000/models", "no bucket can have that name", "AWS_ENDPOINT_URL")
	m.refuse("s3://key:hush/more@models/small", "holds credentials", "AWS_SECRET_ACCESS_KEY")
	m.refuse("s3://models/../other", "not the key", "..")
	m.refuse("s3://models/a\nb", "not the key", "..")
	m.refuse(strings.Replace(server.URL, "//", "//me:hush@", 1)+"/w.bin?sig=hush", "password", "presigned")
	m.refuse(server.URL+"/%zz?sig=hush", "malformed", "quotes")
	m.refuse(server.URL+"/models/?sig=hush", "address of no file", "the weights themselves")
	if asked := server.TakeRequests(); len(asked) > 0 {
		t.Errorf("asked for %s", asked[0].URL)
	}
}

func TestABucketInAnotherRegionIsFollowedOnce(t *testing.T) {
	server, m := newWorld(t)
	var misdirected atomic.Int64
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if strings.Contains(r.Header.Get("Authorization"), "/eu-north-1/s3/") {
			return false
		}
		misdirected.Add(1)
		w.Header().Set("X-Amz-Bucket-Region", "eu-north-1")
		return objecttest.Refuse(w, r, 301, "PermanentRedirect")
	})
	m.read(m.open(weightsRef), weights, 0, 100)
	if misdirected.Load() != 1 {
		t.Errorf("%d requests went to the wrong region", misdirected.Load())
	}
}

func TestAReadOutlivesThrottlingAndResumesAfterABreak(t *testing.T) {
	server, m := newWorld(t)
	file := m.open(weightsRef)
	server.TakeRequests()
	var attempts atomic.Int64
	server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		switch attempts.Add(1) {
		case 1:
			return objecttest.Refuse(w, r, 503, "SlowDown")
		case 2:
			w.Header().Set("Content-Range", fmt.Sprint("bytes 0-999/", len(weights)))
			w.Header().Set("Content-Length", "1000")
			w.WriteHeader(http.StatusPartialContent)
			_, _ = w.Write(weights[:400])
			return true
		}
		return false
	})
	m.read(file, weights, 0, 1000)
	if asked := server.TakeRequests(); len(asked) != 3 || asked[2].Header.Get("Range") != "bytes=400-999" {
		t.Errorf("%d requests, the last for %s", len(asked), asked[len(asked)-1].Header.Get("Range"))
	}
}

func TestAReplacedObjectIsAnErrorWhetherOrNotTheServerHonoursConditions(t *testing.T) {
	for _, honours := range []bool{true, false} {
		for _, next := range [][]byte{testkit.Noise(2, len(weights)), weights[:50]} {
			server, m := newWorld(t)
			file := m.open(weightsRef)
			server.Put(weightsPath, next)
			server.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
				if r.Header.Get("If-Match") == "" {
					t.Error("a read went out without If-Match")
				}
				if !honours {
					r.Header.Del("If-Match")
				}
				return false
			})
			err := m.readError(file, 100)
			wantFault(t, err, "was replaced", "open the model again")
			if !errors.Is(err, object.ErrChanged) || m.cachedFiles() > 0 {
				t.Errorf("got %v, and kept %d pieces", err, m.cachedFiles())
			}
		}
	}
}

func TestAnUnreachableEndpointFailsAtOnce(t *testing.T) {
	server, m := newWorld(t)
	server.Close()
	m.refuse(weightsRef, "cannot reach 127.0.0.1", "AWS_ENDPOINT_URL")
}
