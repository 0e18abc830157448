package server_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"testing"

	"tensormorph/internal/server"
	"tensormorph/internal/testkit"
)

func TestTextIsCompressedForClientsThatTakeIt(t *testing.T) {
	c := newClient(t, server.Options{})
	for _, call := range []string{"GET /api/v1/info?model=demo:base", "GET /assets/workbench.css"} {
		plain := c.send(call, http.StatusOK, "Accept-Encoding", "br, gzip;q=0").Body.Bytes()
		packed := c.send(call, http.StatusOK, "Accept-Encoding", "deflate, gzip")
		if packed.Header().Get("Content-Encoding") != "gzip" || packed.Body.Len() > len(plain)/3 {
			t.Fatalf("%s: %d of %d bytes, with %v", call, packed.Body.Len(), len(plain), packed.Header())
		}
		reader, err := gzip.NewReader(packed.Body)
		testkit.Check(t, err)
		if unpacked, err := io.ReadAll(reader); err != nil || !bytes.Equal(unpacked, plain) {
			t.Errorf("%s unpacks to other bytes: %v", call, err)
		}
	}
}

func TestAnAssetIsSentOnlyOnce(t *testing.T) {
	c := newClient(t, server.Options{})
	tag := c.send("GET /assets/workbench.css", http.StatusOK).Header().Get("ETag")
	c.send("GET /assets/workbench.css", http.StatusNotModified, "If-None-Match", tag)
	c.send("GET /assets/icon.svg", http.StatusOK, "If-None-Match", tag)
	if kept := c.send("GET /", http.StatusOK).Header().Get("Cache-Control"); kept != "no-store" {
		t.Errorf("the page, whose address holds the token, has Cache-Control %q", kept)
	}
}
