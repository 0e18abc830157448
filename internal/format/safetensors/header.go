package safetensors

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"tensormorph/internal/format"
	"tensormorph/internal/tensor"
)

const metadataKey = "__metadata__"

// entry is one tensor as the header describes it.
type entry struct {
	DType   tensor.DType `json:"dtype"`
	Shape   tensor.Shape `json:"shape"`
	Offsets []int64      `json:"data_offsets"`

	name   string
	defect *format.Defect // why the tensor cannot be trusted; its fields may then be anything
}

func (e *entry) begin() int64 { return e.Offsets[0] }

func (e *entry) end() int64 { return e.Offsets[1] }

func parseHeader(header []byte) ([]*entry, map[string]string, error) {
	if !utf8.Valid(header) {
		return nil, nil, errors.New("it is not UTF-8")
	}
	if entries, metadata, ok := parsePlainHeader(header); ok {
		return entries, metadata, nil
	}
	return parseAnyHeader(header)
}

// parseAnyHeader walks the keys one by one, because decoding into a map would hide a name that stands twice.
func parseAnyHeader(header []byte) ([]*entry, map[string]string, error) {
	decoder := json.NewDecoder(bytes.NewReader(header))
	if first, err := decoder.Token(); err != nil || first != json.Delim('{') {
		return nil, nil, errors.New("it is not a JSON object")
	}
	var entries []*entry
	var metadata map[string]string
	byName := map[string]*entry{}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return nil, nil, err
		}
		name, _ := key.(string)
		if name == metadataKey {
			if metadata, err = parseMetadata(decoder); err != nil {
				return nil, nil, err
			}
			continue
		}
		parsed, err := parseEntry(decoder, name)
		if err != nil {
			return nil, nil, err
		}
		if earlier := byName[name]; earlier != nil {
			earlier.defect = format.Duplicate.Because("is listed twice, so its values are ambiguous")
			continue
		}
		byName[name] = parsed
		entries = append(entries, parsed)
	}
	if _, err := decoder.Token(); err != nil {
		return nil, nil, fmt.Errorf("its JSON is not closed: %w", err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, nil, errors.New("something follows its JSON")
	}
	return entries, metadata, nil
}

func parseEntry(decoder *json.Decoder, name string) (*entry, error) {
	parsed := &entry{name: name}
	err := decoder.Decode(parsed)
	var wrongType *json.UnmarshalTypeError
	switch {
	case errors.As(err, &wrongType) && wrongType.Field == "":
		parsed.defect = format.Malformed.Because("is described by a JSON " + wrongType.Value + ", not an object")
	case errors.As(err, &wrongType):
		cause := fmt.Sprintf("has an overflowing or ill-typed %s (%.40s)", wrongType.Field, wrongType.Value)
		parsed.defect = format.Malformed.Because(cause)
	case err != nil:
		return nil, err
	}
	return parsed, nil
}

// parseMetadata keeps a value that is not a string as its JSON: the format forbids it, and writers do it.
func parseMetadata(decoder *json.Decoder) (map[string]string, error) {
	var raw map[string]json.RawMessage
	if err := decoder.Decode(&raw); err != nil {
		return nil, fmt.Errorf("its %s is not a JSON object", metadataKey)
	}
	metadata := make(map[string]string, len(raw))
	for key, value := range raw {
		var text string
		if json.Unmarshal(value, &text) != nil {
			text = string(value)
		}
		metadata[key] = text
	}
	return metadata, nil
}
