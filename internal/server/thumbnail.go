package server

import (
	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/workspace"
)

var thumbnailRoutes = map[string]modelEndpoint{
	"POST /internal/models/{id}/thumbnails": func(r *request, m *workspace.Model, _ *model.Node) (any, error) {
		var queries []api.ThumbnailQuery
		if err := r.decode(&queries); err != nil {
			return nil, err
		}
		return m.Thumbnails(r.Context(), queries)
	},
}
