package server

import (
	"errors"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/tql"
	"tensormorph/internal/workspace"
)

// draft is a query as it is being typed.
type draft struct {
	Text   string `json:"text"`
	Cursor int    `json:"cursor"`
}

var queryRoutes = map[string]modelEndpoint{
	"POST /internal/models/{id}/query": func(r *request, m *workspace.Model, _ *model.Node) (any, error) {
		var body api.QueryRequest
		if err := r.decode(&body); err != nil {
			return nil, err
		}
		return m.QueryPage(r.Context(), body)
	},
	"POST /internal/models/{id}/check": func(r *request, m *workspace.Model, _ *model.Node) (any, error) {
		var body draft
		if err := r.decode(&body); err != nil {
			return nil, err
		}
		return m.CheckQuery(body.Text)
	},
	"POST /internal/models/{id}/complete": func(r *request, m *workspace.Model, _ *model.Node) (any, error) {
		var body draft
		if err := r.decode(&body); err != nil {
			return nil, err
		}
		return m.CompleteQuery(body.Text, body.Cursor), nil
	},
	"GET /internal/models/{id}/filter": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		return m.FilterState(r.Context(), r.text("filter"), node)
	},
}

// filter is that of the "filter" parameter. One with a mistake narrows nothing: the filter route reports it.
func (r *request) filter(m *workspace.Model) *workspace.Filter {
	filter, err := m.Filter(r.Context(), r.text("filter"))
	if _, isMistake := errors.AsType[*tql.Error](err); !isMistake && r.err == nil {
		r.err = err
	}
	return filter
}

// query is the offered route.
func query(service *workspace.Workspace, r *request) (any, error) {
	if _, err := tql.Compile(r.text("tql")); err != nil {
		return nil, err
	}
	m, err := r.openWhole(service, r.text("model"))
	if err != nil {
		return nil, err
	}
	result, err := m.Query(r.Context(), r.text("tql"), func(cost tql.Cost) error {
		if r.flag("yes") || (cost.Download <= workspace.UnaskedDownload && !cost.ComputesMuch()) {
			return nil
		}
		return fault.New(m.Label, "this query needs %v", cost).WithCure("add yes=true").Wrapping(workspace.ErrRemote)
	})
	if err != nil {
		return nil, err
	}
	return m.QueryReport(result), nil
}
