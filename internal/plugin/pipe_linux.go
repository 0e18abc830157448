package plugin

import (
	"os"

	"golang.org/x/sys/unix"
)

// widen lets a pipe take a whole tile at once, where the system allows it.
func widen(pipe *os.File) {
	const bytes = 512 << 10
	if raw, err := pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(descriptor uintptr) { _, _ = unix.FcntlInt(descriptor, unix.F_SETPIPE_SZ, bytes) })
	}
}
