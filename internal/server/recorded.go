package server

import (
	"tensormorph/internal/model"
	"tensormorph/internal/workspace"
)

var recordedRoutes = map[string]modelEndpoint{
	"GET /internal/models/{id}/recorded/channels": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		return m.RecordedChannels(r.Context(), node)
	},
}
