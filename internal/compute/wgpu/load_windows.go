//go:build !nogpu && (amd64 || arm64)

package wgpu

import "golang.org/x/sys/windows"

func openLibrary(path string) (uintptr, error) {
	// The library loads Vulkan and Direct3D by name. This takes the working folder out of that search.
	if err := windows.SetDllDirectory(""); err != nil {
		return 0, err
	}
	const search = windows.LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS
	library, err := windows.LoadLibraryEx(path, 0, search)
	return uintptr(library), err
}

func findSymbol(library uintptr, symbol string) (uintptr, error) {
	return windows.GetProcAddress(windows.Handle(library), symbol)
}
