package ledger

import "io"

// Parcel is a record and its frames as bare payloads, which mean the same under any key on any machine.
type Parcel struct {
	Record []byte
	Frames [][]byte
}

// Pack encodes what Save would be given.
func (f Format[R]) Pack(record *R, frames ...func(out []byte) []byte) Parcel {
	parcel := Parcel{Record: f.Append(nil, record)}
	for _, fill := range frames {
		parcel.Frames = append(parcel.Frames, fill(nil))
	}
	return parcel
}

// Unpack decodes the record of a parcel.
func (f Format[R]) Unpack(payload []byte) (*R, error) {
	record := new(R)
	return record, Decode(payload, func(d *Decoder) { f.Decode(d, record) })
}

// Export returns all that was saved under a key. After any error, it should be built again.
func (l *Ledger[R]) Export(k Key) (parcel Parcel, err error) {
	err = l.withFrames(k, func(record *R, run *io.SectionReader) error {
		rest := make([]byte, run.Size())
		if _, err := io.ReadFull(run, rest); err != nil {
			return errDamaged
		}
		parcel = l.shelf.format.Pack(record)
		for len(rest) > 0 {
			payload, after, ok := cutFrame(rest, frameSeed(k, len(parcel.Frames)))
			if !ok {
				return errDamaged
			}
			parcel.Frames, rest = append(parcel.Frames, payload), after
		}
		return nil
	})
	return parcel, err
}

// Import saves a parcel under a key.
func (l *Ledger[R]) Import(k Key, parcel Parcel) error {
	record, err := l.shelf.format.Unpack(parcel.Record)
	if err != nil {
		return err
	}
	frames := make([]func([]byte) []byte, len(parcel.Frames))
	for i, payload := range parcel.Frames {
		frames[i] = func(out []byte) []byte { return append(out, payload...) }
	}
	l.Save(k, *record, frames...)
	return nil
}
