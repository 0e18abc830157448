package plugin

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"tensormorph/internal/storage"

	"github.com/tetratelabs/wazero"
	"github.com/zeebo/xxh3"
)

// Beside each of wazero's files lies a checksum of all of it. Its own leaves out where the functions begin.
const sumSuffix = ".sum"

// withCache lends compile the cache in one module's folder, less any damaged file, and says whether all went well.
func withCache(folder string, compile func(wazero.CompilationCache) error) bool {
	if folder == "" || os.MkdirAll(folder, 0o700) != nil {
		return false
	}
	sound := map[string]bool{}
	for _, path := range compiledFiles(folder) {
		kept, _ := os.ReadFile(path + sumSuffix)
		sum, err := sumOf(path)
		if sound[path] = err == nil && string(kept) == string(sum); sound[path] {
			continue
		}
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return false
		}
	}
	cache, err := wazero.NewCompilationCacheWithDir(folder)
	if err != nil || compile(cache) != nil {
		return false
	}
	for _, path := range compiledFiles(folder) {
		if sound[path] {
			continue
		}
		if sum, err := sumOf(path); err == nil {
			_ = storage.WriteDisposable(path+sumSuffix, sum) // without it, the module is compiled again
		}
	}
	// What a killed process left. One that is still writing compiles again, without the cache.
	unfinished, _ := fs.Glob(os.DirFS(folder), "*/*.tmp")
	for _, name := range unfinished {
		_ = os.Remove(filepath.Join(folder, name))
	}
	_ = os.Chtimes(folder, time.Time{}, time.Now()) // pruning goes by this
	return true
}

// compiledFiles lie in a folder for each version of wazero. Checksums and unfinished files have a dot in their names.
func compiledFiles(folder string) (paths []string) {
	matches, _ := fs.Glob(os.DirFS(folder), "*/*")
	for _, match := range matches {
		if filepath.Ext(match) == "" {
			paths = append(paths, filepath.Join(folder, match))
		}
	}
	return paths
}

func sumOf(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	sum := xxh3.Hash128(content).Bytes()
	return sum[:], err
}
