package server_test

import (
	"context"
	"io"
	"io/fs"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"tensormorph/internal/server"
	"tensormorph/internal/storage/hub"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
	"tensormorph/web"
)

// listen serves on a loopback port until the test ends, and returns its address.
func listen(t *testing.T, handler http.Handler, patience time.Duration) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testkit.Check(t, err)
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- server.Serve(ctx, listener, handler, patience) }()
	t.Cleanup(func() {
		stop()
		testkit.Check(t, <-served)
	})
	return listener.Addr().String()
}

var wildcard = regexp.MustCompile(`\{\w+\}`)

// instanceOf gives a method and a path that a route's pattern matches.
func instanceOf(route string) (method, path string) {
	method, path, _ = strings.Cut(strings.TrimSuffix(route, "{$}"), " ")
	return method, wildcard.ReplaceAllString(path, "x")
}

// knock follows no redirect. It takes headers as name, value, name, value.
func knock(t *testing.T, method, address string, headers ...string) (status int, body string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, address, nil)
	testkit.Check(t, err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultTransport.RoundTrip(request)
	testkit.Check(t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	testkit.Check(t, err)
	for name := range response.Header {
		if strings.HasPrefix(name, "Access-Control-") {
			t.Errorf("%s %s lets other sites in with %s", method, address, name)
		}
	}
	return response.StatusCode, string(content)
}

// forEachServer runs a test of a server with and without a base path, and of a read-only one. Root has no last slash.
func forEachServer(t *testing.T, test func(t *testing.T, root string, routes []string)) {
	for name, basePath := range map[string]string{"plain": "", "under a path": "/team/tm", "read-only": "/team"} {
		t.Run(name, func(t *testing.T) {
			service := workspace.New(workspace.Settings{
				CacheDir: t.TempDir(), ConfigDir: t.TempDir(), Hub: hub.Settings{Offline: true}, ReadOnly: name == "read-only",
			}, nil)
			defer service.Close()
			handler := server.New(service, server.Options{Token: token, Bundle: web.Bundle(), BasePath: basePath})
			test(t, "http://"+listen(t, handler, server.UsualPatience)+basePath, server.Routes(service))
		})
	}
}

const (
	bearer = "Bearer " + token
	// The refusals are told from a route's own by their words.
	noToken, badHost, badOrigin = "the token is missing", "does not go by this name", "may not use this server"
)

func TestEveryRouteRefusesAMissingTokenAndAForeignHostOrOrigin(t *testing.T) {
	intrusions := []struct {
		query   string
		headers []string
		status  int
		words   string
	}{
		{"", nil, http.StatusUnauthorized, noToken},
		{"?token=", []string{"Cookie", "token=" + token, "Authorization", "Bearer "}, http.StatusUnauthorized, noToken},
		{"?token=" + token[1:], []string{"Authorization", "Basic " + token}, http.StatusUnauthorized, noToken},
		{"", []string{"Authorization", bearer + "x"}, http.StatusUnauthorized, noToken},
		{"", []string{"Authorization", bearer, "Host", "other.example", "X-Forwarded-Host", "localhost"}, http.StatusForbidden, badHost},
		{"?token=" + token, []string{"Host", "other.example", "Origin", "http://other.example"}, http.StatusForbidden, badHost},
		{"?token=" + token, []string{"Origin", "http://localhost.other.example"}, http.StatusForbidden, badOrigin},
		{"", []string{"Authorization", bearer, "Origin", "null"}, http.StatusForbidden, badOrigin},
	}
	forEachServer(t, func(t *testing.T, root string, routes []string) {
		for _, route := range routes {
			method, path := instanceOf(route)
			for _, tried := range intrusions {
				if status, body := knock(t, method, root+path+tried.query, tried.headers...); status != tried.status || !strings.Contains(body, tried.words) {
					t.Errorf("%s%s with %q: %d %.100s", route, tried.query, tried.headers, status, body)
				}
			}
			if status, _ := knock(t, http.MethodOptions, root+path, "Origin", "http://other.example"); status != http.StatusForbidden {
				t.Errorf("the preflight of %s: %d", route, status)
			}
			// What was refused is a route, and not a path that leads nowhere.
			status, body := knock(t, method, root+path, "Authorization", bearer)
			if status == http.StatusUnauthorized || status == http.StatusMethodNotAllowed || strings.Contains(body, "404 page not found") {
				t.Errorf("%s with the token: %d %.100s", route, status, body)
			}
		}
	})
}

func TestOnlyTheAssetsComeWithoutTheToken(t *testing.T) {
	assets, err := fs.Glob(web.Bundle(), "assets/*.css")
	if err != nil || len(assets) == 0 {
		t.Fatalf("assets %v, error %v", assets, err)
	}
	forEachServer(t, func(t *testing.T, root string, _ []string) {
		asset := root + "/" + assets[0]
		open, _ := knock(t, http.MethodGet, asset)
		otherHost, _ := knock(t, http.MethodGet, asset, "Host", "other.example")
		otherOrigin, _ := knock(t, http.MethodGet, asset, "Origin", "http://other.example")
		if open != http.StatusOK || otherHost != http.StatusForbidden || otherOrigin != http.StatusForbidden {
			t.Errorf("an asset gives %d, to another host %d, and to another origin %d", open, otherHost, otherOrigin)
		}
		for _, path := range []string{
			"/index.html", "/unknown", "/assets", "/assets/", "/assets/missing.js", "/assets/%2e%2e/", "/assets/..%2findex.html",
			"/assets/../internal/status", "/assets/%2e%2e/internal/status", "//internal/status", `/assets/..%5cindex.html`,
		} {
			if status, body := knock(t, http.MethodGet, root+path); status != http.StatusUnauthorized {
				t.Errorf("%s: %d %.100s", path, status, body)
			}
		}
	})
}
