package live

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/fault"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/storage"
)

// spool is the engine's copy of one run. It holds the file open only during a request, since a probe may never return.
type spool struct {
	path  string
	limit int64

	mu     sync.Mutex
	frames frameChecker
}

var unfitForNames = regexp.MustCompile(`[^A-Za-z0-9_]+`)

// newSpool makes an empty file, named after the probe and the time.
func newSpool(folder, name string, limit int64) (*spool, error) {
	const longestName = 40
	name = strings.Trim(unfitForNames.ReplaceAllString(name, "-"), "-")
	stem := strings.TrimPrefix(name[:min(len(name), longestName)]+time.Now().Format("-20060102-150405"), "-")
	folder, err := filepath.Abs(folder)
	if err == nil {
		err = os.MkdirAll(folder, 0o755)
	}
	for copies := 1; err == nil; copies++ {
		path := filepath.Join(folder, stem+tmrun.Extension)
		if copies > 1 {
			path = filepath.Join(folder, fmt.Sprintf("%s-%d%s", stem, copies, tmrun.Extension))
		}
		var file *os.File
		// A run holds the user's prompts.
		if file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
			return &spool{path: path, limit: limit}, file.Close()
		}
		if errors.Is(err, fs.ErrExist) {
			err = nil
		}
	}
	return nil, unwritable(folder, err)
}

func unwritable(path string, err error) error {
	return fault.New(path, "the workbench cannot keep the run (%s)", fault.From(storage.Explain(path, err)).Cause).
		WithCure("start tmorph with TMORPH_CACHE set to a folder that has room")
}

// append checks the bytes that begin at offset, and adds those that pass to the file.
func (s *spool) append(offset int64, from io.Reader) (arrival, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.copy(offset, from)
	return s.frames.collect(), err
}

func (s *spool) copy(offset int64, from io.Reader) error {
	if offset != s.frames.taken {
		return fault.New("", "bytes have come for offset %d, and the run has %d", offset, s.frames.taken).
			WithCure("send each byte once, in order")
	}
	file, err := os.OpenFile(s.path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return unwritable(s.path, err)
	}
	defer file.Close()
	buffer := make([]byte, 256<<10)
	for {
		length, readErr := from.Read(buffer)
		if s.frames.taken+int64(length) > s.limit {
			return fault.New("", "the run has reached the workbench's limit of %s", humanize.IBytes(uint64(s.limit))).
				WithCure("trace at a lower level, or fewer steps")
		}
		if err := s.frames.pass(buffer[:length], file); err != nil {
			if _, isOfFile := errors.AsType[*fs.PathError](err); isOfFile {
				return unwritable(s.path, err)
			}
			return err
		}
		switch {
		case errors.Is(readErr, io.EOF):
			return nil
		case readErr != nil:
			return fault.New("", "the connection broke in the middle of a request").Wrapping(readErr)
		}
	}
}
