package server

import (
	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/workspace"
)

var volumeRoutes = map[string]modelEndpoint{
	"POST /internal/models/{id}/lattices": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		var body api.LatticeRequest
		if err := r.decode(&body); err != nil {
			return nil, err
		}
		return m.Lattices(r.Context(), node, body)
	},
	"GET /internal/models/{id}/heads": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		return m.Heads(r.Context(), node, r.number("batch"))
	},
	"GET /internal/models/{id}/parts": func(_ *request, _ *workspace.Model, node *model.Node) (any, error) {
		return workspace.PartsOf(node), nil
	},
}
