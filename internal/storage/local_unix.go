//go:build unix

package storage

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// Below this size a copy is cheaper than mapping pages and letting go of them.
	smallestMapping = 768 << 10
	// One page fault maps at least faultAround bytes, and at most the hugePage that it lies in.
	faultAround = 64 << 10
	hugePage    = 2 << 20
)

// inodeOf includes the time of the inode's last change, which no program can set. Archives and reproducible builds give
// every version of a file one modification time, and a new file often gets the inode of the one that it replaces.
func inodeOf(file *os.File) string {
	var stat unix.Stat_t
	if unix.Fstat(int(file.Fd()), &stat) != nil {
		return file.Name()
	}
	return fmt.Sprintf("%d:%d", stat.Ino, stat.Ctim.Nano())
}

// mapping is the whole file, mapped once. Its pages are resident only while they are lent.
type mapping struct {
	once sync.Once
	// inUse is held for reading during a loan, and for writing to unmap.
	inUse sync.RWMutex
	data  []byte // nil if the file cannot be mapped, or is closed
}

// Lend hands span over in place, and then lets go of its pages, so that resident memory stays at what is being
// worked on.
func (f *LocalFile) Lend(ctx context.Context, span Span, use func([]byte) error) error {
	if span.Length < smallestMapping || span.End() > f.Size() || ctx.Err() != nil {
		return BorrowCopy(ctx, f, span, use)
	}
	f.mapping.once.Do(f.mapWhole)
	if !f.mapping.inUse.TryRLock() {
		return BorrowCopy(ctx, f, span, use) // it is being closed
	}
	defer f.mapping.inUse.RUnlock()
	whole := f.mapping.data
	if whole == nil {
		return BorrowCopy(ctx, f, span, use)
	}
	first, end := span.Offset/hugePage*hugePage, (span.End()+hugePage-1)/hugePage*hugePage
	defer releasePages(whole[first:min(end, f.Size())])
	err := f.surviveShrinking(whole[span.Offset:span.End():span.End()], func(data []byte) error {
		touch(data)
		return use(data)
	})
	if err != nil {
		return err
	}
	return f.checkUnchanged()
}

// mapWhole leaves the mapping nil where the file system or a limit on address space forbids it.
func (f *LocalFile) mapWhole() {
	if conn, err := f.file.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) {
			f.mapping.data, _ = unix.Mmap(int(fd), 0, int(f.Size()), unix.PROT_READ, unix.MAP_SHARED)
		})
	}
}

func (m *mapping) close() {
	m.once.Do(func() {})
	m.inUse.Lock()
	defer m.inUse.Unlock()
	if m.data != nil {
		_ = unix.Munmap(m.data)
		m.data = nil
	}
}

// touch takes the page faults first, because the processor drops a prefetch of a page that is not mapped.
func touch(data []byte) {
	var seen byte
	for at := 0; at < len(data); at += faultAround {
		seen ^= data[at]
	}
	runtime.KeepAlive(seen)
}

// surviveShrinking turns the bus error of a file cut short under its mapping into an ordinary error.
func (f *LocalFile) surviveShrinking(data []byte, use func([]byte) error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		recovered := recover()
		// Loans nest when two files are compared, and a fault in the other's bytes is the other's to report.
		fault, isFault := recovered.(interface{ Addr() uintptr })
		if isFault && fault.Addr()-uintptr(unsafe.Pointer(&data[0])) < uintptr(len(data)) {
			err = f.changed()
		} else if recovered != nil {
			panic(recovered)
		}
	}()
	return use(data)
}
