package server

import (
	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/workspace"
)

var analysisRoutes = map[string]modelEndpoint{
	"GET /internal/models/{id}/spectrum": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		return m.SpectrumState(node, r.number("matrix"), int(r.number("top")))
	},
	"POST /internal/models/{id}/spectrum": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		var body struct {
			Matrix int64 `json:"matrix"`
			Top    int   `json:"top"`
		}
		if err := r.decode(&body); err != nil {
			return nil, err
		}
		return m.Spectrum(r.Context(), node, body.Matrix, body.Top)
	},
	"GET /internal/models/{id}/rounding-floor": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		return m.RoundingFloor(r.Context(), node, r.number("matrix"))
	},
	"POST /internal/models/{id}/similarity": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		var body api.SimilarityRequest
		if err := r.decode(&body); err != nil {
			return nil, err
		}
		return m.SimilarityState(r.Context(), node, r.filter(m), body)
	},
	"POST /internal/models/{id}/components": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		var body api.ComponentsRequest
		if err := r.decode(&body); err != nil {
			return nil, err
		}
		return m.ComponentsState(r.Context(), node, body)
	},
	"POST /internal/models/{id}/prepare": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		// Only a request whose body has been read learns that its client has left.
		var body struct{}
		if err := r.decode(&body); err != nil {
			return nil, err
		}
		return body, m.Prepare(r.Context(), node)
	},
}

func cancelJob(service *workspace.Workspace, r *request) (any, error) {
	var body struct {
		ID int `json:"id"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	service.CancelJob(body.ID)
	return body, nil
}
