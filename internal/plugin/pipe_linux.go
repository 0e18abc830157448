package plugin

import (
	"cmp"
	"errors"
	"io"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// requestWriter returns the fastest way into a pipe. What is written must not change until it has been read.
func requestWriter(pipe *os.File) io.Writer {
	const capacity = 256 << 10 // Linux shrinks all new pipes of a user who has 64 MiB of them
	raw, err := pipe.SyscallConn()
	if err != nil {
		return pipe
	}
	_ = raw.Control(func(descriptor uintptr) { _, _ = unix.FcntlInt(descriptor, unix.F_SETPIPE_SZ, capacity) })
	return splicer{pipe, raw}
}

// splicer lends a pipe the very pages of a large write, so that the reader's copy is the only one.
type splicer struct {
	pipe *os.File
	raw  syscall.RawConn
}

func (s splicer) Write(data []byte) (int, error) {
	const worthLending = 16 << 10
	rest := data
	var refusal error
	for refusal == nil && len(rest) >= worthLending {
		err := s.raw.Write(func(descriptor uintptr) (finished bool) {
			piece := unix.Iovec{Base: &rest[0]}
			piece.SetLen(len(rest))
			var lent int
			if lent, refusal = unix.Vmsplice(int(descriptor), []unix.Iovec{piece}, unix.SPLICE_F_NONBLOCK); refusal == nil {
				rest = rest[lent:]
			}
			return !errors.Is(refusal, unix.EAGAIN)
		})
		refusal = cmp.Or(err, refusal)
	}
	if len(rest) == 0 {
		return len(data), nil
	}
	// Some containers forbid the call. Any other failure shows here again.
	written, err := s.pipe.Write(rest)
	return len(data) - len(rest) + written, err
}
