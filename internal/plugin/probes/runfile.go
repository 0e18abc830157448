package probes

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"tensormorph/internal/format/tmrun"
)

// runFile frames a run. The HEAD comes first in a file, but is known only when the first step ends, so that step's
// arrays wait in a file beside it.
type runFile struct {
	final, waiting *os.File
	// to buffers the writes to whichever of them is in use, whose length is size.
	to   *bufio.Writer
	size int64

	record   bytes.Buffer
	deflater *zlib.Writer
}

func newRunFile(final *os.File) (*runFile, error) {
	waiting, err := os.CreateTemp(filepath.Dir(final.Name()), ".first-step-")
	if err != nil {
		return nil, err
	}
	f := &runFile{final: final, waiting: waiting, to: bufio.NewWriterSize(waiting, 256<<10)}
	f.deflater = zlib.NewWriter(&f.record)
	return f, nil
}

func (f *runFile) hasHead() bool { return f.waiting == nil }

// writeHead returns how far the arrays that were written before it have moved.
func (f *runFile) writeHead(head any) (shift int64, err error) {
	if err := f.to.Flush(); err != nil {
		return 0, err
	}
	arrays := io.NewSectionReader(f.waiting, 0, f.size)
	defer f.close()
	f.to.Reset(f.final)
	f.size = 0
	if err := f.write(binary.LittleEndian.AppendUint32([]byte(tmrun.Magic), tmrun.Version)); err != nil {
		return 0, err
	}
	if err := f.writeRecord(tmrun.HeadFrame, head); err != nil {
		return 0, err
	}
	shift = f.size
	copied, err := io.Copy(f.final, arrays)
	f.size += copied
	return shift, err
}

// writeRecord also hands the frame to the system, for those who read the run as it grows.
func (f *runFile) writeRecord(kind string, record any) error {
	f.record.Reset()
	f.deflater.Reset(&f.record)
	if err := errors.Join(json.NewEncoder(f.deflater).Encode(record), f.deflater.Close()); err != nil {
		return err
	}
	payload := f.record.Bytes()
	// The buffer keeps its first error, and Flush returns it.
	_ = f.beginFrame(kind, crc32.ChecksumIEEE(payload), int64(len(payload)))
	_ = f.write(payload)
	_ = f.endFrame()
	return f.to.Flush()
}

func (f *runFile) beginFrame(kind string, checksum uint32, length int64) error {
	header := binary.LittleEndian.AppendUint32([]byte(kind), checksum)
	return f.write(binary.LittleEndian.AppendUint64(header, uint64(length)))
}

func (f *runFile) write(data []byte) error {
	f.size += int64(len(data))
	_, err := f.to.Write(data)
	return err
}

func (f *runFile) endFrame() error {
	var zeros [tmrun.HeaderSize]byte
	return f.write(zeros[:-f.size&(tmrun.HeaderSize-1)])
}

// dropFrame takes back an unfinished frame, whose payload begins at the given offset.
func (f *runFile) dropFrame(payload int64) error {
	file := f.final
	if !f.hasHead() {
		file = f.waiting
	}
	if err := f.to.Flush(); err != nil {
		return err
	}
	f.size = payload - tmrun.HeaderSize
	_, err := file.Seek(f.size, io.SeekStart)
	return errors.Join(err, file.Truncate(f.size))
}

// close leaves the final file to its owner.
func (f *runFile) close() {
	if f.waiting != nil {
		_ = f.waiting.Close()
		_ = os.Remove(f.waiting.Name())
		f.waiting = nil
	}
}
