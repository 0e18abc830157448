package server

import (
	"maps"

	"tensormorph/internal/api"
	"tensormorph/internal/browse"
	"tensormorph/internal/model"
	"tensormorph/internal/workspace"
)

// addWorkbenchRoutes adds the workbench's own transport, which is not offered to other programs.
func addWorkbenchRoutes(mux router, service *workspace.Workspace) {
	routes := map[string]endpoint{
		"GET /internal/start":        func(*request) (any, error) { return service.Start(), nil },
		"GET /internal/status":       func(*request) (any, error) { return service.Status(), nil },
		"GET /internal/plugins":      func(*request) (any, error) { return workspace.ListPlugins(service.Plugins()), nil },
		"GET /internal/folder":       func(r *request) (any, error) { return browse.Folder(r.text("path")) },
		"POST /internal/open":        func(r *request) (any, error) { return open(service, r) },
		"POST /internal/jobs/cancel": func(r *request) (any, error) { return cancelJob(service, r) },
	}
	maps.Copy(routes, projectRoutes(service))
	maps.Copy(routes, historyRoutes(service))
	maps.Copy(routes, morphRoutes(service))
	maps.Copy(routes, performanceRoutes(service))
	maps.Copy(routes, liveRoutes(service.Debugger()))
	features := []map[string]modelEndpoint{
		modelRoutes, queryRoutes, questionRoutes, validationRoutes, recordedRoutes,
		shadingRoutes, regionRoutes, plotRoutes, analysisRoutes, whatIfRoutes, renderRoutes, exportRoutes,
		sceneRoutes, mapRoutes, setRoutes, thumbnailRoutes, volumeRoutes, matMulRoutes, flowRoutes, galaxyRoutes, linkRoutes,
		compareRoutes, quantisationRoutes, reportRoutes, lineageRoutes, runRoutes,
	}
	for _, feature := range features {
		for pattern, answer := range feature {
			routes[pattern] = answer.within(service)
		}
	}
	for pattern, answer := range routes {
		mux.Handle(pattern, asJob(service, answer))
	}
}

func open(service *workspace.Workspace, r *request) (any, error) {
	var body struct {
		Ref string `json:"ref"`
	}
	if err := r.decode(&body); err != nil {
		return nil, err
	}
	opened, err := service.Browse(r.Context(), body.Ref)
	if err != nil {
		return nil, err
	}
	return opened.Describe(), nil
}

// modelEndpoint gets the open model of the route, and the node that the "node" parameter names, or else the root.
type modelEndpoint func(r *request, m *workspace.Model, node *model.Node) (any, error)

func (e modelEndpoint) within(service *workspace.Workspace) endpoint {
	return func(r *request) (any, error) {
		m, done, err := service.Borrow(r.PathValue("id"))
		if err != nil {
			return nil, err
		}
		r.done = done
		node, err := m.Node(r.text("node"))
		if err != nil {
			return nil, m.ExplainClosed(err)
		}
		result, err := e(r, m, node)
		r.err = m.ExplainClosed(r.err)
		return result, m.ExplainClosed(err)
	}
}

var modelRoutes = map[string]modelEndpoint{
	"POST /internal/models/{id}/close": func(_ *request, m *workspace.Model, _ *model.Node) (any, error) {
		return nil, m.Close()
	},
	"POST /internal/models/{id}/fetch": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		return nil, m.Fetch(r.Context(), node)
	},
	"GET /internal/models/{id}/children": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		return m.Children(node, r.filter(m)), nil
	},
	"GET /internal/models/{id}/detail": func(r *request, m *workspace.Model, _ *model.Node) (any, error) {
		return m.Detail(r.text("node"))
	},
	"GET /internal/models/{id}/search": func(r *request, m *workspace.Model, _ *model.Node) (any, error) {
		return m.SearchWithin(r.text("q"), r.filter(m)), nil
	},
	"GET /internal/models/{id}/table": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		order := workspace.Order{By: r.text("sort"), Descending: r.text("descending") == "true"}
		return m.Table(node, r.filter(m), order, int(r.number("offset")), int(r.number("limit")))
	},
	"GET /internal/models/{id}/figures": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		return m.Figures(r.Context(), node)
	},
	"GET /internal/models/{id}/plugin-figures": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		return m.PluginFigures(r.Context(), node)
	},
	"GET /internal/models/{id}/distribution": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		return m.Distribution(r.Context(), node)
	},
	"GET /internal/models/{id}/scalar": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		return m.Scalar(r.Context(), node, r.cell())
	},
	"GET /internal/models/{id}/texts": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		return m.Texts(r.Context(), node, r.cell(), r.number("rows"), r.number("cols"))
	},
	"GET /internal/models/{id}/patch": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		return m.Patch(r.Context(), node, r.patchPlace())
	},
}

func (r *request) cell() api.Cell {
	return api.Cell{Matrix: r.number("matrix"), Row: r.number("row"), Col: r.number("col")}
}
