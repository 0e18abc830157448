package server

import (
	"tensormorph/internal/model"
	"tensormorph/internal/workspace"
)

var quantisationRoutes = map[string]modelEndpoint{
	"POST /internal/models/{id}/quantisation": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		return m.Quantisation(r.Context(), node, workspace.QuantisationRequest{
			Filter: r.filter(m), RankBy: r.text("sort"), Matrix: r.number("matrix"), Confirmed: r.text("confirmed") == "true",
		})
	},
}
