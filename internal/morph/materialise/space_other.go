//go:build !linux && !darwin && !freebsd && !windows

package materialise

import (
	"errors"
	"syscall"
)

func freeSpace(string) (bytes int64, known bool) { return 0, false }

func isFull(err error) bool { return errors.Is(err, syscall.ENOSPC) }
