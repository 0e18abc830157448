package server

import "tensormorph/internal/workspace"

func performanceRoutes(service *workspace.Workspace) map[string]endpoint {
	return map[string]endpoint{
		"GET /internal/performance":      func(*request) (any, error) { return service.Performance(), nil },
		"GET /internal/performance/disk": func(*request) (any, error) { return service.DiskCaches() },
		"POST /internal/performance/cancel": func(r *request) (any, error) {
			service.CancelScheduled(int(r.number("id")))
			return nil, nil
		},
	}
}
