// Package objecttest has servers for tests: a stand-in for S3 and the web that can be made to fail, and a real S3.
package objecttest

import (
	"bytes"
	"crypto/md5"
	"encoding/xml"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// The credentials that UseEndpoint sets.
const (
	AccessKey = "TESTACCESSKEY"
	SecretKey = "test-secret-key"
)

// keysInPage is few, so that every list has several pages.
const keysInPage = 2

// UseEndpoint replaces all of the AWS settings, so that no request goes anywhere but to the endpoint.
func UseEndpoint(t testing.TB, endpoint string) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	folder := t.TempDir()
	t.Setenv("AWS_CONFIG_FILE", filepath.Join(folder, "config"))
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", filepath.Join(folder, "credentials"))
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_ENDPOINT_URL", endpoint)
	// Amazon's library takes no other variable for the role of a profile.
	t.Setenv("AWS_ENDPOINT_URL_STS", endpoint)
	t.Setenv("AWS_ACCESS_KEY_ID", AccessKey)
	t.Setenv("AWS_SECRET_ACCESS_KEY", SecretKey)
}

// Interceptor may answer a request in the server's place, and reports whether it did.
type Interceptor func(w http.ResponseWriter, r *http.Request) bool

// Server serves objects at /BUCKET/KEY on loopback, to anyone. It checks no signature: Seaweed does.
type Server struct {
	*httptest.Server

	mu        sync.Mutex
	objects   map[string][]byte
	requests  []*http.Request
	intercept Interceptor
}

// New starts an empty server, and makes it the S3 endpoint.
func New(t testing.TB) *Server { return start(t, httptest.NewServer) }

// NewTLS is New with a certificate that no system trusts.
func NewTLS(t testing.TB) *Server { return start(t, httptest.NewTLSServer) }

func start(t testing.TB, listen func(http.Handler) *httptest.Server) *Server {
	s := &Server{objects: map[string][]byte{}}
	s.Server = listen(http.HandlerFunc(s.serve))
	t.Cleanup(s.Close)
	UseEndpoint(t, s.URL)
	return s
}

// Put makes or replaces the object at BUCKET/KEY.
func (s *Server) Put(path string, content []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.objects[path] = content
}

// Intercept shows each later request to intercept first. Nil ends that.
func (s *Server) Intercept(intercept Interceptor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = intercept
}

// TakeRequests returns those since the last call.
func (s *Server) TakeRequests() (requests []*http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests, s.requests = s.requests, nil
	return requests
}

// Refuse answers as S3 does, with a message that repeats the request's credentials.
func Refuse(w http.ResponseWriter, r *http.Request, status int, code string) bool {
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code><Message>%s</Message></Error>", code, r.Header.Get("Authorization"))
	return true
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	s.requests = append(s.requests, r.Clone(r.Context()))
	objects, intercept := maps.Clone(s.objects), s.intercept
	s.mu.Unlock()
	path := strings.TrimPrefix(r.URL.Path, "/")
	switch content, exists := objects[path]; {
	case intercept != nil && intercept(w, r):
	case r.URL.Query().Has("list-type"):
		list(w, r, objects)
	case exists:
		w.Header().Set("ETag", etagOf(content))
		w.Header().Set("Content-Type", "binary/octet-stream")
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(content))
	default:
		Refuse(w, r, http.StatusNotFound, "NoSuchKey")
	}
}

func etagOf(content []byte) string { return fmt.Sprintf(`"%x"`, md5.Sum(content)) }

func list(w http.ResponseWriter, r *http.Request, objects map[string][]byte) {
	type entry struct {
		Key, ETag string
		Size      int
	}
	var page struct {
		XMLName               xml.Name `xml:"ListBucketResult"`
		IsTruncated           bool
		NextContinuationToken string
		Contents              []entry
	}
	query, bucket := r.URL.Query(), strings.Trim(r.URL.Path, "/")+"/"
	for _, path := range slices.Sorted(maps.Keys(objects)) {
		rest, isInside := strings.CutPrefix(path, bucket+query.Get("prefix"))
		if !isInside || path <= query.Get("continuation-token") || query.Has("delimiter") && strings.Contains(rest, "/") {
			continue
		}
		if page.IsTruncated = len(page.Contents) == keysInPage; page.IsTruncated {
			break
		}
		page.Contents = append(page.Contents, entry{path[len(bucket):], etagOf(objects[path]), len(objects[path])})
		page.NextContinuationToken = path
	}
	_ = xml.NewEncoder(w).Encode(page)
}
