package server

import (
	"tensormorph/internal/model"
	"tensormorph/internal/workspace"
)

var questionRoutes = map[string]modelEndpoint{
	"POST /internal/models/{id}/question": func(r *request, m *workspace.Model, _ *model.Node) (any, error) {
		var body struct {
			Text        string `json:"text"`
			UseEndpoint bool   `json:"useEndpoint"`
		}
		if err := r.decode(&body); err != nil {
			return nil, err
		}
		return m.Translate(r.Context(), body.Text, body.UseEndpoint)
	},
}
