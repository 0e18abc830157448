package onnx

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"io"

	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
)

// expanded is a tensor whose bytes are decoded into the spool. It shares its file's index, and costs what is stored.
type expanded struct {
	*tensor.Stored
	identity tensor.Identity
	bytes    int64
}

func (e *expanded) Identity() tensor.Identity { return e.identity }

func (e *expanded) Cost() tensor.Cost {
	return tensor.Cost{Bytes: e.bytes, Remote: e.Stored.Cost().Remote}
}

// openTyped reads floats that come in one run where they lie. Varints, and runs in pieces, have no random access.
func (o *opener) openTyped(name string, r *record, size int64, dtype tensor.DType, shape tensor.Shape) (tensor.Tensor, *defect) {
	d, typed := dataTypeOf(r.dataType), r.typed
	entry := cmp.Or(r.entryTag, d.field)
	isFixed := entry.wireType() != varintField
	switch entries := size / d.entryBytes; {
	case typed.mixed || (typed.number != 0 && typed.number != entry.number()):
		return nil, o.malformed(name, "keeps its values in a field that is not meant for %s", d.dtype)
	case isFixed && typed.bytes != size:
		return nil, o.wrongSize(name, r, typed.bytes, size)
	case isFixed && typed.last.Length == size:
		return o.storedIn(o.File, typed.last.Offset, dtype, shape), nil
	case !isFixed && (typed.bytes < entries || typed.bytes > entries*binary.MaxVarintLen64):
		return nil, o.malformed(name, "has %d bytes, which cannot be the %d numbers of its shape", typed.bytes, entries)
	}
	file := o.Spool.Expand(storage.Encoded{
		Name: fmt.Sprintf("%s, tensor %s", o.Name(), name), File: o.File, Span: typed.hull, Size: size,
		Decode: func(dst io.Writer, src *storage.Reader) error { return decodeEntries(dst, src, entry, d.entryBytes) },
	})
	identity := o.storedIn(o.File, typed.hull.Offset, dtype, shape).Identity()
	identity.Key += " typed"
	return &expanded{Stored: o.storedIn(file, 0, dtype, shape), identity: identity, bytes: typed.bytes}, nil
}

// decodeEntries writes the entries of one repeated field as raw data.
func decodeEntries(dst io.Writer, src *storage.Reader, entry tag, entryBytes int64) error {
	const batchSize = 32 << 10
	w := wire{in: src}
	batch := make([]byte, 0, batchSize+8)
	flush := func() {
		_, err := dst.Write(batch)
		w.fail(err)
		batch = batch[:0]
	}
	for f := range w.fields(src.Position() + src.Left()) {
		if f.tag != entry && f.tag != entry.packed() {
			continue
		}
		if entry.wireType() != varintField {
			_, err := io.CopyN(dst, src, f.payload.Length)
			w.fail(err)
			continue
		}
		for number := range w.varints(f) {
			batch = binary.LittleEndian.AppendUint64(batch, number)[:int64(len(batch))+entryBytes]
			if len(batch) >= batchSize {
				flush()
			}
		}
	}
	flush()
	return w.err
}
