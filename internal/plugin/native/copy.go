package native

import (
	"os"
	"path/filepath"
	"runtime"
	"time"

	"tensormorph/internal/storage"
)

// privateCopy is verified code where the system can run it, and no other user can change it.
type privateCopy struct {
	path   string
	remove func()
}

// copyToFolder uses a new folder that only this user can enter.
func copyToFolder(name string, code []byte) (privateCopy, error) {
	folder, err := storage.NewScratch("")
	if err != nil {
		return privateCopy{}, err
	}
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	path, err := filepath.Abs(filepath.Join(folder.Path, name))
	if err == nil {
		err = os.WriteFile(path, code, 0o700)
	}
	if err != nil {
		folder.Close()
		return privateCopy{}, err
	}
	return privateCopy{path, func() { removeSoon(path, folder) }}, nil
}

// removeSoon tries for a moment, since Windows keeps a program's file until its killed process is quite gone.
func removeSoon(program string, folder *storage.Scratch) {
	const tries, pause = 20, 25 * time.Millisecond
	for try := 0; os.RemoveAll(program) != nil && try < tries; try++ {
		time.Sleep(pause)
	}
	folder.Close()
}
