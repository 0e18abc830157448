package server

var volumeRoutes = map[string]modelEndpoint{}
