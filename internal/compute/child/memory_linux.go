package child

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// namelessFile does not count against /dev/shm, which containers keep small. It is sealed, since a child that shortened
// it would make the parent fault.
func namelessFile(bytes int) (*os.File, error) {
	const label = "tmorph-backend"
	descriptor, err := unix.MemfdCreate(label, unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, err
	}
	file := os.NewFile(uintptr(descriptor), label)
	if err = file.Truncate(int64(bytes)); err == nil {
		_, err = unix.FcntlInt(file.Fd(), unix.F_ADD_SEALS, unix.F_SEAL_SHRINK|unix.F_SEAL_SEAL)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
