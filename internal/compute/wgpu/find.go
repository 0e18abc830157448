//go:build !nogpu && (linux || darwin || windows) && (amd64 || arm64)

package wgpu

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"tensormorph/internal/fault"
)

// findLibrary loads the chosen library or, if none is chosen, the first usable one in the usual places.
func findLibrary(chosen string) (*library, error) {
	if chosen != "" {
		return loadChosen(chosen)
	}
	var firstFailure error
	for _, folder := range usualFolders() {
		path := filepath.Join(folder, libraryFile())
		if _, err := os.Stat(path); err != nil {
			continue
		}
		loaded, err := loadLibrary(path)
		if err == nil {
			return loaded, nil
		}
		firstFailure = cmp.Or(firstFailure, err)
	}
	if firstFailure != nil {
		return nil, firstFailure
	}
	return nil, fault.New(name, "%s was not found", libraryFile()).WithCure("%s", installLibrary())
}

func loadChosen(chosen string) (*library, error) {
	// A bare name would make the system search for it.
	path, err := filepath.Abs(chosen)
	if err != nil {
		return nil, err
	}
	if entry, err := os.Stat(path); err == nil && entry.IsDir() {
		path = filepath.Join(path, libraryFile())
	}
	if _, err := os.Stat(path); err != nil {
		return nil, fault.New(name, "there is no %s", path).
			WithCure("set %s to the path of %s, or unset it", LibraryVariable, libraryFile())
	}
	return loadLibrary(path)
}

// usualFolders are all absolute: the working folder may be a download, whose code must not run.
func usualFolders() []string {
	var folders []string
	if executable, err := os.Executable(); err == nil {
		folders = append(folders, filepath.Dir(executable))
		if target, err := filepath.EvalSymlinks(executable); err == nil {
			folders = append(folders, filepath.Dir(target))
		}
	}
	conda := os.Getenv("CONDA_PREFIX")
	switch runtime.GOOS {
	case "windows":
		folders = append(folders, filepath.Join(conda, "Library", "bin"), filepath.Join(conda, "Library", "lib"),
			filepath.Join(os.Getenv("SystemRoot"), "System32"))
	case "darwin":
		folders = append(folders, filepath.Join(conda, "lib"), "/opt/homebrew/lib", "/usr/local/lib")
	default:
		multiarch := map[string]string{"amd64": "x86_64-linux-gnu", "arm64": "aarch64-linux-gnu"}[runtime.GOARCH]
		folders = append(folders, filepath.Join(conda, "lib"), "/usr/local/lib", "/usr/lib/"+multiarch, "/usr/lib64",
			"/usr/lib", "/home/linuxbrew/.linuxbrew/lib")
	}
	return slices.Compact(slices.DeleteFunc(folders, func(folder string) bool { return !filepath.IsAbs(folder) }))
}

func libraryFile() string {
	switch runtime.GOOS {
	case "windows":
		return "wgpu_native.dll"
	case "darwin":
		return "libwgpu_native.dylib"
	}
	return "libwgpu_native.so"
}

func installLibrary() string {
	return fmt.Sprintf("run `conda install -c conda-forge wgpu-native=%d`, or take %s from "+
		"https://github.com/gfx-rs/wgpu-native/releases/tag/v%s and put it beside tmorph or name it in %s",
		majorVersion, libraryFile(), testedRelease, LibraryVariable)
}

func installGraphicsDriver() string {
	switch runtime.GOOS {
	case "windows":
		return "install the GPU maker's current driver, for Direct3D 12 or Vulkan"
	case "darwin":
		return "update macOS, and run tmorph outside any virtual machine or sandbox that hides Metal"
	}
	return "install Vulkan's loader and the GPU's Vulkan driver (on Debian and Ubuntu: libvulkan1, " +
		"with mesa-vulkan-drivers or NVIDIA's driver)"
}
