package server

import (
	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/workspace"
)

var renderRoutes = map[string]modelEndpoint{
	"POST /internal/models/{id}/picture": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		var body api.PictureRequest
		if err := r.decode(&body); err != nil {
			return nil, err
		}
		planned, err := m.Picture(r.Context(), node, body)
		if err != nil {
			return nil, err
		}
		return planned.Draw(r.Context())
	},
}
