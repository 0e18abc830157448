package materialise

import (
	"os"

	"golang.org/x/sys/unix"
)

// reserve claims the file's blocks, so that a full disk shows at once and pieces that come out of order lie in order.
func reserve(file *os.File, size int64) error {
	if err := unix.Fallocate(int(file.Fd()), 0, 0, size); isFull(err) {
		return err
	}
	return nil // not every file system can, and the writes meet any other trouble
}

// beginFlush has the disk work while values are still being computed, and not all at the final sync.
func beginFlush(file *os.File) {
	_ = unix.SyncFileRange(int(file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE)
}
