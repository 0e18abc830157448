// Package server serves the workbench and its data over HTTP. It parses, calls the workspace and encodes.
package server

import (
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strings"

	"tensormorph/internal/workspace"
)

const contentPolicy = "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'self'"

// Options say what is served, and to whom.
type Options struct {
	// Token must come with every request but those for the workbench's own scripts and styles.
	Token string
	// AllowedHosts are the names, beside loopback ones, that a browser may know the server by.
	AllowedHosts []string
	// AllowAddresses admits any IP address as a host, for a server that does not listen on loopback.
	AllowAddresses bool
	// BasePath is the path that all routes lie under.
	BasePath string
	// Bundle holds index.html and assets/.
	Bundle fs.FS
}

// Root is the path of the workbench's page. It begins and ends with a slash.
func (o Options) Root() string {
	return strings.TrimSuffix(path.Clean("/"+o.BasePath), "/") + "/"
}

// New returns the handler of all routes.
func New(service *workspace.Workspace, options Options) http.Handler {
	private := http.NewServeMux()
	if service.IsReadOnly() {
		addRoutes(readOnlyRouter{private}, service, options)
	} else {
		addRoutes(private, service, options)
	}
	return withHeaders(checkHosts(options, under(options.Root(), withAssets(options.Bundle, requireToken(options.Token, private)))))
}

// Routes lists the pattern of every route, such as "GET /api/v1/info", in order.
func Routes(service *workspace.Workspace) []string {
	var patterns patternList
	addRoutes(&patterns, service, Options{})
	slices.Sort(patterns)
	return patterns
}

// patternList is a router that only takes note.
type patternList []string

func (l *patternList) Handle(pattern string, _ http.Handler) { *l = append(*l, pattern) }

// addRoutes adds all that want the token.
func addRoutes(mux router, service *workspace.Workspace, options Options) {
	mux.Handle("GET /{$}", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, options.Bundle, "index.html")
	}))
	addWorkbenchRoutes(mux, service)
	addOfferedRoutes(mux, service)
	addProbeRoutes(mux, service.Debugger())
}

func withHeaders(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		// The page's address holds the token.
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-store")
		next.ServeHTTP(w, r)
	})
}

func under(root string, routes http.Handler) http.Handler {
	prefix := strings.TrimSuffix(root, "/")
	stripped := http.StripPrefix(prefix, routes)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case strings.HasPrefix(r.URL.Path, root):
			stripped.ServeHTTP(w, r)
		case r.URL.Path == prefix:
			// The page names its files relative to a folder.
			http.Redirect(w, r, root+"?"+r.URL.RawQuery, http.StatusFound)
		default:
			http.NotFound(w, r)
		}
	})
}
