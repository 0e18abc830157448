package server

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"tensormorph/internal/workspace"
)

// reached calls a route of a read-only router, and reports whether its handler ran.
func reached(t *testing.T, pattern string) (ran bool) {
	mux := http.NewServeMux()
	readOnlyRouter{mux}.Handle(pattern, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { ran = true }))
	method, path, _ := strings.Cut(strings.TrimSuffix(pattern, "{$}"), " ")
	response := httptest.NewRecorder()
	mux.ServeHTTP(response, httptest.NewRequest(method, regexp.MustCompile(`\{\w+\}`).ReplaceAllString(path, "x"), nil))
	if !ran && (response.Code != http.StatusForbidden || !strings.Contains(response.Body.String(), "read-only")) {
		t.Errorf("%s is refused with %d %s", pattern, response.Code, response.Body)
	}
	return ran
}

func TestEveryRouteHasARuling(t *testing.T) {
	service := workspace.New(workspace.Settings{CacheDir: t.TempDir(), ConfigDir: t.TempDir()}, nil)
	defer service.Close()
	ruled := 0
	for _, pattern := range Routes(service) {
		if rulingOn(pattern) == "" {
			t.Errorf("say in readOnlyRulings whether a read-only server answers %s", pattern)
			continue
		}
		ruled++
		if ran := reached(t, pattern); ran != (rulingOn(pattern) == allowed) {
			t.Errorf("%s is ruled %q, and its handler ran: %v", pattern, rulingOn(pattern), ran)
		}
	}
	if ruled != len(readOnlyRulings) {
		t.Errorf("%d rulings are on routes that do not exist", len(readOnlyRulings)-ruled)
	}
}

func TestARouteWithoutARulingIsRefused(t *testing.T) {
	if reached(t, "GET /internal/models/{id}/new-feature") {
		t.Error("it was answered")
	}
}
