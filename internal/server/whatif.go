package server

import (
	"strconv"

	"tensormorph/internal/model"
	"tensormorph/internal/workspace"
)

var whatIfRoutes = map[string]modelEndpoint{
	"GET /internal/models/{id}/whatif": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		return m.WhatIfState(node, r.filter(m)), nil
	},
	"POST /internal/models/{id}/whatif": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		return m.WhatIf(r.Context(), node, r.filter(m))
	},
	"GET /internal/models/{id}/outliers": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		ratio, _ := strconv.ParseFloat(r.text("ratio"), 64) // the study refuses 0
		search := workspace.OutlierSearch{Scheme: r.text("scheme"), Ratio: ratio, Top: int(r.number("top"))}
		return m.Outliers(r.Context(), node, r.filter(m), search, r.flag("confirmed"))
	},
	"GET /internal/models/{id}/whatif/ranking": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		return m.WhatIfRanking(node, r.filter(m), r.text("scheme"), r.text("sort"))
	},
}
