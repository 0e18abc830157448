//go:build unix

package storage

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// tryLock fails with errClaimed if someone else has the lock, and with another error where there are no locks.
func tryLock(file *os.File) error {
	err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return errClaimed
	}
	return err
}

// ifAbandoned calls remove if the claim at path has outlived its process. Without locks that is never known.
func ifAbandoned(path string, remove func() error) {
	const flags = unix.O_NOFOLLOW | unix.O_NONBLOCK
	file, err := os.OpenFile(path, os.O_RDWR|flags, 0) // NFS locks only what is open for writing
	if err != nil {
		if file, err = os.OpenFile(path, os.O_RDONLY|flags, 0); err != nil {
			return
		}
	}
	defer file.Close()
	if tryLock(file) == nil && isAt(file, path) {
		_ = remove() // the next sweep tries again
	}
}

// endClaim renames or removes a claimed file before it gives up the lock, so that no sweep comes between.
func endClaim(file *os.File, move func() error) error {
	defer file.Close()
	if !isAt(file, file.Name()) {
		return &os.PathError{Op: "claim", Path: file.Name(), Err: errors.New("the unfinished file was deleted meanwhile")}
	}
	return move()
}
