package align

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

const (
	mappingVersion = 1
	// largestMapping has room for a row for each of 500,000 tensors.
	mappingExample = `write {"version": 1, "overrides": [{"a": "encoder.*", "b": "enc.*"}]}`
)

var mappingLimit = storage.Limit{Of: "a mapping", Bytes: 128 << 20, Values: 5_000_000}

type mappingFile struct {
	Version    float64    `json:"version"`
	SharedRows bool       `json:"shared_rows,omitempty"`
	Overrides  []Override `json:"overrides"`
}

// ReadMapping reads a mapping file.
func ReadMapping(path string) (Options, error) {
	data, err := mappingLimit.ReadPath(path)
	if err != nil {
		return Options{}, err
	}
	return ParseMapping(path, data)
}

// ParseMapping reads the content of a mapping file. Errors call it name.
func ParseMapping(name string, data []byte) (Options, error) {
	data = text.ToUTF8(data)
	if err := mappingLimit.CheckJSON(name, data); err != nil {
		return Options{}, err
	}
	// The version comes first, since a later one may have keys that this one refuses.
	var header struct{ Version float64 }
	if err := json.Unmarshal(data, &header); err != nil {
		return Options{}, explainJSON(name, data, err)
	}
	switch {
	case header.Version > mappingVersion:
		return Options{}, fault.New(name, "is a mapping of version %g, and this tmorph reads version %d",
			header.Version, mappingVersion).WithCure("upgrade tmorph")
	case header.Version != mappingVersion:
		return Options{}, fault.New(name, `is not a mapping, since it lacks "version": %d`, mappingVersion).WithCure(mappingExample)
	}
	var file mappingFile
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&file); err != nil {
		return Options{}, explainJSON(name, data, err)
	}
	for i, override := range file.Overrides {
		if override.A == "" && override.B == "" {
			return Options{}, fault.New(name, "override %d names no tensor", i+1).WithCure(`give it "a", "b" or both`)
		}
	}
	return Options{Overrides: file.Overrides, SharedRows: file.SharedRows}, nil
}

func explainJSON(name string, data []byte, err error) error {
	lineOf := func(offset int64) int { return 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n")) }
	var syntax *json.SyntaxError
	var mistyped *json.UnmarshalTypeError
	switch {
	case len(bytes.TrimSpace(data)) == 0:
		return fault.New(name, "is empty").WithCure(mappingExample)
	case errors.As(err, &syntax):
		return fault.New(name, "line %d is not JSON: %v", lineOf(max(syntax.Offset-1, 0)), err).WithCure(mappingExample)
	case errors.As(err, &mistyped):
		where := "the mapping"
		if mistyped.Field != "" {
			where = fmt.Sprintf("%q", strings.ToLower(mistyped.Field))
		}
		return fault.New(name, "line %d has a JSON %s for %s", lineOf(mistyped.Offset), mistyped.Value, where).WithCure(mappingExample)
	}
	return fault.New(name, "has an %s", strings.TrimPrefix(err.Error(), "json: ")).
		WithCure(`use "version", "shared_rows" and "overrides", and in an override "a", "b" and "transpose"`)
}

// Marshal writes options as a mapping file.
func Marshal(options Options) []byte {
	file := mappingFile{mappingVersion, options.SharedRows, append([]Override{}, options.Overrides...)}
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(file) // strings and booleans always encode
	return data.Bytes()
}
