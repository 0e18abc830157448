package server

import (
	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/workspace"
)

var matMulRoutes = map[string]modelEndpoint{
	"POST /internal/models/{id}/products": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		var body api.ProductsRequest
		if err := r.decode(&body); err != nil {
			return nil, err
		}
		return m.Products(r.Context(), node, body)
	},
	"POST /internal/models/{id}/products/sum": func(r *request, m *workspace.Model, _ *model.Node) (any, error) {
		var body api.SumRequest
		if err := r.decode(&body); err != nil {
			return nil, err
		}
		return m.Sum(r.Context(), body)
	},
}
