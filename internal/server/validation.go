package server

import (
	"tensormorph/internal/model"
	"tensormorph/internal/workspace"
)

var validationRoutes = map[string]modelEndpoint{
	"GET /internal/models/{id}/problems": func(r *request, m *workspace.Model, _ *model.Node) (any, error) {
		return m.Problems(r.Context(), r.text("rules"))
	},
}
