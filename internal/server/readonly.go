package server

import (
	"cmp"
	"net/http"
	"strings"

	"tensormorph/internal/workspace"
)

// router is what routes are added to.
type router interface {
	Handle(pattern string, handler http.Handler)
}

// readOnlyRouter serves only the routes that readOnlyRulings allows. Which models those may open, and how much they may
// download, is for the workspace to say.
type readOnlyRouter struct{ router }

func (r readOnlyRouter) Handle(pattern string, handler http.Handler) {
	if ruled := rulingOn(pattern); ruled != allowed {
		r.router.Handle(pattern, endpoint(func(*request) (any, error) {
			return nil, workspace.Unavailable("", string(cmp.Or(ruled, notOffered)))
		}))
		return
	}
	r.router.Handle(pattern, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(w, r.WithContext(workspace.AsOneRequest(r.Context())))
	}))
}

// ruling is allowed, or else ends the sentence "this server is read-only, so …".
type ruling string

const (
	allowed    ruling = "allowed"
	notOffered ruling = "it does not offer this"
)

// rulingOn is empty for a route that nobody has ruled on.
func rulingOn(pattern string) ruling {
	return readOnlyRulings[strings.Replace(pattern, "/internal/models/{id}/", "", 1)]
}
