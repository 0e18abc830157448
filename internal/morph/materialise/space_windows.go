package materialise

import (
	"errors"

	"golang.org/x/sys/windows"
)

func freeSpace(folder string) (bytes int64, known bool) {
	// The root of a network share must end with a separator.
	name, err := windows.UTF16PtrFromString(folder + `\`)
	var available uint64
	if err != nil || windows.GetDiskFreeSpaceEx(name, &available, nil, nil) != nil {
		return 0, false
	}
	return int64(available), true
}

func isFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL)
}
