package server

import (
	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/workspace"
)

var sceneRoutes = map[string]modelEndpoint{
	"POST /internal/models/{id}/scene/{name}/open": func(r *request, m *workspace.Model, _ *model.Node) (any, error) {
		var body api.SceneRequest
		if err := r.decode(&body); err != nil {
			return nil, err
		}
		return m.OpenSolids(r.Context(), r.PathValue("name"), body)
	},
	"POST /internal/models/{id}/scene/{name}/locate": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		var body api.SceneRequest
		if err := r.decode(&body); err != nil {
			return nil, err
		}
		return m.LocateSolid(r.Context(), r.PathValue("name"), body.Options, node)
	},
}
