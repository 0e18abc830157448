package server

import (
	"tensormorph/internal/model"
	"tensormorph/internal/workspace"
)

// linkRoutes tie a run's captures to weights, experts and other steps.
var linkRoutes = map[string]modelEndpoint{
	"POST /internal/models/{id}/run/routing": summaryEndpoint((*workspace.Model).Routing),
	"POST /internal/models/{id}/run/route":   summaryEndpoint((*workspace.Model).RouteOf),
	"POST /internal/models/{id}/run/expert":  plotEndpoint((*workspace.Model).ExpertUse),
	"POST /internal/models/{id}/run/wiring":  plotEndpoint((*workspace.Model).Wiring),
	"POST /internal/models/{id}/run/course":  plotEndpoint((*workspace.Model).Course),
	"GET /internal/models/{id}/run/module": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		return m.ModuleRun(r.Context(), node)
	},
	"GET /internal/models/{id}/run/channels": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		return m.HotChannels(r.Context(), node)
	},
}
