//go:build unix

package trust

import (
	"io/fs"
	"os"
	"syscall"
)

// isOwn says that only this user, and root, can change what a folder holds.
func isOwn(folder fs.FileInfo) bool {
	const writableByOthers = 0o022
	status, isKnown := folder.Sys().(*syscall.Stat_t)
	return isKnown && (status.Uid == 0 || int(status.Uid) == os.Getuid()) && folder.Mode()&writableByOthers == 0
}
