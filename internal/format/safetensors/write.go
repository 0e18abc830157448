package safetensors

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"

	"tensormorph/internal/tensor"
)

// Slot is a tensor's place in a file that is to be written.
type Slot struct {
	Name  string
	DType tensor.DType
	Shape tensor.Shape
}

// Bytes is what the slot's values take.
func (s Slot) Bytes() int64 { return tensor.CeilDiv(s.Shape.Count()*int64(s.DType.Bits()), 8) }

// Header is all that comes before the values of the slots, which follow in their order with no gaps.
func Header(slots []Slot, metadata map[string]string) []byte {
	const lengthBytes, alignment = 8, 8
	quoted := func(value any) []byte {
		encoded, _ := json.Marshal(value) // texts and whole numbers always encode
		return encoded
	}
	var fields [][]byte
	if len(metadata) > 0 {
		fields = append(fields, fmt.Appendf(nil, `"__metadata__":%s`, quoted(metadata)))
	}
	var offset int64
	for _, slot := range slots {
		shape := append([]int64{}, slot.Shape...)
		fields = append(fields, fmt.Appendf(nil, `%s:{"dtype":%s,"shape":%s,"data_offsets":[%d,%d]}`,
			quoted(slot.Name), quoted(slot.DType), quoted(shape), offset, offset+slot.Bytes()))
		offset += slot.Bytes()
	}
	header := fmt.Appendf(make([]byte, lengthBytes), "{%s}", bytes.Join(fields, []byte(",")))
	for len(header)%alignment != 0 {
		header = append(header, ' ')
	}
	binary.LittleEndian.PutUint64(header, uint64(len(header)-lengthBytes))
	return header
}
