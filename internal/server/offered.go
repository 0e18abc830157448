package server

import (
	"github.com/dustin/go-humanize"

	"tensormorph/internal/fault"
	"tensormorph/internal/workspace"
)

// addOfferedRoutes adds the routes that programs may rely on. Each answers as its command does with --json.
func addOfferedRoutes(mux router, service *workspace.Workspace) {
	mux.Handle("GET /api/v1/info", asJob(service, func(r *request) (any, error) {
		m, err := openWhole(service, r)
		if err != nil {
			return nil, err
		}
		return m.Info(), nil
	}))
	mux.Handle("GET /api/v1/stats", asJob(service, func(r *request) (any, error) { return stats(service, r) }))
	mux.Handle("GET /api/v1/diff", asJob(service, func(r *request) (any, error) { return diff(service, r) }))
	mux.Handle("GET /api/v1/query", asJob(service, func(r *request) (any, error) { return query(service, r) }))
}

func openWhole(service *workspace.Workspace, r *request) (*workspace.Model, error) {
	m, err := service.Open(r.Context(), r.text("model"))
	if err != nil {
		return nil, err
	}
	return m, m.Damage()
}

func stats(service *workspace.Workspace, r *request) (any, error) {
	m, err := openWhole(service, r)
	if err != nil {
		return nil, err
	}
	nodes, err := m.Select(r.text("glob"))
	if err != nil {
		return nil, err
	}
	if bytes := workspace.RemoteBytes(m.Unindexed(nodes)); bytes > workspace.UnaskedDownload && r.text("yes") != "true" {
		return nil, fault.New(m.Label, "these figures need a download of %s", humanize.IBytes(uint64(bytes))).
			WithCure("add yes=true, or a glob for fewer tensors").Wrapping(workspace.ErrRemote)
	}
	if err := m.IndexAndPlug(r.Context(), nodes); err != nil {
		return nil, err
	}
	return m.Stats(nodes), nil
}
