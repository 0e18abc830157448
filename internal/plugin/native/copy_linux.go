package native

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

func newCopy(name string, code []byte) (privateCopy, error) {
	if sealed, err := copyToMemory(name, code); err == nil {
		return sealed, nil
	}
	return copyToFolder(name, code) // A system may forbid running from memory.
}

// copyToMemory makes a file that not even this user can change, and of which nothing is left however the program ends.
func copyToMemory(name string, code []byte) (privateCopy, error) {
	const flags = unix.MFD_CLOEXEC | unix.MFD_ALLOW_SEALING
	const seals = unix.F_SEAL_WRITE | unix.F_SEAL_GROW | unix.F_SEAL_SHRINK | unix.F_SEAL_SEAL
	// The path is through this process, so that a script's interpreter can open it too.
	self, err := os.Readlink("/proc/self")
	if err != nil {
		return privateCopy{}, err
	}
	descriptor, err := unix.MemfdCreate(name, flags|unix.MFD_EXEC)
	if errors.Is(err, unix.EINVAL) { // Before Linux 6.3 there is no such flag, and no need of it.
		descriptor, err = unix.MemfdCreate(name, flags)
	}
	if err != nil {
		return privateCopy{}, err
	}
	file := os.NewFile(uintptr(descriptor), name)
	if _, err = file.Write(code); err == nil {
		_, err = unix.FcntlInt(file.Fd(), unix.F_ADD_SEALS, seals)
	}
	if err != nil {
		return privateCopy{}, errors.Join(err, file.Close())
	}
	return privateCopy{fmt.Sprintf("/proc/%s/fd/%d", self, descriptor), func() { _ = file.Close() }}, nil
}
