package server

import (
	"context"

	"tensormorph/internal/model"
	"tensormorph/internal/workspace"
)

var mapRoutes = map[string]modelEndpoint{
	"POST /internal/models/{id}/scene/diff/summary":    summaryEndpoint((*workspace.Model).ChangeMap),
	"POST /internal/models/{id}/scene/stack/summary":   summaryEndpoint((*workspace.Model).StackSummary),
	"POST /internal/models/{id}/scene/treemap/summary": summaryEndpoint((*workspace.Model).MapSummary),
}

func summaryEndpoint[Request, Summary any](
	summarise func(*workspace.Model, context.Context, Request) (Summary, error),
) modelEndpoint {
	return plotEndpoint(func(m *workspace.Model, ctx context.Context, _ *model.Node, body Request) (Summary, error) {
		return summarise(m, ctx, body)
	})
}
