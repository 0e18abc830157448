package server

import (
	"context"

	"tensormorph/internal/model"
	"tensormorph/internal/workspace"
)

var plotRoutes = map[string]modelEndpoint{
	"POST /internal/models/{id}/histogram": plotEndpoint((*workspace.Model).Histogram),
	"POST /internal/models/{id}/between":   plotEndpoint((*workspace.Model).CountBetween),
	"POST /internal/models/{id}/signal":    plotEndpoint((*workspace.Model).Signal),
	"POST /internal/models/{id}/profile":   plotEndpoint((*workspace.Model).Profile),
}

// plotEndpoint takes a plot's request from the body.
func plotEndpoint[Request, Plot any](
	plot func(*workspace.Model, context.Context, *model.Node, Request) (Plot, error),
) modelEndpoint {
	return func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		var body Request
		if err := r.decode(&body); err != nil {
			return nil, err
		}
		return plot(m, r.Context(), node, body)
	}
}
