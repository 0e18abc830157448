package server

import (
	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/workspace"
)

func historyRoutes(service *workspace.Workspace) map[string]endpoint {
	history := func(r *request, m *workspace.Model, _ *model.Node) (any, error) {
		return m.History(r.Context(), workspace.HistoryRequest{AskHub: r.text("ask") == "true", Hash: r.text("hash") == "true"})
	}
	return map[string]endpoint{
		"GET /internal/models/{id}/history": modelEndpoint(history).within(service),
		"GET /internal/staleness":           func(r *request) (any, error) { return service.Desk().Staleness(r.Context()) },
		"GET /internal/base": func(r *request) (any, error) {
			base, err := service.BaseOf(r.Context(), r.text("ref"))
			return api.Choice{Ref: base}, err
		},
	}
}
