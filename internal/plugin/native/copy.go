package native

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"time"
)

// privateCopy is verified code where the system can run it, and no other user can change it.
type privateCopy struct {
	path   string
	remove func()
}

// copyToFolder uses a new folder that only this user can enter.
func copyToFolder(name string, code []byte) (privateCopy, error) {
	folder, err := os.MkdirTemp("", "tmorph-plugin-")
	if err != nil {
		return privateCopy{}, err
	}
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	path, err := filepath.Abs(filepath.Join(folder, name))
	if err == nil {
		err = os.WriteFile(path, code, 0o700)
	}
	if err != nil {
		return privateCopy{}, errors.Join(err, os.RemoveAll(folder))
	}
	return privateCopy{path, func() { removeSoon(folder) }}, nil
}

// removeSoon tries for a moment, since Windows keeps a program's file until its killed process is quite gone.
func removeSoon(folder string) {
	const tries, pause = 20, 25 * time.Millisecond
	for try := 0; os.RemoveAll(folder) != nil && try < tries; try++ {
		time.Sleep(pause)
	}
}
