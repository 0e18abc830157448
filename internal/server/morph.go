package server

import (
	"context"

	"tensormorph/internal/model"
	"tensormorph/internal/workspace"
)

func morphRoutes(service *workspace.Workspace) map[string]endpoint {
	state := func(r *request, m *workspace.Model, _ *model.Node) (any, error) { return m.MorphState(r.Context()) }
	steps := func(_ *request, m *workspace.Model, node *model.Node) (any, error) { return m.MorphSteps(node) }
	return map[string]endpoint{
		"GET /internal/morph/operations":         func(*request) (any, error) { return workspace.MorphOperations(), nil },
		"POST /internal/morph/edit":              takingBody(service.EditMorph),
		"GET /internal/models/{id}/morph":        modelEndpoint(state).within(service),
		"GET /internal/models/{id}/morph/steps":  modelEndpoint(steps).within(service),
		"POST /internal/models/{id}/morph/save":  modelTakingBody((*workspace.Model).SaveMorph).within(service),
		"POST /internal/models/{id}/morph/write": modelTakingBody((*workspace.Model).WriteMorph).within(service),
	}
}

func modelTakingBody[Body, Answer any](answer func(*workspace.Model, context.Context, Body) (Answer, error)) modelEndpoint {
	return func(r *request, m *workspace.Model, _ *model.Node) (any, error) {
		var body Body
		if err := r.decode(&body); err != nil {
			return nil, err
		}
		return answer(m, r.Context(), body)
	}
}
