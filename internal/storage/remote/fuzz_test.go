package remote

import (
	"net/http"
	"net/url"
	"testing"

	"tensormorph/internal/storage"
	"tensormorph/internal/testkit/fuzzkit"
)

// FuzzText takes one text for a Content-Range, for a number of seconds, and for the name of a piece in the cache.
func FuzzText(f *testing.F) {
	for _, seed := range []string{"bytes 10-19/100", "bytes 10-99/*", "1.5e1", "4096-65536"} {
		f.Add(seed, int64(-1))
	}
	file := NewClient(Options{}).Open("file", Key{ID: "id", Size: 100}, nil)
	f.Fuzz(func(t *testing.T, text string, length int64) {
		fuzzkit.LimitMemory(t, len(text))
		asked := &transfer{file: file, left: storage.Span{Offset: 10, Length: 10}}
		answer := &Reply{Header: http.Header{"Content-Range": {text}}, Length: length, From: &url.URL{Host: "127.0.0.1"}}
		if sent, err := asked.acceptPart(answer); err == nil && (sent.Offset != 10 || sent.End() <= sent.Offset) {
			t.Fatalf("%+v passes for bytes from 10 on", sent)
		}
		if wait := ParseSeconds(text); wait < 0 || wait > longestParsed {
			t.Fatalf("a wait of %v", wait)
		}
		if span, isPiece := parsePieceName(text); isPiece && (span.Offset < 0 || span.Length > LargestPiece) {
			t.Fatalf("a piece at %+v", span)
		}
	})
}
