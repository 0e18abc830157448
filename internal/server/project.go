package server

import (
	"context"

	"tensormorph/internal/api"
	"tensormorph/internal/workspace"
)

func projectRoutes(service *workspace.Workspace) map[string]endpoint {
	desk := service.Desk()
	open := func(ctx context.Context, choice api.Choice) (api.Project, error) { return desk.Open(ctx, choice.Ref) }
	return map[string]endpoint{
		"GET /internal/project":          func(*request) (any, error) { return desk.State(), nil },
		"POST /internal/project/discard": func(*request) (any, error) { return desk.Discard(), nil },
		"POST /internal/project/open":    takingBody(open),
		"POST /internal/project/edit":    takingBody(desk.Edit),
		"POST /internal/project/save":    takingBody(desk.Save),
		"POST /internal/project/relink":  takingBody(desk.Relink),
		"POST /internal/project/locate":  takingBody(desk.Locate),
	}
}

func takingBody[Body, Answer any](answer func(context.Context, Body) (Answer, error)) endpoint {
	return func(r *request) (any, error) {
		var body Body
		if err := r.decode(&body); err != nil {
			return nil, err
		}
		return answer(r.Context(), body)
	}
}
