package materialise

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
)

const cureForSpace = "free some space, or choose a folder on another disk"

// FreeSpace is how many bytes this user may write to a folder, which need not exist yet. Some file systems do not say.
func FreeSpace(folder string) (bytes int64, known bool) {
	folder, err := storage.Absolute(folder)
	if err != nil {
		return 0, false
	}
	return freeSpace(nearestExisting(folder))
}

// checkSpace counts an abandoned stage as free, and not a checkpoint that is to be replaced, which goes only afterwards.
func (d destination) checkSpace(needed int64) error {
	free, known := FreeSpace(d.real)
	beside, inside := d.stagingFolders()
	if free += sizeOfFilesIn(beside) + sizeOfFilesIn(inside); !known || free >= needed {
		return nil
	}
	return fault.New(d.named, "not enough free space: the checkpoint takes %s, and the disk has %s",
		humanize.IBytes(uint64(needed)), humanize.IBytes(uint64(free))).WithCure(cureForSpace)
}

func sizeOfFilesIn(folder string) (bytes int64) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			bytes += info.Size()
		}
	}
	return bytes
}

// explainWrite words an error of the operating system, if there is one. Its subject is the output, since the staged
// file's name would mean nothing.
func explainWrite(folder string, err error) error {
	switch {
	case err == nil:
		return nil
	case isFull(err):
		return fault.New(folder, "no space is left on the disk, so nothing was kept").WithCure(cureForSpace).Wrapping(err)
	case errors.Is(err, syscall.EFBIG):
		return fault.New(folder, "a file is too large for this disk or for the limit on file size, so nothing was kept").
			WithCure("write smaller shards, or choose a folder on another disk").Wrapping(err)
	case errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS):
		return fault.New(folder, "permission to write there is denied").WithCure("choose another folder").Wrapping(err)
	}
	return storage.Explain(folder, err)
}
