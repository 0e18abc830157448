package workspace

import (
	"path/filepath"

	"tensormorph/internal/plugin/trust"
)

// TrustedKeys are those whose native plugins this user lets run. Only the user's own commands change them.
func (s *Settings) TrustedKeys() trust.Store {
	if s.ConfigDir == "" {
		return trust.Store{}
	}
	return trust.Store{Folder: filepath.Join(s.ConfigDir, "trusted-keys")}
}
