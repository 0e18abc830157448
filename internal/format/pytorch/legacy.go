package pytorch

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/zeebo/xxh3"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/format/numpy/ndarray"
	"tensormorph/internal/format/pickle"
	"tensormorph/internal/storage"
)

const (
	// pickleStart is the first byte of a pickle of protocol 2 or later.
	pickleStart = 0x80
	// The first pickle of a legacy file is one number, which protocol 1 writes in decimal.
	binaryMagic  = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19"
	decimalMagic = "L119547037146038801333356L\n"
	// countSize is that of the number of elements, which comes before each storage.
	countSize = 8
)

func isLegacy(head []byte) bool {
	const longestOpening = 11 // the opcodes PROTO and FRAME
	if bytes.HasPrefix(head, []byte(decimalMagic)) {
		return true
	}
	at := bytes.Index(head, []byte(binaryMagic))
	return at > 0 && at <= longestOpening && head[0] == pickleStart
}

func (s *saved) wholeFile(head []byte) ndarray.Buffer {
	identity := fmt.Sprintf("%s:%016x", s.Identity(), xxh3.Hash(head))
	return ndarray.Buffer{File: s.File, Span: storage.Span{Length: s.Size()}, Source: identity}
}

// readLegacy reads the form before torch 1.6: five pickles, and then the storages, little-endian on every machine.
func (s *saved) readLegacy(ctx context.Context, head []byte) (err error) {
	const objectAt, keysAt = 3, 4 // after the magic number, a version, and a description of the machine
	whole := s.wholeFile(head)
	in := storage.NewReader(ctx, s.File, whole.Span)
	var pickles [keysAt + 1]*pickle.Pickle
	for i := range pickles {
		if pickles[i], err = s.load(in); err != nil {
			return err
		}
	}
	places := placeStorages(pickles[objectAt], pickle.ItemsOf(pickles[keysAt].Root), in.Position())
	find := func(key string) (ndarray.Buffer, error) {
		buffer := whole
		buffer.Span = places[key].span
		return buffer, s.checkPlace(ctx, key, places[key])
	}
	// torch would run the other four too.
	object := pickles[objectAt]
	for _, other := range append(pickles[:objectAt:objectAt], pickles[keysAt]) {
		object.Globals = append(object.Globals, other.Globals...)
	}
	s.form, s.documents = "legacy", []*document{{Pickle: object, own: whole, storage: find}}
	return nil
}

type place struct {
	span  storage.Span // at offset 0 if it is not known
	count int64
}

// placeStorages works out where the storages lie from their sizes in the pickle, and reads nothing.
func placeStorages(object *pickle.Pickle, keys []pickle.Value, offset int64) map[string]place {
	const beyondAnyFile = 1 << 60
	described := map[string]storageRef{}
	for _, persistent := range object.Persistents {
		if stored, ok := storageOf(persistent); ok {
			described[stored.key] = stored
		}
	}
	places := map[string]place{}
	for _, key := range keys {
		stored := described[keyText(key)]
		if stored.Size == 0 || offset > beyondAnyFile {
			break
		}
		span := storage.Span{Offset: offset + countSize, Length: stored.bytes()}
		places[stored.key], offset = place{span: span, count: stored.count}, span.End()
	}
	return places
}

func (s *saved) checkPlace(ctx context.Context, key string, at place) error {
	before := storage.Span{Offset: at.span.Offset - countSize, Length: countSize}
	switch {
	case at.span.Offset == 0:
		return fault.New(s.Name(), "the storage %q cannot be found in the file", key).WithCure(writeAgain)
	case at.span.End() > s.Size():
		return fault.New(s.Name(), "the file is cut off after %s bytes", humanize.Comma(s.Size())).WithCure(format.DownloadAgain)
	case s.Missing(before) > 0:
		return nil // the check is not worth a request
	}
	var count [countSize]byte
	if err := s.ReadAt(ctx, count[:], before.Offset); err != nil {
		return err
	}
	if binary.LittleEndian.Uint64(count[:]) != uint64(at.count) {
		return fault.New(s.Name(), "the storage %q has not the length that the pickle gives it", key).WithCure(writeAgain)
	}
	return nil
}

// readPlain reads what pickle.dump wrote under a checkpoint's name, for its NumPy arrays and the code that it names.
func (s *saved) readPlain(ctx context.Context, head []byte) error {
	whole := s.wholeFile(head)
	loaded, err := s.load(storage.NewReader(ctx, s.File, whole.Span))
	find := func(key string) (ndarray.Buffer, error) {
		return ndarray.Buffer{}, fault.New(s.Name(), "a bare pickle, without the storage %q that it refers to", key).
			WithCure("name the whole checkpoint")
	}
	s.form, s.documents = "plain pickle", []*document{{Pickle: loaded, own: whole, storage: find}}
	return err
}
