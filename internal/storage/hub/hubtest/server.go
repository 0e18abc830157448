// Package hubtest runs a stand-in for the Hugging Face Hub on loopback.
//
//	server := hubtest.New(t)
//	commit := server.Repo("org/model").Commit(hubtest.Files{"model.safetensors": weights})
//	server.Inject(hubtest.Content, 1, hubtest.DropAfter(100))
//	// Run the code under test with HF_ENDPOINT set to server.URL.
//	served := server.BytesOf("model.safetensors")
package hubtest

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
)

// Kind sorts requests by what the stand-in would answer if no fault got in the way.
type Kind string

const (
	API      Kind = "api"      // a revision, or a page of a list of files
	Redirect Kind = "redirect" // the way to a file, or to a renamed repository
	Content  Kind = "content"  // the bytes of a file, from the Hub or from its CDN
	Refusal  Kind = "refusal"  // no such thing, no access, or an expired URL
)

// Options change how the stand-in behaves. The zero value acts as huggingface.co does.
type Options struct {
	// Mirror acts as a caching proxy: files come with no redirect, ranges with no ETag, and every refusal is a
	// bare 403.
	Mirror       bool
	IgnoreRanges bool // answer a range request with the whole file
	PageSize     int  // the entries on a page of a list of files; zero is 1000
}

// Request is an entry of the log.
type Request struct {
	Kind          Kind
	CDN           bool // whether it went to the second origin
	Method, Path  string
	File          string // its path in the repository, if it asks for a file
	Range         string
	Authorization string
	Bytes         int64 // of the body, sent so far
}

// Server is a Hub and its CDN. Its methods may be called while it serves.
type Server struct {
	URL string // for HF_ENDPOINT

	hub, cdn *httptest.Server

	mu         sync.Mutex
	options    Options
	repos      map[string]*Repo
	signed     map[string]file // by the signature in a URL of the CDN
	injections []*injection
	log        []*Request
}

// answer is what the stand-in means to do about a request.
type answer struct {
	kind  Kind
	file  string
	serve http.HandlerFunc
}

// New starts a Hub without repositories, which stops when the test ends.
func New(t testing.TB) *Server {
	s := &Server{repos: map[string]*Repo{}, signed: map[string]file{}}
	s.cdn = httptest.NewServer(s.handler(s.routeCDN, true))
	s.hub = httptest.NewServer(s.handler(s.routeHub, false))
	s.URL = s.hub.URL
	t.Cleanup(s.Close)
	return s
}

// Close stops the server, which leaves a closed port at URL: a machine without a network.
func (s *Server) Close() {
	for _, server := range []*httptest.Server{s.hub, s.cdn} {
		server.CloseClientConnections()
		server.Close()
	}
}

// Set replaces the options.
func (s *Server) Set(options Options) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.options = options
}

// ExpireURLs makes the CDN refuse every URL that has been handed out.
func (s *Server) ExpireURLs() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.signed)
}

// Requests returns the log, oldest first: all of it, or the requests of the given kinds.
func (s *Server) Requests(kinds ...Kind) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	var requests []Request
	for _, request := range s.log {
		if len(kinds) == 0 || slices.Contains(kinds, request.Kind) {
			requests = append(requests, *request)
		}
	}
	return requests
}

// BytesServed counts the bytes of all bodies in the log.
func (s *Server) BytesServed() int64 {
	var total int64
	for _, request := range s.Requests() {
		total += request.Bytes
	}
	return total
}

// BytesOf counts the bytes in the log that belong to the file at path, in any repository and revision.
func (s *Server) BytesOf(path string) int64 {
	var total int64
	for _, request := range s.Requests(Content) {
		if request.File == path {
			total += request.Bytes
		}
	}
	return total
}

// ClearLog forgets the requests so far, and their bytes.
func (s *Server) ClearLog() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.log = nil
}

// handler decides under the lock, and answers outside it.
func (s *Server) handler(route func(*http.Request) answer, isCDN bool) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		normal := route(r)
		entry := &Request{
			Kind:          normal.kind,
			CDN:           isCDN,
			Method:        r.Method,
			Path:          r.URL.EscapedPath(),
			File:          normal.file,
			Range:         r.Header.Get("Range"),
			Authorization: r.Header.Get("Authorization"),
		}
		s.log = append(s.log, entry)
		fault := s.takeFault(normal.kind)
		s.mu.Unlock()

		// Counting first means that the log never lags behind what a client has read.
		counted := filtered{ResponseWriter: w, write: func(data []byte) (int, error) {
			s.mu.Lock()
			entry.Bytes += int64(len(data))
			s.mu.Unlock()
			return w.Write(data)
		}}
		fault(counted, r, normal.serve)
	}
}

// filtered passes the body of a response through write.
type filtered struct {
	http.ResponseWriter
	write func([]byte) (int, error)
}

func (f filtered) Write(data []byte) (int, error) { return f.write(data) }

func (f filtered) Unwrap() http.ResponseWriter { return f.ResponseWriter }
