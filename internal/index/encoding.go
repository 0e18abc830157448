package index

import (
	"encoding/binary"
	"errors"
	"math"
	"math/big"

	"tensormorph/internal/stats"
)

// errDamaged marks cached bytes that cannot be believed. They are rebuilt, and nobody is told.
var errDamaged = errors.New("the index is damaged")

func appendFloat(out []byte, value float64) []byte {
	return binary.LittleEndian.AppendUint64(out, math.Float64bits(value))
}

func appendSummary(out []byte, s *stats.Summary) []byte {
	for _, count := range [...]int64{s.Finite, s.NaN, s.Inf, s.Zero} {
		out = binary.AppendUvarint(out, uint64(count))
	}
	for _, value := range [...]float64{s.Min, s.Max, s.Sum, s.SumAbs, s.SumSquares, s.SumFourths} {
		out = appendFloat(out, value)
	}
	out = binary.AppendVarint(out, int64(s.Octaves.Top))
	for _, count := range s.Octaves.Counts {
		out = binary.AppendUvarint(out, uint64(count))
	}
	return out
}

func appendProfile(out []byte, p *stats.Profile) []byte {
	out = appendSummary(out, &p.Summary)
	out = appendFloat(appendFloat(out, p.RowNormRatio), p.ColNormRatio)
	for _, exact := range [...]*big.Int{p.ExactMin, p.ExactMax} {
		digits := ""
		if exact != nil {
			digits = exact.String()
		}
		out = append(append(out, byte(len(digits))), digits...)
	}
	return out
}

func appendGrid(out []byte, grid *Grid) []byte {
	for i := range grid.Blocks {
		out = appendSummary(out, &grid.Blocks[i])
	}
	return out
}

// appendNorms writes float32 multiples of unit, so that float64 norms of any size fit.
func appendNorms(out []byte, norms Norms, unit float64) []byte {
	out = appendFloat(out, unit)
	for _, axis := range [][]float64{norms.Rows, norms.Cols} {
		for _, norm := range axis {
			out = binary.LittleEndian.AppendUint32(out, math.Float32bits(float32(norm/unit)))
		}
	}
	return out
}

// decoder reads what the append functions wrote. Past the end it yields zeros, and finish reports that.
type decoder struct {
	rest    []byte
	overrun bool
}

func (d *decoder) finish() error {
	if d.overrun || len(d.rest) > 0 {
		return errDamaged
	}
	return nil
}

func (d *decoder) bytes(count int) []byte {
	if count > len(d.rest) {
		d.overrun = true
		return make([]byte, count)
	}
	taken := d.rest[:count]
	d.rest = d.rest[count:]
	return taken
}

func (d *decoder) count() int64 {
	value, size := binary.Uvarint(d.rest)
	return d.advance(int64(value), size)
}

func (d *decoder) signed() int64 { return d.advance(binary.Varint(d.rest)) }

func (d *decoder) advance(value int64, size int) int64 {
	if size <= 0 {
		d.overrun = true
		return 0
	}
	d.rest = d.rest[size:]
	return value
}

func (d *decoder) float() float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(d.bytes(8)))
}

func (d *decoder) summary(s *stats.Summary) {
	for _, count := range [...]*int64{&s.Finite, &s.NaN, &s.Inf, &s.Zero} {
		*count = d.count()
	}
	for _, value := range [...]*float64{&s.Min, &s.Max, &s.Sum, &s.SumAbs, &s.SumSquares, &s.SumFourths} {
		*value = d.float()
	}
	s.Octaves.Top = int(d.signed())
	for bin := range s.Octaves.Counts {
		s.Octaves.Counts[bin] = d.count()
	}
}

func (d *decoder) profile(p *stats.Profile) {
	d.summary(&p.Summary)
	p.RowNormRatio, p.ColNormRatio = d.float(), d.float()
	for _, exact := range [...]**big.Int{&p.ExactMin, &p.ExactMax} {
		if length := d.bytes(1)[0]; length > 0 {
			*exact, _ = new(big.Int).SetString(string(d.bytes(int(length))), 10)
		}
	}
}

func (d *decoder) grid(grid *Grid) {
	for i := range grid.Blocks {
		d.summary(&grid.Blocks[i])
	}
}

func (d *decoder) norms(norms Norms) {
	unit := d.float()
	for _, axis := range [][]float64{norms.Rows, norms.Cols} {
		for i := range axis {
			axis[i] = unit * float64(math.Float32frombits(binary.LittleEndian.Uint32(d.bytes(4))))
		}
	}
}
