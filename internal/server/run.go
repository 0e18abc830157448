package server

import (
	"tensormorph/internal/model"
	"tensormorph/internal/workspace"
)

var runRoutes = map[string]modelEndpoint{
	"GET /internal/models/{id}/run": func(r *request, m *workspace.Model, _ *model.Node) (any, error) {
		return m.RefreshRun(r.Context())
	},
	"POST /internal/models/{id}/run/step": func(r *request, m *workspace.Model, _ *model.Node) (any, error) {
		var body struct {
			Step int64 `json:"step"`
		}
		if err := r.decode(&body); err != nil {
			return nil, err
		}
		next, err := m.GoToStep(r.Context(), body.Step)
		if err != nil {
			return nil, err
		}
		return next.Describe(), nil
	},
}
