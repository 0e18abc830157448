package gguf_test

import (
	"context"
	"encoding/binary"
	"slices"
	"testing"

	"tensormorph/internal/format"
	"tensormorph/internal/format/gguf"
	"tensormorph/internal/storage"
	"tensormorph/internal/testkit"
)

// GGUF's numbers for some types of metadata, and of tensors.
const (
	aUint8, aUint32, aString, anArray uint32 = 0, 4, 8, 9

	f32, q8, nvfp4, f8 uint32 = 0, 8, 40, 43
)

// encode writes strings with their lengths, and anything else as it is. It makes files that gguf's writer would not.
func encode(items ...any) (encoded []byte) {
	for _, item := range items {
		if text, ok := item.(string); ok {
			item = append(encode(uint64(len(text))), text...)
		}
		var err error
		if encoded, err = binary.Append(encoded, binary.LittleEndian, item); err != nil {
			panic(err)
		}
	}
	return encoded
}

func count(key string, value uint32) []byte { return encode(key, aUint32, value) }

func counts(key string, values ...uint32) []byte {
	return encode(key, anArray, aUint32, uint64(len(values)), values)
}

func architecture(name string) []byte { return encode("general.architecture", aString, name) }

// entry takes a row-major shape.
func entry(name string, dtype uint32, offset int64, shape ...int64) []byte {
	slices.Reverse(shape)
	return encode(name, uint32(len(shape)), shape, dtype, offset)
}

type list = [][]byte

func file(pairs, entries list, data []byte) []byte {
	header := encode([]byte("GGUF"), uint32(3), uint64(len(entries)), uint64(len(pairs)))
	header = slices.Concat(header, slices.Concat(pairs...), slices.Concat(entries...))
	return slices.Concat(header, make([]byte, -len(header)&31), data)
}

func tryRead(content []byte) (*format.Contents, error) {
	return gguf.Container.Read(context.Background(), format.Source{File: storage.NewMemoryFile("model.gguf", content)})
}

func read(t *testing.T, content []byte) *format.Contents {
	t.Helper()
	contents, err := tryRead(content)
	testkit.Check(t, err)
	return contents
}
