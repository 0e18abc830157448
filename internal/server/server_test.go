package server_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/server"
	"tensormorph/internal/storage/hub"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
	"tensormorph/web"
)

const token = "secret"

type client struct {
	*testing.T
	handler http.Handler
}

func newService(t *testing.T) *workspace.Workspace {
	service := workspace.New(workspace.Settings{CacheDir: t.TempDir(), ConfigDir: t.TempDir(), Hub: hub.Settings{Offline: true}}, nil)
	t.Cleanup(func() { _ = service.Close() })
	return service
}

func newClient(t *testing.T, options server.Options) client {
	options.Token, options.Bundle = token, web.Bundle()
	return client{t, server.New(newService(t), options)}
}

// send takes "METHOD path [body]", and headers as name, value, name, value. It sends the token unless they say otherwise.
func (c client) send(call string, wantStatus int, headers ...string) *httptest.ResponseRecorder {
	c.Helper()
	parts := append(strings.SplitN(call, " ", 3), "")
	request := httptest.NewRequest(parts[0], parts[1], strings.NewReader(parts[2]))
	request.Header.Set("Host", "127.0.0.1:7468")
	request.Header.Set("Authorization", "Bearer "+token)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response := httptest.NewRecorder()
	if c.handler.ServeHTTP(response, request); response.Code != wantStatus {
		c.Errorf("%s %q: status %d, want %d: %.200s", call, headers, response.Code, wantStatus, response.Body)
	}
	return response
}

func (c client) decode(call string, wantStatus int, into any) {
	c.Helper()
	testkit.Check(c, json.Unmarshal(c.send(call, wantStatus).Body.Bytes(), into))
}

func TestAllButTheAssetsWantTheToken(t *testing.T) {
	c := newClient(t, server.Options{})
	for _, call := range []string{
		"GET /", "GET /?token=", "GET /?token=secre", "GET /index.html", "GET /internal/start", "GET /internal/folder?path=/",
		"POST /internal/open", "GET /internal/models/x/patch", "GET /api/v1/info?model=demo:base", "GET /unknown",
	} {
		c.send(call, http.StatusUnauthorized, "Authorization", "")
		c.send(call, http.StatusUnauthorized, "Authorization", "Bearer wrong")
	}
	c.send("GET /assets/workbench.js", http.StatusOK, "Authorization", "")
	page := c.send("GET /?token="+token, http.StatusOK, "Authorization", "")
	header := page.Header()
	if header.Get("Referrer-Policy") != "no-referrer" || !strings.Contains(header.Get("Content-Security-Policy"), "default-src 'self'") {
		t.Errorf("headers %v", header)
	}
}

func TestHostAndOrigin(t *testing.T) {
	c := newClient(t, server.Options{AllowedHosts: []string{"GPU.example:443"}})
	for _, host := range []string{"localhost:9999", "127.0.0.1:1", "[::1]:80", "LOCALHOST", "gpu.example"} {
		c.send("GET /internal/status", http.StatusOK, "Host", host)
		c.send("GET /internal/status", http.StatusOK, "Origin", "http://"+host)
	}
	for _, host := range []string{"other.example:7468", "localhost.other.example", "127.0.0.1.other.example", "192.0.2.1", ""} {
		c.send("GET /internal/status", http.StatusForbidden, "Host", host)
		c.send("GET /assets/workbench.js", http.StatusForbidden, "Host", host)
		c.send("GET /internal/status", http.StatusForbidden, "Origin", "http://"+host)
	}
	c.send("GET /internal/status", http.StatusForbidden, "Origin", "null")

	public := newClient(t, server.Options{AllowAddresses: true})
	public.send("GET /internal/status", http.StatusOK, "Host", "192.0.2.1:80", "Origin", "http://192.0.2.1:80")
	public.send("GET /internal/status", http.StatusForbidden, "Host", "192.0.2.1:80", "Origin", "http://192.0.2.2:80")
	public.send("GET /internal/status", http.StatusForbidden, "Host", "other.example")
}

func TestBasePath(t *testing.T) {
	c := newClient(t, server.Options{BasePath: "team/tm/"})
	for _, path := range []string{"/", "/assets/workbench.js", "/internal/status"} {
		c.send("GET /team/tm"+path, http.StatusOK)
		c.send("GET "+path, http.StatusNotFound)
	}
	if to := c.send("GET /team/tm?token=t", http.StatusFound).Header().Get("Location"); to != "/team/tm/?token=t" {
		t.Errorf("redirected to %s", to)
	}
}

func TestWorkbenchRoutesFromOpenToClose(t *testing.T) {
	c := newClient(t, server.Options{})
	var opened api.Model
	c.decode(`POST /internal/open {"ref": "demo:base"}`, http.StatusOK, &opened)
	base := "/internal/models/" + opened.ID + "/"
	const query = "?node=/layer/0/attn/q/weight&row=1&col=2&rows=1&cols=1&limit=1&q=zzz"
	for _, route := range []string{"children", "detail", "search", "table", "figures", "distribution", "scalar", "texts"} {
		if body := c.send("GET "+base+route+query, http.StatusOK).Body.String(); strings.Contains(body, "null") {
			t.Errorf("%s holds a null: %s", route, body)
		}
	}
	var scalar api.Scalar
	if c.decode("GET "+base+"scalar"+query, http.StatusOK, &scalar); scalar.Name != "model.layers.0.self_attn.q_proj.weight[1, 2]" {
		t.Errorf("scalar %+v", scalar)
	}

	for _, call := range []string{
		"GET " + base + "scalar?node=/layer/0/attn/q/weight&row=1.5",
		"GET " + base + "detail?node=nothing",
		"GET " + base + "table?sort=nothing",
		"POST /internal/open {",
		`POST /internal/open {"ref": "org/model"}`,
	} {
		var problem api.Problem
		if c.decode(call, http.StatusBadRequest, &problem); problem.Cause == "" || problem.Cure == "" {
			t.Errorf("%s: %+v", call, problem)
		}
	}
	c.send("GET "+base+"close", http.StatusMethodNotAllowed)
	c.send("POST "+base+"close", http.StatusNoContent)
	c.send("GET "+base+"children", http.StatusNotFound)
}

func TestOfferedRoutes(t *testing.T) {
	c := newClient(t, server.Options{})
	var reference map[string]testkit.Figures
	testkit.ReadJSON(t, "../../testdata/reference/demo-base.json", &reference)
	testkit.CompareFigures(t, json.RawMessage(c.send("GET /api/v1/stats?model=demo:base", http.StatusOK).Body.Bytes()), reference)
	var info struct{ Tensors []struct{ Name string } }
	if c.decode("GET /api/v1/info?model=demo:base", http.StatusOK, &info); len(info.Tensors) != len(reference) {
		t.Errorf("%d tensors", len(info.Tensors))
	}
}
