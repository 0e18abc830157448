package archive

import (
	"bytes"
	"context"
	"errors"
	"io"

	"tensormorph/internal/storage"
)

const (
	// longestSearch bounds the bytes of one archive that are read only to find where members end.
	longestSearch = 256 << 20
	// searchStep is the first read of a search. Later ones double, up to a hundred or so times this.
	searchStep = 8 << 10
	// descriptorReach takes in the longer descriptor and the start of the record after it.
	descriptorReach = longDescriptor + 2
)

type salvager struct {
	next     int64 // the offset of the next local header
	searched int64
	ended    bool
}

// Salvage returns the next whole member of an archive that is CutOff, or io.EOF. sizes gives, by name, the sizes that
// the caller knows, which spare a search where the local headers have none.
func (a *Archive) Salvage(ctx context.Context, sizes map[string]int64) (*Member, error) {
	if !a.CutOff || a.salvager.ended || len(a.Members) == mostMembers {
		return nil, io.EOF
	}
	member, err := a.memberAt(ctx, a.salvager.next)
	if err == nil && member.flags&descriptorFlag != 0 {
		if size, known := sizes[member.Name]; known && member.method == methodStored {
			err = member.endAfter(ctx, size)
		} else {
			err = a.searchEnd(ctx, member)
		}
	}
	if err == nil && member.limit > a.file.Size() {
		err = io.EOF
	}
	if err != nil {
		a.salvager.ended = true
		return nil, err
	}
	a.Members, a.salvager.next = append(a.Members, member), member.limit
	return member, nil
}

// SalvageAll adds all the whole members that are left.
func (a *Archive) SalvageAll(ctx context.Context, sizes map[string]int64) error {
	for {
		if _, err := a.Salvage(ctx, sizes); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// readUpTo stops at the end of the file, and gives io.EOF from there on.
func readUpTo(ctx context.Context, file storage.File, offset, count int64) ([]byte, error) {
	if offset >= file.Size() {
		return nil, io.EOF
	}
	return read(ctx, file, offset, min(offset+count, file.Size()))
}

func (a *Archive) memberAt(ctx context.Context, offset int64) (*Member, error) {
	const usualHeader = 512
	data, err := readUpTo(ctx, a.file, offset, usualHeader)
	if err != nil {
		return nil, err
	}
	header, ok := parseLocal(data)
	if !ok || offset+header.length > a.file.Size() {
		return nil, io.EOF
	}
	if header.length > usualHeader {
		if data, err = read(ctx, a.file, offset, offset+header.length); err != nil {
			return nil, err
		}
	}
	nameEnd := localSize + header.nameLength
	member := &Member{Name: string(data[localSize:nameEnd]), encoding: header.encoding, file: a.file, header: offset}
	widen(data[nameEnd:header.length], &member.size, &member.packed)
	member.start = offset + header.length
	member.limit = member.start + member.packed
	member.actual.Store(member.start)
	return member, nil
}

// endAfter ends a stored member after size bytes, if its descriptor agrees or is lost with the rest of the file.
func (m *Member) endAfter(ctx context.Context, size int64) error {
	if size+descriptorReach > m.file.Size()-m.start {
		m.size, m.packed, m.limit = size, size, m.start+size
		return nil
	}
	data, err := read(ctx, m.file, m.start+size, m.start+size+descriptorReach)
	if err == nil && !m.takeDescriptor(data, size) {
		return io.EOF
	}
	return err
}

// searchEnd looks for a descriptor that gives its own distance from the start of the data.
func (a *Archive) searchEnd(ctx context.Context, m *Member) error {
	for passed := int64(0); a.salvager.searched < longestSearch; {
		step := min(searchStep+passed, 128*searchStep)
		data, err := readUpTo(ctx, a.file, m.start+passed, step+descriptorReach)
		if err != nil {
			return err
		}
		for at := 0; at < len(data); at++ {
			distance := bytes.Index(data[at:], []byte(descriptorMagic))
			if distance < 0 {
				break
			}
			if at += distance; m.takeDescriptor(data[at:], passed+int64(at)) {
				a.salvager.searched += int64(at)
				return nil
			}
		}
		passed += step
		a.salvager.searched += step
	}
	return io.EOF
}

// takeDescriptor completes the member if data begins with the descriptor of packed bytes, in either of its widths.
func (m *Member) takeDescriptor(data []byte, packed int64) bool {
	followed := func(length int) bool {
		return isRecord(data, descriptorMagic, length) && bytes.HasPrefix(data[length:], []byte("PK"))
	}
	switch {
	case followed(shortDescriptor) && uint32At(data, 8) == packed:
		m.size, m.limit = uint32At(data, 12), m.start+packed+shortDescriptor
	case followed(longDescriptor) && uint64At(data, 8) == packed:
		m.size, m.limit = uint64At(data, 16), m.start+packed+longDescriptor
	default:
		return false
	}
	m.packed, m.checksum = packed, uint32At(data, 4)
	return true
}
