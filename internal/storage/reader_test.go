package storage_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/storage"
	"tensormorph/internal/testkit"
)

func noise(count int64) []byte { return testkit.F32("", nil, testkit.Normal(1, count/4)...).Data }

func TestReaderReadsAndSkipsAsASliceWould(t *testing.T) {
	content := noise(200_000)
	file := storage.NewMemoryFile("f", content)
	rapid.Check(t, func(rt *rapid.T) {
		span := storage.Span{Offset: 7, Length: rapid.Int64Range(0, 190_000).Draw(rt, "length")}
		reader, left := storage.NewReader(t.Context(), file, span), content[span.Offset:span.End()]
		for _, count := range rapid.SliceOf(rapid.IntRange(0, 40_000)).Draw(rt, "counts") {
			got := make([]byte, count)
			var err error
			if count%2 == 0 {
				_, err = io.ReadFull(reader, got)
			} else if err = reader.Skip(int64(count - 1)); err == nil {
				copy(got, left)
				got[count-1], err = reader.ReadByte()
			}
			if (err != nil) != (count > len(left)) {
				rt.Fatalf("%d of %d bytes: error %v", count, len(left), err)
			}
			if err != nil {
				return
			}
			if !bytes.Equal(got, left[:count]) || reader.Left() != int64(len(left)-count) {
				rt.Fatalf("wrong bytes before %d", reader.Position())
			}
			left = left[count:]
		}
	})
}

func TestSpoolDecodesOnceAndLeavesNothing(t *testing.T) {
	folder, content := t.TempDir(), noise(1000)
	spool := storage.NewSpool(folder)
	decodes := 0
	expand := func(offset, length, size int64) storage.File {
		return spool.Expand(storage.Encoded{
			Name: "member", File: storage.NewMemoryFile("f", content), Span: storage.Span{Offset: offset, Length: length}, Size: size,
			Decode: func(dst io.Writer, src *storage.Reader) error {
				decodes++
				_, err := io.Copy(dst, src)
				return err
			},
		})
	}
	first, second, got := expand(0, 400, 400), expand(400, 600, 600), make([]byte, 100)
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := first.ReadAt(cancelled, got, 0); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled read gives %v", err)
	}
	testkit.WantError(t, expand(0, 20, 10).ReadAt(t.Context(), got[:1], 0), "member", "longer than its header says")
	testkit.WantError(t, expand(0, 10, 20).ReadAt(t.Context(), got[:1], 0), "member", "damaged")

	decodes = 0
	for range 2 {
		for start, file := range map[int]storage.File{0: first, 400: second} {
			if err := file.ReadAt(t.Context(), got, 300); err != nil || !bytes.Equal(got, content[start+300:][:100]) {
				t.Errorf("wrong bytes, error %v", err)
			}
		}
	}
	testkit.Check(t, spool.Close())
	if left, _ := os.ReadDir(folder); decodes != 2 || len(left) > 0 {
		t.Errorf("%d decodes, and left %v", decodes, left)
	}
}
