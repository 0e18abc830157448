package server

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"tensormorph/internal/workspace"
)

func TestEveryKindOfJobHasARoute(t *testing.T) {
	service := workspace.New(workspace.Settings{CacheDir: t.TempDir(), ConfigDir: t.TempDir()}, nil)
	defer service.Close()
	mux := http.NewServeMux()
	addWorkbenchRoutes(mux, service)
	addOfferedRoutes(mux, service)
	for end, kind := range jobKinds {
		path := end
		if !strings.HasPrefix(end, "/") {
			path = "/internal/models/m/" + end
		}
		_, byGet := mux.Handler(httptest.NewRequest(http.MethodGet, path, nil))
		_, byPost := mux.Handler(httptest.NewRequest(http.MethodPost, path, nil))
		if jobKindOf(byGet) != kind && jobKindOf(byPost) != kind {
			t.Errorf("no route ends in %s", end)
		}
	}
}
