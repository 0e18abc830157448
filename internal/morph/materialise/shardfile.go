package materialise

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"
)

// flushEvery is how many bytes gather in the page cache before the disk is told to take them.
const flushEvery = 16 << 20

// shardFile is open only from its first piece to its last tensor, so that there may be any number of shards.
type shardFile struct {
	header  []byte
	open    func() (*os.File, error)
	opened  *os.File
	pending atomic.Int64 // tensors
	written atomic.Int64 // bytes
}

func newShardFile(path string, shard Shard) *shardFile {
	f := &shardFile{header: shard.header}
	f.pending.Store(int64(len(shard.tensors)))
	f.open = sync.OnceValues(func() (*os.File, error) {
		file, err := create(path)
		if err != nil {
			return nil, err
		}
		f.opened = file
		return file, reserve(file, shard.Bytes)
	})
	return f
}

func (f *shardFile) writeAt(data []byte, offset int64) error {
	file, err := f.open()
	if err != nil {
		return err
	}
	if _, err := file.WriteAt(data, offset); err != nil {
		return err
	}
	if total := f.written.Add(int64(len(data))); total%flushEvery < int64(len(data)) {
		beginFlush(file)
	}
	return nil
}

// tensorIsDone completes the file after its last tensor. Until then it has no header, so no program can read it.
func (f *shardFile) tensorIsDone() error {
	if f.pending.Add(-1) > 0 {
		return nil
	}
	if err := f.writeAt(f.header, 0); err != nil {
		return err
	}
	return errors.Join(f.opened.Sync(), f.opened.Close())
}

// abandon closes the file if it is still open. Nobody may be writing.
func (f *shardFile) abandon() {
	if f.opened != nil {
		_ = f.opened.Close()
	}
}

func create(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

func writeSynced(path string, content []byte) error {
	file, err := create(path)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	return errors.Join(err, file.Sync(), file.Close())
}
