//go:build unix

package storage

import (
	"context"
	"io/fs"
	"os"
	"runtime/debug"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// Below this size a copy is cheaper than setting up and tearing down a mapping.
const smallestMapping = 256 << 10

func inode(_ *os.File, info fs.FileInfo) string {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return strconv.FormatUint(stat.Ino, 10)
	}
	return ""
}

// Lend maps span for the length of the call, so resident memory stays at what is being worked on.
func (f *LocalFile) Lend(ctx context.Context, span Span, use func([]byte) error) error {
	if span.Length < smallestMapping || ctx.Err() != nil {
		return BorrowCopy(ctx, f, span, use)
	}
	lead := span.Offset % int64(os.Getpagesize())
	mapped, err := f.mapRange(span.Offset-lead, lead+span.Length)
	if err != nil {
		// Some file systems cannot be mapped.
		return BorrowCopy(ctx, f, span, use)
	}
	defer func() { _ = unix.Munmap(mapped) }()
	if err := f.surviveShrinking(mapped[lead:], use); err != nil {
		return err
	}
	return f.checkUnchanged()
}

func (f *LocalFile) mapRange(offset, length int64) (mapped []byte, err error) {
	conn, err := f.file.SyscallConn()
	if err != nil {
		return nil, err
	}
	controlErr := conn.Control(func(fd uintptr) {
		mapped, err = unix.Mmap(int(fd), offset, int(length), unix.PROT_READ, unix.MAP_SHARED|mapPopulate)
	})
	if controlErr != nil {
		return nil, controlErr
	}
	return mapped, err
}

// surviveShrinking turns the bus error of a file cut short under its mapping into an ordinary error.
func (f *LocalFile) surviveShrinking(data []byte, use func([]byte) error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		recovered := recover()
		if _, isFault := recovered.(interface{ Addr() uintptr }); isFault {
			err = f.changed()
		} else if recovered != nil {
			panic(recovered)
		}
	}()
	return use(data)
}
