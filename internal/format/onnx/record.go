package onnx

import (
	"strings"

	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
)

const (
	tensorDims     = 1<<3 | varintField
	tensorType     = 2<<3 | varintField
	tensorSegment  = 3<<3 | bytesField
	tensorFloats   = 4<<3 | fixed32Field
	tensorInt32s   = 5<<3 | varintField
	tensorStrings  = 6<<3 | bytesField
	tensorInt64s   = 7<<3 | varintField
	tensorName     = 8<<3 | bytesField
	tensorRaw      = 9<<3 | bytesField
	tensorDoubles  = 10<<3 | fixed64Field
	tensorUint64s  = 11<<3 | varintField
	tensorExternal = 13<<3 | bytesField
	tensorLocation = 14<<3 | varintField

	sparseValues  = 1<<3 | bytesField
	sparseIndices = 2<<3 | bytesField
	sparseDims    = 3<<3 | varintField

	externalLocation = 1
	mostAxes         = 64
)

// record says what a tensor is and where its values lie.
type record struct {
	name     string
	shape    tensor.Shape
	dataType uint64

	raw   *storage.Span
	typed typedField
	// entryTag is that of the typed field, unpacked, in an attribute. A tensor's follows from its type.
	entryTag tag

	isExternal               bool
	location, offset, length string

	isSparse        bool
	values, indices *record

	isSegment bool
	isInNode  bool // it is the value of a Constant
	cut       bool // the file ends or breaks inside it
}

// typedField is where a repeated field lies. It may come in any number of pieces, with other fields between them.
type typedField struct {
	number  int
	mixed   bool         // there are several such fields
	hull    storage.Span // from the first tag to the end of the last payload
	last    storage.Span // the last payload
	bytes   int64        // of all payloads
	entries int64        // that are known without reading the payloads
}

func (t *typedField) add(f field) {
	if f.tag.wireType() != bytesField || f.tag == attributeStrings {
		t.entries++
	}
	if t.number == 0 {
		t.number, t.hull.Offset = f.tag.number(), f.start
	}
	t.mixed = t.mixed || t.number != f.tag.number()
	t.hull.Length, t.last = f.payload.End()-t.hull.Offset, f.payload
	t.bytes += f.payload.Length
}

func (p *parser) countTensor() { p.count(&p.tensors, 1, mostTensors, "tensors") }

func (p *parser) tensor(message field) *record {
	p.countTensor()
	r := &record{shape: tensor.Shape{}}
	for f := range p.fields(message.payload.End()) {
		switch f.tag {
		case tensorName:
			r.name = p.name(f)
		case tensorDims, tensorDims.packed():
			p.appendDims(r, f)
		case tensorType:
			r.dataType = f.varint
		case tensorSegment:
			r.isSegment = true
		case tensorRaw:
			r.raw = new(f.payload)
		case tensorFloats, tensorInt32s, tensorInt64s, tensorDoubles, tensorUint64s, tensorStrings,
			tensorFloats.packed(), tensorInt32s.packed(), tensorInt64s.packed(), tensorDoubles.packed(), tensorUint64s.packed():
			if f.payload.Length > 0 {
				r.typed.add(f)
			}
		case tensorLocation:
			r.isExternal = f.varint == externalLocation
		case tensorExternal:
			r.setExternal(p.entry(f, ""))
		}
	}
	r.cut = p.err != nil
	return r
}

func (p *parser) appendDims(r *record, f field) {
	for size := range p.varints(f) {
		if r.shape = append(r.shape, int64(size)); len(r.shape) > mostAxes {
			p.fail(limitError{mostAxes, "axes in one tensor"})
		}
	}
}

func (r *record) setExternal(key, value string) {
	switch key {
	case "location":
		r.location = value
	case "offset":
		r.offset = value
	case "length":
		r.length = value
	}
}

func (p *parser) sparseTensor(message field) *record {
	p.countTensor()
	r := &record{shape: tensor.Shape{}, isSparse: true}
	for f := range p.fields(message.payload.End()) {
		switch f.tag {
		case sparseValues:
			r.values = p.tensor(f)
			r.name, r.dataType = r.values.name, r.values.dataType
		case sparseIndices:
			r.indices = p.tensor(f)
		case sparseDims, sparseDims.packed():
			p.appendDims(r, f)
		}
	}
	r.cut = p.err != nil
	return r
}

// listRecord describes the attribute of a Constant that holds plain numbers or strings. It is nil for any other.
func listRecord(attribute string, list typedField) *record {
	var r record
	switch attribute {
	case "value_float":
		r = record{dataType: typeFloat, entryTag: attributeFloat}
	case "value_floats":
		r = record{dataType: typeFloat, entryTag: attributeFloats}
		list.entries = list.bytes / 4
	case "value_int":
		r = record{dataType: typeInt64, entryTag: attributeInt}
	case "value_ints":
		r = record{dataType: typeInt64, entryTag: attributeInts}
	case "value_string", "value_strings":
		r = record{dataType: typeString}
	default:
		return nil
	}
	r.shape, r.typed = tensor.Shape{}, list
	if strings.HasSuffix(attribute, "s") {
		r.shape = tensor.Shape{list.entries}
	} else if list.number == 0 {
		return nil // a function's, whose caller gives the value
	}
	return new(r)
}
