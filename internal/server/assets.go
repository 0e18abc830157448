package server

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"
)

// asset is a file of the workbench, ready to be sent.
type asset struct {
	plain, compressed []byte
	tag               string
}

// withAssets serves the files under assets/, which are all that is served without the token. They hold nothing of the
// user's, so the browser may keep them.
func withAssets(bundle fs.FS, others http.Handler) http.Handler {
	var prepared sync.Map
	find := func(name string) (asset, bool) {
		if known, found := prepared.Load(name); found {
			return known.(asset), true
		}
		// A file system has no name with .. in it, and a folder cannot be read.
		plain, err := fs.ReadFile(bundle, name)
		if err != nil {
			return asset{}, false
		}
		file := asset{plain, compress(plain), fmt.Sprintf(`W/"%.12x"`, sha256.Sum256(plain))}
		prepared.Store(name, file)
		return file, true
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := strings.TrimPrefix(r.URL.Path, "/")
		if strings.HasPrefix(name, "assets/") && (r.Method == http.MethodGet || r.Method == http.MethodHead) {
			if file, found := find(name); found {
				file.send(w, r, name)
				return
			}
		}
		others.ServeHTTP(w, r)
	})
}

func (a asset) send(w http.ResponseWriter, r *http.Request, name string) {
	header, body := w.Header(), a.plain
	header.Set("ETag", a.tag)
	header.Set("Vary", "Accept-Encoding")
	header.Set("Cache-Control", "no-cache")
	// The bundler names a chunk after its content, so the browser need not even ask.
	if strings.HasPrefix(path.Base(name), "chunk-") {
		header.Set("Cache-Control", "max-age=31536000, immutable")
	}
	if isWorthCompressing(r, body) {
		header.Set("Content-Encoding", "gzip")
		body = a.compressed
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(body))
}
