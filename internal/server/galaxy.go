package server

var galaxyRoutes = map[string]modelEndpoint{}
