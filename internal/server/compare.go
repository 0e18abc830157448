package server

import (
	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/workspace"
)

var compareRoutes = map[string]modelEndpoint{
	"GET /internal/models/{id}/comparison": func(_ *request, m *workspace.Model, _ *model.Node) (any, error) {
		return m.DescribeComparison()
	},
	"GET /internal/models/{id}/run/divergence": func(r *request, m *workspace.Model, _ *model.Node) (any, error) {
		return m.Divergence(r.Context())
	},
	"POST /internal/models/{id}/explain": func(r *request, m *workspace.Model, node *model.Node) (any, error) {
		return m.ExplainUnder(r.Context(), node, r.text("confirmed") == "true")
	},
	"POST /internal/models/{id}/sides/index": func(r *request, m *workspace.Model, _ *model.Node) (any, error) {
		return nil, m.IndexSides(r.Context())
	},
	"GET /internal/models/{id}/mapping/file": func(_ *request, m *workspace.Model, _ *model.Node) (any, error) {
		return m.MappingFile()
	},
	"POST /internal/models/{id}/mapping/file": func(r *request, _ *workspace.Model, _ *model.Node) (any, error) {
		var file api.MappingFile
		if err := r.decode(&file); err != nil {
			return nil, err
		}
		return workspace.ReadMappingFile(file)
	},
	"POST /internal/models/{id}/mapping": func(r *request, m *workspace.Model, _ *model.Node) (any, error) {
		var mapping api.Mapping
		if err := r.decode(&mapping); err != nil {
			return nil, err
		}
		remapped, err := m.Remap(r.Context(), mapping)
		if err != nil {
			return nil, err
		}
		return remapped.Describe(), nil
	},
}
