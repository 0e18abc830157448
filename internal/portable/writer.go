package portable

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"path/filepath"
	"syscall"
	"time"

	"tensormorph/internal/fault"
	"tensormorph/internal/ledger"
	"tensormorph/internal/storage"
)

// Writer adds entries to a file. The same entries in the same order give the same bytes, up to the manifest.
type Writer struct {
	out     *bufio.Writer // remembers its first error
	written int64
	listed  []listed
	seen    map[ledger.Key]bool
}

// listed is an entry as its page will hold it.
type listed struct {
	key  ledger.Key
	line []byte
}

// Write replaces the file at path with the entries that fill adds, or leaves it as it was.
func Write(path string, manifest Manifest, fill func(*Writer) error) error {
	var unfilled error
	err := storage.StreamAtomic(path, func(file io.Writer) error {
		w := &Writer{out: bufio.NewWriterSize(file, 1<<20), seen: map[ledger.Key]bool{}}
		w.put(versionLine())
		if unfilled = fill(w); unfilled != nil {
			return unfilled
		}
		return w.finish(manifest)
	})
	if err == nil || unfilled != nil {
		return err
	}
	return unwritable(filepath.Dir(path), err)
}

// CheckFolder creates a folder and tries it, so that a mistake in its name does not show only after the work.
func CheckFolder(folder string) error {
	if err := storage.CheckWritable(folder); err != nil {
		return unwritable(folder, err)
	}
	return nil
}

func unwritable(folder string, err error) error {
	cure := "name a folder that you can write"
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG) {
		cure = "free some space there, or name another folder"
	}
	return fault.New(folder, "cannot write there (%s)", fault.From(storage.Explain(folder, err)).Cause).WithCure("%s", cure).Wrapping(err)
}

func (w *Writer) put(data []byte) storage.Span {
	span := storage.Span{Offset: w.written, Length: int64(len(data))}
	_, _ = w.out.Write(data)
	w.written = span.End()
	return span
}

// Add passes over a key that the file has already, such as that of a tied tensor.
func (w *Writer) Add(k ledger.Key, parcel ledger.Parcel) {
	if w.seen[k] {
		return
	}
	line := ledger.AppendCounts(ledger.AppendRun(nil, parcel.Record), w.written, int64(len(parcel.Frames)))
	for number, frame := range parcel.Frames {
		line = ledger.AppendCounts(line, w.put(seal(nil, frame, frameSeed(k, number))).Length)
	}
	w.seen[k], w.listed = true, append(w.listed, listed{k, line})
}

func (w *Writer) finish(manifest Manifest) error {
	pages := make([][]listed, len(w.listed)/pageEntries+1)
	for _, one := range w.listed {
		number := pageOf(one.key, len(pages))
		pages[number] = append(pages[number], one)
	}
	spans := make([]storage.Span, len(pages))
	for number, page := range pages {
		var payload []byte
		for _, one := range page {
			payload = ledger.AppendRun(ledger.AppendKey(payload, one.key), one.line)
		}
		spans[number] = w.put(seal(nil, payload, pageSeed(number)))
	}
	manifest.Written = time.Now().UnixNano()
	last := w.put(seal(nil, manifest.encode(spans), manifestSeed))
	w.put(binary.LittleEndian.AppendUint32(nil, uint32(last.Length)))
	return w.out.Flush()
}
