package server

import (
	"strconv"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/workspace"
)

var shadingRoutes = map[string]modelEndpoint{
	"GET /internal/models/{id}/shares": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		var ends [2]float64
		for i, name := range [...]string{"low", "high"} {
			var err error
			if ends[i], err = strconv.ParseFloat(r.text(name), 64); err != nil {
				return nil, fault.New(name, "%q is not a number", r.text(name)).WithCure("write it in digits")
			}
		}
		return m.SharePatch(r.Context(), node, r.patchPlace(), ends[0], ends[1], r.text("magnitudes") == "true")
	},
}

func (r *request) patchPlace() workspace.PatchPlace {
	return workspace.PatchPlace{
		Matrix:   r.number("matrix"),
		RowLevel: int(r.number("rowLevel")),
		ColLevel: int(r.number("colLevel")),
		Y:        r.number("y"),
		X:        r.number("x"),
	}
}
