package ledger

import (
	"encoding/binary"
	"errors"
	"iter"
	"math"
)

// errDamaged marks cached bytes that cannot be believed. They are rebuilt, and nobody is told.
var errDamaged = errors.New("the cache is damaged")

// AppendFloats writes what Decoder.Floats reads.
func AppendFloats(out []byte, values ...float64) []byte {
	for _, value := range values {
		out = binary.LittleEndian.AppendUint64(out, math.Float64bits(value))
	}
	return out
}

// AppendCounts writes what Decoder.Counts reads.
func AppendCounts(out []byte, counts ...int64) []byte {
	for _, count := range counts {
		out = binary.AppendUvarint(out, uint64(count))
	}
	return out
}

// AppendRun writes what Decoder.Run reads.
func AppendRun(out, data []byte) []byte { return append(AppendCounts(out, int64(len(data))), data...) }

// Decoder reads the payload of a frame. Past its end it yields zeros, and the frame then counts as damaged.
type Decoder struct {
	rest    []byte
	overrun bool
}

// Decode runs decode over a payload, and fails unless that takes exactly all of it.
func Decode(payload []byte, decode func(*Decoder)) error {
	d := Decoder{rest: payload}
	decode(&d)
	return d.finish()
}

// More reports whether any of the payload is left, and nothing was wrong so far.
func (d *Decoder) More() bool { return len(d.rest) > 0 && !d.overrun }

// Reject makes the frame count as damaged, for what it says and not for its length.
func (d *Decoder) Reject() { d.overrun = true }

func (d *Decoder) finish() error {
	if d.overrun || len(d.rest) > 0 {
		return errDamaged
	}
	return nil
}

// Bytes takes the next count bytes.
func (d *Decoder) Bytes(count int) []byte {
	if count > len(d.rest) {
		d.overrun = true
		return make([]byte, count)
	}
	taken := d.rest[:count]
	d.rest = d.rest[count:]
	return taken
}

// Run takes a length and that many bytes. It allocates nothing, whatever the length.
func (d *Decoder) Run() []byte {
	var length int64
	if d.Counts(&length); length < 0 || length > int64(len(d.rest)) {
		d.Reject()
		return nil
	}
	return d.Bytes(int(length))
}

// Repeat takes a count of at most so many, and yields that often. It stops early at damage.
func (d *Decoder) Repeat(most int64) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		var count int64
		if d.Counts(&count); count < 0 || count > most {
			d.Reject()
		}
		for i := range count {
			if d.overrun || !yield(i) {
				return
			}
		}
	}
}

// Floats fills each in turn.
func (d *Decoder) Floats(values ...*float64) {
	for _, value := range values {
		*value = math.Float64frombits(binary.LittleEndian.Uint64(d.Bytes(8)))
	}
}

// Counts fills each in turn.
func (d *Decoder) Counts(counts ...*int64) {
	for _, count := range counts {
		value, size := binary.Uvarint(d.rest)
		*count = d.advance(int64(value), size)
	}
}

// Signed reads what binary.AppendVarint wrote.
func (d *Decoder) Signed() int64 { return d.advance(binary.Varint(d.rest)) }

func (d *Decoder) advance(value int64, size int) int64 {
	if size <= 0 {
		d.overrun = true
		return 0
	}
	d.rest = d.rest[size:]
	return value
}
