package server

import (
	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/workspace"
)

var regionRoutes = map[string]modelEndpoint{
	"GET /internal/models/{id}/region": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		first := r.cell()
		return m.Region(r.Context(), node, api.Region{
			Matrix: first.Matrix, Row: first.Row, Col: first.Col, Rows: r.number("rows"), Cols: r.number("cols"),
		})
	},
	"POST /internal/models/{id}/sample": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		return m.Sample(r.Context(), node)
	},
	"GET /internal/models/{id}/norms": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		return m.Norms(r.Context(), node, workspace.NormsRequest{
			Matrix: r.number("matrix"),
			Axis:   r.text("axis"),
			First:  r.number("first"),
			Count:  r.number("count"),
			Bins:   r.number("bins"),
		})
	},
	"GET /internal/models/{id}/tokens": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		return m.Tokens(r.Context(), node, r.number("first"), r.number("count"), r.number("step"))
	},
	"GET /internal/models/{id}/tokens/search": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		return m.SearchTokens(r.Context(), node, r.text("q"))
	},
	"POST /internal/models/{id}/tokens/fetch": func(r *request, m *workspace.Model, _ *model.Node) (any, error) {
		return nil, m.FetchTokens(r.Context())
	},
	"GET /internal/models/{id}/find/largest": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		return m.FindLargest(r.Context(), node, r.number("rank"))
	},
	"GET /internal/models/{id}/find/non-finite": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		if !r.query.Has("col") {
			return m.FindNonFinite(r.Context(), node, nil)
		}
		after := r.cell()
		return m.FindNonFinite(r.Context(), node, &after)
	},
}
