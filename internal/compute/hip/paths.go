//go:build !nogpu

package hip

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// runtimePaths lists where the runtime may be: where the user says, where the system looks, and where ROCm installs it.
func runtimePaths() (paths []string) {
	names := []string{"libamdhip64.so.7", "libamdhip64.so.6"}
	folders := slices.Concat(under("ROCM_PATH", "lib"), []string{"", "/opt/rocm/lib"})
	if runtime.GOOS == "windows" {
		names = []string{"amdhip64_7.dll", "amdhip64_6.dll"}
		folders = append(under("HIP_PATH", "bin"), "")
	}
	for _, folder := range folders {
		for _, name := range names {
			path := filepath.Join(folder, name)
			// Leaving out what is absent lets the error speak of a library that is there and does not load.
			if _, err := os.Stat(path); err == nil || folder == "" {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// compilerPaths lists where the hiprtc that belongs to a runtime may be.
func compilerPaths(runtimePath string) (paths []string) {
	folder, name := filepath.Split(runtimePath)
	if runtime.GOOS != "windows" {
		name = strings.Replace(name, "amdhip64", "hiprtc", 1)
		// Some builds of the runtime hold the compiler too.
		return []string{folder + name, filepath.Join("/opt/rocm/lib", name), runtimePath}
	}
	// Its name holds the minor version too, as in hiprtc0604.dll.
	major := strings.TrimSuffix(strings.TrimPrefix(name, "amdhip64_"), ".dll")
	for _, folder := range under("HIP_PATH", "bin") {
		paths, _ = filepath.Glob(filepath.Join(folder, "hiprtc0"+major+"??.dll")) // A malformed pattern finds nothing.
	}
	return paths
}

// under returns a folder below the one that a variable names, if it is set.
func under(variable, folder string) []string {
	if root := os.Getenv(variable); root != "" {
		return []string{filepath.Join(root, folder)}
	}
	return nil
}
