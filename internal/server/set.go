package server

import (
	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/workspace"
)

var setRoutes = map[string]modelEndpoint{
	"POST /internal/models/{id}/set/edit": func(r *request, m *workspace.Model, _ *model.Node) (any, error) {
		var edit api.SetEdit
		if err := r.decode(&edit); err != nil {
			return nil, err
		}
		return m.EditSet(r.Context(), edit)
	},
	"POST /internal/models/{id}/set/standings": aboutSet(func(r *request, m *workspace.Model, q api.SetQuestion) (any, error) {
		return m.Standings(r.Context(), q)
	}),
	"POST /internal/models/{id}/set/summary": aboutSet(func(r *request, m *workspace.Model, q api.SetQuestion) (any, error) {
		return m.SetSummary(r.Context(), q.Set)
	}),
	"POST /internal/models/{id}/set/table": aboutSet(func(r *request, m *workspace.Model, q api.SetQuestion) (any, error) {
		order := workspace.Order{By: r.text("sort"), Descending: r.text("descending") == "true"}
		return m.SetTable(r.Context(), q.Set, r.filter(m), order, int(r.number("offset")), int(r.number("limit")))
	}),
	"POST /internal/models/{id}/set/places": aboutSet(func(_ *request, m *workspace.Model, q api.SetQuestion) (any, error) {
		return m.Places(q.Subjects), nil
	}),
	"POST /internal/models/{id}/set/arrangements": aboutSet(func(_ *request, m *workspace.Model, q api.SetQuestion) (any, error) {
		return m.Arrangements(q.Subjects), nil
	}),
	"GET /internal/models/{id}/set/kinds": func(_ *request, m *workspace.Model, _ *model.Node) (any, error) {
		return m.TensorKinds(), nil
	},
}

func aboutSet(answer func(*request, *workspace.Model, api.SetQuestion) (any, error)) modelEndpoint {
	return func(r *request, m *workspace.Model, _ *model.Node) (any, error) {
		var question api.SetQuestion
		if err := r.decode(&question); err != nil {
			return nil, err
		}
		return answer(r, m, question)
	}
}
