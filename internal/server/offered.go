package server

import (
	"github.com/dustin/go-humanize"

	"tensormorph/internal/fault"
	"tensormorph/internal/openapi"
	"tensormorph/internal/workspace"
)

// addOfferedRoutes adds the routes that programs may rely on, and their description. Each answers as its command
// does with --json.
func addOfferedRoutes(mux router, service *workspace.Workspace) {
	mux.Handle("GET /api/v1/info", asJob(service, func(r *request) (any, error) {
		m, err := r.openWhole(service, r.text("model"))
		if err != nil {
			return nil, err
		}
		return m.Info(), nil
	}))
	mux.Handle("GET /api/v1/stats", asJob(service, func(r *request) (any, error) { return stats(service, r) }))
	mux.Handle("GET /api/v1/diff", asJob(service, func(r *request) (any, error) { return diff(service, r) }))
	mux.Handle("GET /api/v1/query", asJob(service, func(r *request) (any, error) { return query(service, r) }))
	mux.Handle("GET /api/v1/openapi.json", endpoint(func(*request) (any, error) { return openapi.Describe() }))
}

// openWhole opens a model for as long as the request lasts, and refuses a damaged one.
func (r *request) openWhole(service *workspace.Workspace, ref string) (*workspace.Model, error) {
	m, done, err := service.OpenBriefly(r.Context(), ref)
	if err != nil {
		return nil, err
	}
	r.done = done
	return m, m.Damage()
}

func stats(service *workspace.Workspace, r *request) (any, error) {
	m, err := r.openWhole(service, r.text("model"))
	if err != nil {
		return nil, err
	}
	nodes, err := m.Select(r.text("glob"))
	if err != nil {
		return nil, err
	}
	if bytes := workspace.RemoteBytes(m.Unindexed(nodes)); !r.flag("yes") && bytes > workspace.UnaskedDownload {
		return nil, fault.New(m.Label, "these figures need a download of %s", humanize.IBytes(uint64(bytes))).
			WithCure("add yes=true, or a glob for fewer tensors").Wrapping(workspace.ErrRemote)
	}
	if err := m.IndexAndPlug(r.Context(), nodes); err != nil {
		return nil, err
	}
	return m.Stats(nodes), nil
}
