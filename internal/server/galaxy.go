package server

import (
	"tensormorph/internal/model"
	"tensormorph/internal/workspace"
)

var galaxyRoutes = map[string]modelEndpoint{
	"GET /internal/models/{id}/experts/layers": func(_ *request, m *workspace.Model, _ *model.Node) (any, error) {
		return m.ExpertLayers(), nil
	},
	"POST /internal/models/{id}/experts/roster": plotEndpoint((*workspace.Model).Roster),
	"POST /internal/models/{id}/experts/galaxy": plotEndpoint((*workspace.Model).Galaxy),
	"POST /internal/models/{id}/experts/survey": summaryEndpoint((*workspace.Model).ExpertSurvey),
}
