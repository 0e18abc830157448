//go:build linux || darwin || freebsd

package materialise

import (
	"errors"

	"golang.org/x/sys/unix"
)

func freeSpace(folder string) (bytes int64, known bool) {
	var disk unix.Statfs_t
	// A file system that stands for a bucket often has no blocks at all.
	if unix.Statfs(folder, &disk) != nil || disk.Blocks == 0 {
		return 0, false
	}
	bytes = int64(disk.Bavail) * int64(disk.Bsize) //nolint:unconvert // the types differ between systems
	return bytes, bytes >= 0
}

func isFull(err error) bool { return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) }
