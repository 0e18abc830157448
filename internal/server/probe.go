package server

import (
	"tensormorph/internal/api"
	"tensormorph/internal/trace/live"
	"tensormorph/internal/workspace"
)

// addProbeRoutes adds the wire protocol of docs/trace/live.md.
func addProbeRoutes(mux router, debugger *live.Debugger) {
	routes := map[string]endpoint{
		"POST /api/v1/probes": func(r *request) (any, error) {
			var hello api.ProbeHello
			if err := r.decode(&hello); err != nil {
				return nil, err
			}
			return debugger.Hello(hello)
		},
		"POST /api/v1/probes/{id}/frames": func(r *request) (any, error) {
			offset := r.number("offset")
			if r.err != nil {
				return nil, r.err
			}
			return debugger.Append(r.PathValue("id"), offset, r.Body)
		},
		"POST /api/v1/probes/{id}/check": func(r *request) (any, error) {
			var check live.Check
			if err := r.decode(&check); err != nil {
				return nil, err
			}
			return debugger.Check(r.Context(), r.PathValue("id"), check)
		},
		"GET /api/v1/probes/{id}/orders": func(r *request) (any, error) {
			return debugger.Orders(r.Context(), r.PathValue("id"), r.number("after"))
		},
		"DELETE /api/v1/probes/{id}": func(r *request) (any, error) { return debugger.Goodbye(r.PathValue("id")) },
	}
	for pattern, answer := range routes {
		mux.Handle(pattern, answer)
	}
}

// liveRoutes are the workbench's controls. It learns what came of them from the status.
func liveRoutes(debugger *live.Debugger) map[string]endpoint {
	return map[string]endpoint{
		"POST /internal/live/command": func(r *request) (any, error) {
			return nil, debugger.Command(r.text("probe"), r.text("command"))
		},
		"GET /internal/live/breakpoints/check": func(r *request) (any, error) {
			return workspace.CheckBreakpoint(r.text("condition"))
		},
		"POST /internal/live/breakpoints/add": func(r *request) (any, error) {
			return nil, debugger.AddBreakpoint(r.text("condition"))
		},
		"POST /internal/live/breakpoints/enable": func(r *request) (any, error) {
			debugger.EnableBreakpoint(r.number("id"), r.text("enabled") == "true")
			return nil, nil
		},
		"POST /internal/live/breakpoints/remove": func(r *request) (any, error) {
			debugger.RemoveBreakpoint(r.number("id"))
			return nil, nil
		},
	}
}
