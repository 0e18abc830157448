package storage

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// releasePages drops pages from a mapping. The call is raw because it is brief and waits for no disk, while Go answers
// an ordinary one by handing the processor to another thread.
func releasePages(pages []byte) {
	_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, uintptr(unsafe.Pointer(&pages[0])), uintptr(len(pages)), unix.MADV_DONTNEED)
}
