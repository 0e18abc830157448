package child

import (
	"errors"
	"os"
)

// sharedMemory has no name, so nothing is left of it however the processes end.
type sharedMemory struct {
	file  *os.File
	bytes []byte
}

func newSharedMemory(bytes int) (*sharedMemory, error) {
	file, err := namelessFile(bytes)
	if err != nil {
		return nil, err
	}
	mapped, err := mapMemory(file, bytes)
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return &sharedMemory{file, mapped}, nil
}

func (m *sharedMemory) close() {
	_ = unmapMemory(m.bytes)
	_ = m.file.Close()
}
