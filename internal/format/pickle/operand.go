package pickle

import (
	"encoding/binary"
	"io"
	"math"
	"math/big"
	"math/bits"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/storage"
)

func (m *machine) fill(data []byte) {
	if m.err == nil {
		_, err := io.ReadFull(m.in, data)
		m.stop(err)
	}
}

func (m *machine) byte() byte {
	next, err := m.in.ReadByte()
	if err != nil {
		m.stop(err)
	}
	return next
}

func (m *machine) word(size int) uint64 {
	clear(m.scratch[:])
	if m.fill(m.scratch[:size]); m.err != nil {
		return 0
	}
	return binary.LittleEndian.Uint64(m.scratch[:])
}

func (m *machine) unsigned(size int) int64 { return int64(min(m.word(size), math.MaxInt64)) }

// float is the one operand that is big-endian.
func (m *machine) float() float64 { return math.Float64frombits(bits.ReverseBytes64(m.word(8))) }

func (m *machine) keep(count int64) {
	if m.text += count; m.text > mostText {
		m.exceed(humanize.IBytes(mostText) + " of text")
	}
}

// counted reads a string that follows its length. It skips all but the start of a long one, which may be an array.
func (m *machine) counted(lengthSize int, unicode bool) *String {
	length := m.unsigned(lengthSize)
	if length > m.in.Left() {
		m.stop(io.ErrUnexpectedEOF)
		return &String{}
	}
	span := storage.Span{Offset: m.in.Position(), Length: length}
	text := make([]byte, min(length, LongestText))
	m.fill(text)
	m.keep(int64(len(text)))
	m.stop(m.in.Skip(length - int64(len(text))))
	return &String{Text: string(text), Span: span, Unicode: unicode}
}

func (m *machine) line() string {
	var line []byte
	for len(line) <= LongestText {
		next := m.byte()
		if next == '\n' || m.err != nil {
			m.keep(int64(len(line)))
			return string(line)
		}
		line = append(line, next)
	}
	m.exceed(humanize.IBytes(LongestText) + " for a name or a number")
	return ""
}

// long reads an integer of any length, little-endian and in two's complement.
func (m *machine) long(lengthSize int) Value {
	stored := m.counted(lengthSize, false)
	if stored.Span.Length > LongestText {
		m.exceed(humanize.IBytes(LongestText) + " for a name or a number")
	}
	digits := []byte(stored.Text)
	slices.Reverse(digits)
	number := new(big.Int).SetBytes(digits)
	if len(digits) > 0 && digits[0] >= 0x80 {
		number.Sub(number, new(big.Int).Lsh(big.NewInt(1), uint(8*len(digits))))
	}
	return narrowed(number)
}

// decimal reads what protocol 1 has no binary form for: long integers and booleans.
func (m *machine) decimal() Value {
	digits := m.line()
	if digits == "00" || digits == "01" {
		return digits == "01"
	}
	number, ok := new(big.Int).SetString(strings.TrimSuffix(digits, "L"), 10)
	if !ok {
		m.fail("%.20q is not a number", digits)
		return nil
	}
	return narrowed(number)
}

func narrowed(number *big.Int) Value {
	if number.IsInt64() {
		return number.Int64()
	}
	return number
}
