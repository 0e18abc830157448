package server

import (
	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/workspace"
)

var flowRoutes = map[string]modelEndpoint{
	"POST /internal/models/{id}/run/flow": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		var body api.FlowRequest
		if err := r.decode(&body); err != nil {
			return nil, err
		}
		return m.Flow(r.Context(), node, body)
	},
}
