package server

import "tensormorph/internal/workspace"

var lineageRoutes = map[string]modelEndpoint{
	"POST /internal/models/{id}/lineage":     plotEndpoint((*workspace.Model).Lineage),
	"POST /internal/models/{id}/lineage/map": plotEndpoint((*workspace.Model).LineageMap),
}
