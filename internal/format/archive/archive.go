// Package archive finds the members of a zip file, so that they can be read in place. The standard library's reader
// keeps to itself where a member's header lies, which costs a remote file one request for each member, and it cannot
// read a file that has lost its directory.
package archive

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/storage"
)

// Archive is an open zip file.
type Archive struct {
	// Members are in the file's order. Salvage adds to them.
	Members []*Member
	// CutOff says that the file has no directory, so that only Salvage finds its members.
	CutOff bool

	file        storage.File
	fingerprint uint64
	salvager    salvager
}

// Recognise reports whether a file begins as a zip archive does, be it an empty one.
func Recognise(head []byte) bool {
	return bytes.HasPrefix(head, []byte(localMagic)) || bytes.HasPrefix(head, []byte(endMagic))
}

// FirstName is the name of the first member, or "" if head does not show one.
func FirstName(head []byte) string {
	header, ok := parseLocal(head)
	if !ok || localSize+header.nameLength > int64(len(head)) {
		return ""
	}
	return string(head[localSize:][:header.nameLength])
}

// Open reads the directory, in one read or two.
func Open(ctx context.Context, file storage.File) (*Archive, error) {
	a := &Archive{file: file}
	directory, start, err := readDirectory(ctx, file)
	if errors.Is(err, errNoDirectory) {
		a.CutOff = true
		return a, nil
	}
	if err != nil {
		return nil, err
	}
	if a.Members, err = parseDirectory(file, directory); err != nil {
		return nil, err
	}
	a.fingerprint = xxh3.Hash(directory)
	slices.SortStableFunc(a.Members, func(a, b *Member) int { return cmp.Compare(a.header, b.header) })
	for _, member := range slices.Backward(a.Members) {
		member.endAt(start)
		start = min(start, member.header)
	}
	if file.Missing(storage.Span{Length: file.Size()}) == 0 {
		a.locateAll(ctx)
	}
	return a, ctx.Err()
}

// locateAll replaces each guess of where a member's data begins by what its header says.
func (a *Archive) locateAll(ctx context.Context) {
	for _, member := range a.Members {
		// A damaged header fails again when its member is wanted.
		if actual, err := member.locate(ctx); err == nil && actual != member.start {
			// Tensors are cached by offset, so these must not be taken for the ones that were guessed.
			a.fingerprint = xxh3.HashStringSeed(member.Name, a.fingerprint)
			member.start = actual
		}
	}
}

// Identity changes whenever the bytes that Member.Data gives at some offset may.
func (a *Archive) Identity() string {
	return fmt.Sprintf("%s:%016x", a.file.Identity(), a.fingerprint)
}

// Loss is the fault of an archive that is CutOff. consequence completes its sentence.
func (a *Archive) Loss(consequence string) *fault.Error {
	return fault.New(a.file.Name(), "the file is cut off before its zip directory, %s", consequence).
		WithCure(format.DownloadAgain)
}

func damaged(file storage.File, cause string, args ...any) error {
	return fault.New(file.Name(), "the zip archive is damaged: "+cause, args...).WithCure(format.DownloadAgain)
}
