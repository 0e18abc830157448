// Package numpy reads NumPy's files: an .npy is a header and one array's values, and an .npz is a zip of those.
package numpy

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/zeebo/xxh3"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/format/archive"
	"tensormorph/internal/format/numpy/ndarray"
	"tensormorph/internal/storage"
)

const (
	extension  = ".npy"
	writeAgain = "download the file again, or write it again with numpy.save"
	// usualHeader holds the header of any array but one of many fields.
	usualHeader = 1 << 10
)

// Container describes the format.
var Container = format.Container{
	Name:       "NumPy",
	Extensions: []string{".npz", extension},
	Recognise: func(head []byte) bool {
		return bytes.HasPrefix(head, []byte(magic)) || strings.HasSuffix(archive.FirstName(head), extension)
	},
	Read: read,
}

// headReader returns up to count bytes from the start of an .npy file.
type headReader func(ctx context.Context, count int64) ([]byte, error)

func read(ctx context.Context, source format.Source) (*format.Contents, error) {
	readHead := func(ctx context.Context, count int64) ([]byte, error) {
		head := make([]byte, min(count, source.Size()))
		return head, source.ReadAt(ctx, head, 0)
	}
	head, err := readHead(ctx, usualHeader)
	if err != nil {
		return nil, err
	}
	if archive.Recognise(head) {
		return readArchive(ctx, source)
	}
	if !bytes.HasPrefix(head, []byte(magic)) {
		if impostor := format.Impostor(source.Name(), head); impostor != nil {
			return nil, impostor
		}
		return nil, fault.New(source.Name(), "not a NumPy file").WithCure("name a file that numpy.save or numpy.savez wrote")
	}
	one := array{source: source, name: ndarray.NameAfter(source.File)}
	if err := one.readHeader(ctx, head, readHead); err != nil {
		return nil, err
	}
	identity := fmt.Sprintf("%s:%016x", source.Identity(), xxh3.Hash(head))
	named, err := one.over(ndarray.Buffer{File: source.File, Span: storage.Span{Length: source.Size()}, Source: identity})
	var losses ndarray.Losses
	if err != nil {
		losses.Add(one.name, err)
	}
	return &format.Contents{
		Tensors:  []format.Named{named},
		Metadata: map[string]string{"npy version": fmt.Sprint(one.version)},
		Findings: losses.Findings(),
	}, nil
}

// array is one .npy file, alone or in an archive.
type array struct {
	header
	source format.Source
	name   string
}

func (a *array) fault(problem error) error {
	return fault.New(a.source.Name(), "the array %q %v", a.name, problem).WithCure(writeAgain)
}

func (a *array) readHeader(ctx context.Context, head []byte, readHead headReader) (err error) {
	if a.header, err = parsePrefix(head); err != nil {
		return a.fault(err)
	}
	if a.length > int64(len(head)) {
		if head, err = readHead(ctx, a.length); err != nil {
			return err
		}
	}
	if err := a.parse(head); err != nil {
		return a.fault(err)
	}
	return nil
}

// over takes the bytes of the whole .npy file. If they are damaged it lists the array, and returns the reason too.
func (a *array) over(buffer ndarray.Buffer) (named format.Named, err error) {
	named.Name = a.name
	buffer.Span = storage.Span{Offset: buffer.Span.Offset + a.length, Length: buffer.Span.Length - a.length}
	if a.array.Refusal != "" {
		named.Tensor, named.Buffer = a.array.Refused(a.name, buffer.Span.Length), true
		return named, nil
	}
	size := a.array.Shape.Count() * a.array.Size
	if size > buffer.Span.Length {
		err = a.fault(fmt.Errorf("is cut off after %s of its %s bytes", humanize.Comma(buffer.Span.Length), humanize.Comma(size)))
		named.Tensor = a.array.Unreadable(size, err)
		return named, err
	}
	if buffer.Span.Length = size; a.bigEndian {
		buffer = buffer.Swapped(a.source.Spool, a.array.Element)
		named.Notes = append(named.Notes, format.Note{Label: "Byte order", Text: "big-endian"})
	}
	if !a.array.Contiguous() {
		named.Notes = append(named.Notes, format.Note{Label: "View", Text: "of values stored in Fortran order, first axis fastest"})
	}
	if named.Tensor, err = a.array.Over(buffer); err != nil {
		err = a.fault(err)
		named.Tensor = a.array.Unreadable(size, err)
	}
	return named, err
}
