package kit

// Backend serves the protocol of compute backends until its pipe closes. Only a signed native plugin may have one. It
// gets a process of its own, and the plugin's name.
type Backend func() error

func (serve Backend) install(s *server) {
	s.manifest["backend"] = struct{}{}
	s.backend = serve
}
