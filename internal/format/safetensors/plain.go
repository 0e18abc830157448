package safetensors

import (
	"bytes"
	"encoding/json"

	"tensormorph/internal/format"
	"tensormorph/internal/tensor"
	"tensormorph/internal/text"
)

// leastEntry is the length of the shortest description of a tensor.
const leastEntry = len(`"":{"dtype":"","shape":[],"data_offsets":[0,0]}`)

// plainReader reads a header that has no escapes in its names, no name twice, and no field too many or ill-typed.
type plainReader struct {
	*format.PlainJSON
	// shapes has each by its spelling, so that the tensors of one shape share it.
	shapes map[string]tensor.Shape
}

// parsePlainHeader gives what parseAnyHeader would, or gives up.
func parsePlainHeader(header []byte) (entries []*entry, metadata map[string]string, ok bool) {
	r := plainReader{format.NewPlainJSON(header), map[string]tensor.Shape{}}
	most := min(bytes.Count(header, []byte("{")), len(header)/leastEntry+1)
	room, offsets, names := make([]entry, most), make([][2]int64, most), text.NewTable[struct{}](most)
	entries = make([]*entry, 0, most)
	for name := range r.Keys() {
		if name == metadataKey {
			r.Delegate(func(decoder *json.Decoder) (err error) {
				metadata, err = parseMetadata(decoder)
				return err
			})
			continue
		}
		if _, twice := names.At(name); twice || len(entries) == most {
			return nil, nil, false
		}
		e := &room[len(entries)]
		e.name = name
		r.readEntry(e, &offsets[len(entries)])
		entries = append(entries, e)
	}
	return entries, metadata, r.Done()
}

func (r plainReader) readEntry(e *entry, offsets *[2]int64) {
	for field := range r.Keys() {
		switch field {
		case "dtype":
			e.DType = tensor.DType(r.Text())
		case "shape":
			e.Shape = r.shape()
		case "data_offsets":
			r.Expect('[')
			offsets[0] = r.Count()
			r.Expect(',')
			offsets[1] = r.Count()
			r.Expect(']')
			e.Offsets = offsets[:]
		default:
			r.GiveUp()
		}
	}
}

func (r plainReader) shape() tensor.Shape {
	r.Expect('[')
	spelling := r.Until(']')
	shape, known := r.shapes[spelling]
	if !known {
		if json.Unmarshal([]byte("["+spelling+"]"), &shape) != nil {
			r.GiveUp()
		}
		shape = shape[:len(shape):len(shape)]
		r.shapes[spelling] = shape
	}
	return shape
}
