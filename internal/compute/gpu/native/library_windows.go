//go:build !nogpu

package native

import (
	"fmt"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// openLibrary never searches the current folder, which may be a downloaded model's.
func openLibrary(path string) (uintptr, error) {
	var places uintptr = windows.LOAD_LIBRARY_SEARCH_SYSTEM32
	if filepath.IsAbs(path) {
		places |= windows.LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR
	}
	handle, err := windows.LoadLibraryEx(path, 0, places)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", path, err)
	}
	return uintptr(handle), nil
}

func findSymbol(library uintptr, name string) (uintptr, error) {
	return windows.GetProcAddress(windows.Handle(library), name)
}
