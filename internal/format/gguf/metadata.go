package gguf

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

const (
	// longestHeldArray has room for a count per layer. Longer arrays, such as a tokenizer's, are only summarised.
	longestHeldArray = 256
	longestHeldText  = 1 << 20
)

type kind uint8

const (
	unsigned kind = iota
	signed
	float
	boolean
	text
	array
)

// valueType is one of the types of metadata.
type valueType struct {
	kind kind
	// size is that of a value, or the least for a string or an array.
	size   int64
	plural string
}

// valueTypes is indexed by GGUF's numbers.
var valueTypes = []valueType{
	{unsigned, 1, "uint8 values"}, {signed, 1, "int8 values"},
	{unsigned, 2, "uint16 values"}, {signed, 2, "int16 values"},
	{unsigned, 4, "uint32 values"}, {signed, 4, "int32 values"},
	{float, 4, "float32 values"}, {boolean, 1, "booleans"},
	{text, 8, "strings"}, {array, 12, "arrays"},
	{unsigned, 8, "uint64 values"}, {signed, 8, "int64 values"},
	{float, 8, "float64 values"},
}

// value is what is kept of one key.
type value struct {
	text string
	// numbers holds a number, or those of a short array.
	numbers []float64
	items   uint64 // of an array
}

type metadata map[string]value

// number is a key's value, or 0. An array with a number per layer counts if all layers that have one agree.
func (m metadata) number(key string) (agreed float64) {
	for _, number := range m[key].numbers {
		if number != 0 && agreed != 0 && number != agreed {
			return 0
		}
		if number != 0 {
			agreed = number
		}
	}
	return agreed
}

// ofLayer is a key's value for one layer, or 0.
func (m metadata) ofLayer(key string, layer int) float64 {
	if found := m[key]; found.items > 0 && layer < len(found.numbers) {
		return found.numbers[layer]
	}
	return m.number(key)
}

// shown leaves out what concerns only this file of a split.
func (m metadata) shown() map[string]string {
	texts := make(map[string]string, len(m))
	for key, found := range m {
		if !strings.HasPrefix(key, "split.") {
			texts[key] = found.text
		}
	}
	return texts
}

func (s *scanner) valueType() valueType {
	number := s.uint32()
	if number >= uint32(len(valueTypes)) {
		s.fail("has a value of the unknown type %d", number)
		return valueTypes[0]
	}
	return valueTypes[number]
}

func (s *scanner) value(of valueType, depth int) value {
	switch of.kind {
	case array:
		return s.array(depth)
	case text:
		length := s.uint64()
		if length <= longestHeldText {
			return value{text: s.text(length)}
		}
		s.skip(length, 1)
		return value{text: fmt.Sprintf("[%s of text]", humanize.IBytes(length))}
	}
	number, written := of.interpret(s.unsigned(of.size))
	return value{text: written, numbers: []float64{number}}
}

func (t valueType) interpret(bits uint64) (number float64, written string) {
	switch {
	case t.kind == boolean:
		return float64(min(bits, 1)), strconv.FormatBool(bits != 0)
	case t.kind == unsigned:
		return float64(bits), strconv.FormatUint(bits, 10)
	case t.kind == signed:
		unused := 64 - 8*t.size
		integer := int64(bits) << unused >> unused
		return float64(integer), strconv.FormatInt(integer, 10)
	case t.size == 4:
		written = strconv.FormatFloat(float64(math.Float32frombits(uint32(bits))), 'g', -1, 32)
	default:
		written = strconv.FormatFloat(math.Float64frombits(bits), 'g', -1, 64)
	}
	// Going by the shortest digits gives 1e-05 back for a float32, as config.json had it.
	number, _ = strconv.ParseFloat(written, 64)
	if number == math.Trunc(number) && math.Abs(number) < 1e15 {
		written = strconv.FormatFloat(number, 'f', -1, 64)
	}
	return number, written
}

// arrayStart gives no items after an error.
func (s *scanner) arrayStart(depth int) (of valueType, items uint64) {
	s.within(uint64(depth+1), deepestNesting, "arrays inside each other")
	of, items = s.valueType(), s.uint64()
	if !s.has(items, of.size) {
		return of, 0
	}
	return of, items
}

func (s *scanner) array(depth int) value {
	of, items := s.arrayStart(depth)
	if items > longestHeldArray || s.heldItems > mostHeldItems {
		s.skipItems(of, items, depth)
		return value{text: fmt.Sprintf("[%d %s]", items, of.plural), items: items}
	}
	s.heldItems += int(items)
	held, texts := value{items: items}, make([]string, items)
	for i := range texts {
		item := s.value(of, depth+1)
		if texts[i] = item.text; of.kind == text {
			texts[i] = strconv.Quote(item.text)
		}
		if of.kind != array {
			held.numbers = append(held.numbers, item.numbers...)
		}
	}
	held.text = "[" + strings.Join(texts, ", ") + "]"
	return held
}

func (s *scanner) skipItems(of valueType, items uint64, depth int) {
	if of.kind != text && of.kind != array {
		s.skip(items, of.size)
		return
	}
	for ; items > 0 && s.err == nil; items-- {
		if of.kind == text {
			s.skip(s.uint64(), 1)
			continue
		}
		inner, innerItems := s.arrayStart(depth + 1)
		s.skipItems(inner, innerItems, depth+1)
	}
}
