//go:build unix

package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

// hasLostReader reports whether the other end of a pipe or a socket is closed. It writes nothing.
func hasLostReader(output *os.File) bool {
	polled := []unix.PollFd{{Fd: int32(output.Fd()), Events: unix.POLLOUT}}
	_, err := unix.Poll(polled, 0)
	return err == nil && polled[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
}
