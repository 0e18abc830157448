package archive

import (
	"bytes"
	"compress/flate"
	"context"
	"errors"
	"hash/crc32"
	"io"
	"math"
	"sync/atomic"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
)

const (
	longestHeader = localSize + 2*math.MaxUint16
	// bestDeflation is the ratio that the deflate format cannot exceed.
	bestDeflation = 1032

	shortDescriptor, longDescriptor = 16, 24
	// alignment is that of the data in the archives that torch writes.
	alignment = 64
)

// Member is one file of an archive.
type Member struct {
	Name string

	encoding
	file   storage.File
	header int64 // the offset of its local header
	limit  int64 // where the next thing in the file begins
	// start is the offset at which Data shows the data: a guess, unless the header was at hand when it was opened.
	start  int64
	actual atomic.Int64 // where the data does begin, or 0 until the header has been read
}

// Size is the length of the member's content.
func (m *Member) Size() int64 { return m.size }

// Deflated reports whether the content must be unpacked before it can be read.
func (m *Member) Deflated() bool { return m.method == methodDeflate }

// endAt guesses where the data begins from where it must end, which is right for archives without gaps.
func (m *Member) endAt(limit int64) {
	m.limit, m.start = limit, limit-m.packed
	if m.flags&descriptorFlag != 0 {
		if (m.start-longDescriptor)%alignment == 0 || m.size >= math.MaxUint32 {
			m.start -= longDescriptor
		} else {
			m.start -= shortDescriptor
		}
	}
	m.start = max(m.start, m.header+localSize)
}

// check goes by the directory alone. Members that overlap are how a small archive unpacks into a huge one.
func (m *Member) check() error {
	switch {
	case m.flags&encryptedFlag != 0:
		return fault.New(m.file.Name(), "the member %q is encrypted", m.Name).WithCure("unpack it, and zip it without a password")
	case m.method != methodStored && m.method != methodDeflate:
		return fault.New(m.file.Name(), "the member %q is compressed by zip method %d, and only deflate is read", m.Name, m.method).
			WithCure("unpack it, and zip it again with deflate or without compression")
	case m.header+localSize+m.packed > m.limit:
		return damaged(m.file, "the member %q overlaps what follows it", m.Name)
	case m.size/bestDeflation > m.packed || (!m.Deflated() && m.size != m.packed):
		return damaged(m.file, "the member %q claims %d bytes, which its %d cannot hold", m.Name, m.size, m.packed)
	}
	return nil
}

// locate returns the offset of the data, for which it reads the local header once.
func (m *Member) locate(ctx context.Context) (int64, error) {
	if actual := m.actual.Load(); actual > 0 {
		return actual, nil
	}
	if err := m.check(); err != nil {
		return 0, err
	}
	header, err := read(ctx, m.file, m.header, m.header+localSize)
	if err != nil {
		return 0, err
	}
	return m.locateBy(header)
}

func (m *Member) locateBy(data []byte) (int64, error) {
	header, ok := parseLocal(data)
	if !ok || m.header+header.length+m.packed > m.limit {
		return 0, damaged(m.file, "the header of the member %q is unreadable", m.Name)
	}
	m.actual.Store(m.header + header.length)
	return m.header + header.length, nil
}

// Head returns the first count bytes of the content, or all if there are fewer. It makes one read.
func (m *Member) Head(ctx context.Context, count int64) ([]byte, error) {
	if err := m.check(); err != nil {
		return nil, err
	}
	count = min(count, m.size)
	wanted := count
	if m.Deflated() {
		// No code of a byte is longer than two, and a block's tables take less than this margin.
		wanted = min(2*count+1024, m.packed)
	}
	latestStart := min(m.limit-m.packed, m.header+longestHeader)
	data, err := read(ctx, m.file, m.header, latestStart+wanted)
	if err != nil {
		return nil, err
	}
	actual, err := m.locateBy(data)
	if err != nil {
		return nil, err
	}
	data = data[actual-m.header:][:wanted]
	if !m.Deflated() {
		return data, nil
	}
	head := make([]byte, count)
	if _, err := io.ReadFull(flate.NewReader(bytes.NewReader(data)), head); err != nil {
		return nil, damaged(m.file, "the member %q does not inflate (%v)", m.Name, err)
	}
	return head, nil
}

// Data says where the content can be read. It makes no request, and a deflated member is unpacked into the spool when
// it is first read.
func (m *Member) Data(ctx context.Context, spool *storage.Spool) (storage.File, storage.Span, error) {
	err := m.check()
	if err == nil && m.file.Missing(storage.Span{Offset: m.header, Length: localSize}) == 0 {
		_, err = m.locate(ctx)
	}
	if err != nil {
		return nil, storage.Span{}, err
	}
	file, span := m.file, storage.Span{Offset: m.start, Length: m.packed}
	if m.actual.Load() != m.start {
		file = guessed{File: m.file, member: m}
	}
	if !m.Deflated() {
		return file, span, nil
	}
	name := m.file.Name() + ", member " + m.Name
	encoded := storage.Encoded{Name: name, File: file, Span: span, Size: m.size, Decode: m.inflate}
	return spool.Expand(encoded), storage.Span{Length: m.size}, nil
}

func (m *Member) inflate(dst io.Writer, src *storage.Reader) error {
	sum := crc32.NewIEEE()
	if _, err := io.Copy(io.MultiWriter(dst, sum), flate.NewReader(src)); err != nil {
		return err
	}
	if int64(sum.Sum32()) != m.checksum {
		return errors.New("its checksum is wrong")
	}
	return nil
}

// Reached reports whether a failure to read the member is damage to it, rather than a network's failure to bring it.
func (m *Member) Reached() bool {
	return m.check() != nil || m.file.Missing(storage.Span{Offset: m.header, Length: localSize}) == 0
}
