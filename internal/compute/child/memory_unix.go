//go:build unix && !linux

package child

import (
	"errors"
	"os"
)

// namelessFile is a temporary one that is deleted at once.
func namelessFile(bytes int) (*os.File, error) {
	file, err := os.CreateTemp("", "tmorph-backend")
	if err != nil {
		return nil, err
	}
	if err := errors.Join(os.Remove(file.Name()), file.Truncate(int64(bytes))); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
