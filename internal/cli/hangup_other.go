//go:build !unix

package cli

import "os"

// hasLostReader is false where there is no way to ask without writing.
func hasLostReader(*os.File) bool { return false }
