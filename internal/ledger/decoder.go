package ledger

import (
	"encoding/binary"
	"errors"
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

// Decoder reads the payload of a frame. Past its end it yields zeros, and the frame then counts as damaged.
type Decoder struct {
	rest    []byte
	overrun bool
}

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
