package ndarray

import (
	"io"
	"slices"

	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
)

// Buffer is the bytes under one or more arrays.
type Buffer struct {
	File storage.File
	Span storage.Span
	// Source is the cache identity of the model's file.
	Source string
	// Spooled says that File is not the model's file, but a decoded part of it.
	Spooled bool
}

// Decoded returns the size bytes that decode makes of the buffer's, when they are first read.
func (b Buffer) Decoded(spool *storage.Spool, size int64, decode func(io.Writer, *storage.Reader) error) Buffer {
	file := spool.Expand(storage.Encoded{Name: b.File.Name(), File: b.File, Span: b.Span, Size: size, Decode: decode})
	return Buffer{File: file, Span: storage.Span{Length: size}, Source: b.Source, Spooled: true}
}

// Swapped returns a buffer of big-endian elements as little-endian.
func (b Buffer) Swapped(spool *storage.Spool, element Element) Buffer {
	width := element.WordSize()
	if width < 2 {
		return b
	}
	b.Span.Length -= b.Span.Length % width
	return b.Decoded(spool, b.Span.Length, func(dst io.Writer, src *storage.Reader) error {
		buffer := make([]byte, min(src.Left(), 64<<10))
		for src.Left() > 0 {
			piece := buffer[:min(src.Left(), int64(len(buffer)))]
			if _, err := io.ReadFull(src, piece); err != nil {
				return err
			}
			for rest := piece; len(rest) > 0; rest = rest[width:] {
				slices.Reverse(rest[:width])
			}
			if _, err := dst.Write(piece); err != nil {
				return err
			}
		}
		return nil
	})
}

// stored returns the values that begin so many bytes into the buffer.
func (b Buffer) stored(skip int64, dtype tensor.DType, shape tensor.Shape) tensor.Tensor {
	values := tensor.NewStored(b.File, b.Source, b.Span.Offset+skip, dtype, shape)
	if b.Spooled {
		return spooled{Stored: values, part: b.File.Identity()}
	}
	return values
}

// spooled lets the decoded parts of one file share its index, though the offsets of each begin at 0.
type spooled struct {
	*tensor.Stored
	part string
}

func (s spooled) Identity() tensor.Identity {
	identity := s.Stored.Identity()
	identity.Key += " of " + s.part
	return identity
}
